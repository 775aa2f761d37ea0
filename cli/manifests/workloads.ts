import { accountOf, type Installed } from "../../functions/configure.ts";
import type { FunctionName } from "../../functions/settings.ts";
import type { Manifest } from "../../operator/crd.ts";
import { fromSecret, labelsOf, networkPolicy, partOf, podTemplate } from "./pods.ts";
import { VALKEY_PORT } from "./valkey.ts";

export const HTTP_PORT = 8080;
const ADMISSION_PORT = 9443;

export interface WorkloadOptions {
  image: string;
  /** What follows `kubeloop run`. */
  args: readonly string[];
  certManager?: boolean;
  keda?: boolean;
}

/** Holds admission's certificate, whoever issues it. */
export function tlsSecretOf({ name }: Installed): string {
  return `${name}-admission-tls`;
}

function environment(
  operator: Installed,
  fn: FunctionName,
  certManager: boolean | undefined,
): object[] {
  const { name, namespace } = operator;
  const tls = certManager
    ? { KUBELOOP_TLS_DIR: "/tls" }
    : { KUBELOOP_TLS_SECRET: tlsSecretOf(operator) };
  const plain = {
    KUBELOOP_FUNCTIONS: fn,
    KUBELOOP_NAME: name,
    KUBELOOP_NAMESPACE: namespace,
    KUBELOOP_HOST: "0.0.0.0",
    KUBELOOP_REDIS_URL: `redis://:$(REDIS_PASSWORD)@${name}-valkey:${VALKEY_PORT}`,
    ...(fn === "admission" && tls),
  };
  return [
    fromSecret(operator, "REDIS_PASSWORD", "redis-password"),
    fromSecret(operator, "KUBELOOP_DIGEST_KEY", "digest-key"),
    ...(fn === "bridge" || fn === "dashboard"
      ? [fromSecret(operator, "KUBELOOP_TOKEN", "token")]
      : []),
    ...Object.entries(plain).map(([variable, value]) => ({ name: variable, value })),
  ];
}

function deployment(
  operator: Installed,
  fn: FunctionName,
  { image, args, certManager, keda }: WorkloadOptions,
): Manifest {
  const admission = fn === "admission";
  const mounted = admission && certManager;
  const probe = (path: string, more: object): object => ({
    httpGet: { path, port: "http" },
    timeoutSeconds: 3,
    ...more,
  });
  const container = {
    image,
    args: ["run", ...args],
    envFrom: [
      { configMapRef: { name: `${operator.name}-settings`, optional: true } },
      { secretRef: { name: `${operator.name}-settings`, optional: true } },
    ],
    env: environment(operator, fn, certManager),
    ports: [
      { name: "http", containerPort: HTTP_PORT },
      ...(admission ? [{ name: "https", containerPort: ADMISSION_PORT }] : []),
    ],
    startupProbe: probe("/healthz", { periodSeconds: 1, failureThreshold: 60 }),
    livenessProbe: probe("/healthz", { failureThreshold: 6 }),
    readinessProbe: probe("/readyz", { periodSeconds: 5 }),
    // Reviews keep arriving until the Service has dropped the pod.
    lifecycle: admission ? { preStop: { sleep: { seconds: 5 } } } : undefined,
    resources: {
      requests: { cpu: fn === "dashboard" ? "10m" : "100m", memory: "192Mi" },
      limits: { memory: "768Mi" },
    },
    volumeMounts: mounted ? [{ name: "tls", mountPath: "/tls", readOnly: true }] : [],
  };
  const pod = {
    serviceAccountName: accountOf(operator, fn),
    volumes: mounted ? [{ name: "tls", secret: { secretName: tlsSecretOf(operator) } }] : [],
  };
  return partOf(operator, fn, "apps/v1 Deployment", {
    replicas: fn === "worker" && keda ? undefined : fn === "dashboard" ? 1 : 2,
    selector: { matchLabels: labelsOf(operator, fn) },
    template: podTemplate(operator, fn, container, pod),
  });
}

/** One function's Deployment, with what keeps it reachable, available and shut to all else. */
export function workload(
  operator: Installed,
  fn: FunctionName,
  options: WorkloadOptions,
): Manifest[] {
  const selector = labelsOf(operator, fn);
  const port =
    fn === "admission"
      ? { name: "https", port: 443, targetPort: "https" }
      : { name: "http", port: HTTP_PORT, targetPort: "http" };
  const budget = {
    maxUnavailable: 1,
    unhealthyPodEvictionPolicy: "AlwaysAllow",
    selector: { matchLabels: selector },
  };
  return [
    deployment(operator, fn, options),
    ...(fn === "worker" ? [] : [partOf(operator, fn, "v1 Service", { selector, ports: [port] })]),
    ...(fn === "dashboard" ? [] : [partOf(operator, fn, "policy/v1 PodDisruptionBudget", budget)]),
    // The API server and Prometheus have no labels to select by, so the ports are all that can be narrowed.
    networkPolicy(operator, fn, fn === "admission" ? [HTTP_PORT, ADMISSION_PORT] : [HTTP_PORT]),
  ];
}
