import type { Installed } from "../../functions/configure.ts";
import type { Manifest } from "../../operator/crd.ts";

export function labelsOf({ name }: Installed, component: string): Record<string, string> {
  return { "app.kubernetes.io/name": name, "app.kubernetes.io/component": component };
}

/** An object that belongs to one component, and is named after it. */
export function partOf(
  operator: Installed,
  component: string,
  type: string,
  spec: object,
): Manifest {
  const [apiVersion = "", kind = ""] = type.split(" ");
  const metadata = {
    name: `${operator.name}-${component}`,
    namespace: operator.namespace,
    labels: labelsOf(operator, component),
  };
  return { apiVersion, kind, metadata, spec };
}

/** A variable from the Secret that the installer creates. No manifest holds a credential. */
export function fromSecret({ name }: Installed, variable: string, key: string): object {
  return { name: variable, valueFrom: { secretKeyRef: { name, key } } };
}

/** A pod template that passes the `restricted` Pod Security Standard, with a scratch folder at /tmp. */
export function podTemplate(
  operator: Installed,
  component: string,
  container: { volumeMounts?: object[] } & Record<string, unknown>,
  pod: { volumes?: object[] } & Record<string, unknown>,
): object {
  const labels = labelsOf(operator, component);
  return {
    metadata: { labels },
    spec: {
      // A Service's variables would begin with KUBELOOP_, and be taken for settings.
      enableServiceLinks: false,
      nodeSelector: { "kubernetes.io/os": "linux" },
      securityContext: {
        runAsNonRoot: true,
        runAsUser: 1000,
        runAsGroup: 1000,
        fsGroup: 1000,
        seccompProfile: { type: "RuntimeDefault" },
      },
      topologySpreadConstraints: [
        {
          maxSkew: 1,
          topologyKey: "kubernetes.io/hostname",
          whenUnsatisfiable: "ScheduleAnyway",
          labelSelector: { matchLabels: labels },
        },
      ],
      ...pod,
      containers: [
        {
          name: component,
          ...container,
          securityContext: {
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ["ALL"] },
          },
          volumeMounts: [{ name: "tmp", mountPath: "/tmp" }, ...(container.volumeMounts ?? [])],
        },
      ],
      volumes: [{ name: "tmp", emptyDir: {} }, ...(pod.volumes ?? [])],
    },
  };
}

/** Lets traffic reach only these ports of a component, from `from` or else from anywhere. */
export function networkPolicy(
  operator: Installed,
  component: string,
  ports: number[],
  from?: object[],
): Manifest {
  return partOf(operator, component, "networking.k8s.io/v1 NetworkPolicy", {
    podSelector: { matchLabels: labelsOf(operator, component) },
    policyTypes: ["Ingress"],
    ingress: [{ from, ports: ports.map((port) => ({ port, protocol: "TCP" })) }],
  });
}
