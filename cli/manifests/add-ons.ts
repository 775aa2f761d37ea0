import { accountOf, type Installed } from "../../functions/configure.ts";
import type { Manifest } from "../../operator/crd.ts";
import { partOf } from "./pods.ts";
import { HTTP_PORT, tlsSecretOf } from "./workloads.ts";

/** Scales workers on the dashboard's count of jobs that need one. */
export function kedaScaling(operator: Installed): Manifest[] {
  const name = accountOf(operator, "worker");
  const url = `http://${accountOf(operator, "dashboard")}.${operator.namespace}.svc:${HTTP_PORT}/backlog`;
  return [
    partOf(operator, "worker", "keda.sh/v1alpha1 TriggerAuthentication", {
      secretTargetRef: [{ parameter: "token", name: operator.name, key: "token" }],
    }),
    partOf(operator, "worker", "keda.sh/v1alpha1 ScaledObject", {
      scaleTargetRef: { name },
      minReplicaCount: 1,
      maxReplicaCount: 10,
      pollingInterval: 10,
      triggers: [
        {
          type: "metrics-api",
          metadata: { url, valueLocation: "backlog", targetValue: "100", authMode: "bearer" },
          authenticationRef: { name },
        },
      ],
    }),
  ];
}

/** A long-lived authority signs admission's certificate, so that renewing it changes no `caBundle`. */
export function certManagerIssuing(operator: Installed): Manifest[] {
  const { name, namespace } = operator;
  const [issuer, certificate] = ["cert-manager.io/v1 Issuer", "cert-manager.io/v1 Certificate"];
  return [
    partOf(operator, "root", issuer, { selfSigned: {} }),
    partOf(operator, "ca", certificate, {
      isCA: true,
      commonName: `${name}-ca`,
      duration: "87600h",
      secretName: `${name}-ca`,
      privateKey: { rotationPolicy: "Never" },
      issuerRef: { name: `${name}-root` },
    }),
    partOf(operator, "ca", issuer, { ca: { secretName: `${name}-ca` } }),
    partOf(operator, "admission", certificate, {
      dnsNames: [`${accountOf(operator, "admission")}.${namespace}.svc`],
      secretName: tlsSecretOf(operator),
      issuerRef: { name: `${name}-ca` },
    }),
  ];
}
