import type { Installed } from "../../functions/configure.ts";
import type { Manifest } from "../../operator/crd.ts";
import { fromSecret, labelsOf, networkPolicy, partOf, podTemplate } from "./pods.ts";

export const VALKEY_PORT = 6379;

/** One Valkey with no volume: all that it holds can be rebuilt from the cluster. */
export function valkey(operator: Installed): Manifest[] {
  const selector = labelsOf(operator, "valkey");
  const config = {
    requirepass: "$(REDIS_PASSWORD)",
    maxmemory: "512mb",
    "maxmemory-policy": "noeviction",
    save: "",
    dir: "/tmp",
  };
  const container = {
    image: "valkey/valkey:9.1",
    command: [
      "valkey-server",
      ...Object.entries(config).flatMap(([name, value]) => [`--${name}`, value]),
    ],
    env: [fromSecret(operator, "REDIS_PASSWORD", "redis-password")],
    ports: [{ name: "redis", containerPort: VALKEY_PORT }],
    readinessProbe: { tcpSocket: { port: "redis" }, periodSeconds: 2 },
    livenessProbe: { tcpSocket: { port: "redis" } },
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "768Mi" } },
  };
  return [
    partOf(operator, "valkey", "apps/v1 Deployment", {
      replicas: 1,
      // Two at once would each hand out the same locks.
      strategy: { type: "Recreate" },
      selector: { matchLabels: selector },
      template: podTemplate(operator, "valkey", container, { automountServiceAccountToken: false }),
    }),
    partOf(operator, "valkey", "v1 Service", {
      selector,
      ports: [{ name: "redis", port: VALKEY_PORT }],
    }),
    networkPolicy(
      operator,
      "valkey",
      [VALKEY_PORT],
      [{ podSelector: { matchLabels: { "app.kubernetes.io/name": operator.name } } }],
    ),
  ];
}
