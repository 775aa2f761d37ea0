import { isRecord } from "../../operator/index.ts";
import type { Garden } from "./garden.ts";

const KUBE = "virtualCluster.kubernetes.kubeAPIServer";
const API_SERVERS = [KUBE, "virtualCluster.gardener.gardenerAPIServer"];

/** Where a Garden's spec names objects of each kind. A path reaches into every item of a list. */
const PATHS = {
  Secret: [
    "virtualCluster.etcd.main.backup.secretRef.name",
    "dns.providers.secretRef.name",
    `${KUBE}.sni.secretName`,
    `${KUBE}.authentication.webhook.kubeconfigSecretName`,
    `${KUBE}.structuredAuthorization.kubeconfigs.secretName`,
    ...API_SERVERS.map((server) => `${server}.admissionPlugins.kubeconfigSecretName`),
    ...API_SERVERS.map((server) => `${server}.auditWebhook.kubeconfigSecretName`),
  ],
  ConfigMap: [
    `${KUBE}.structuredAuthentication.configMapName`,
    `${KUBE}.structuredAuthorization.configMapName`,
    ...API_SERVERS.map((server) => `${server}.auditConfig.auditPolicy.configMapRef.name`),
  ],
};

export type ReferencedKind = keyof typeof PATHS;

function valuesAt(root: unknown, path: string): unknown[] {
  return path
    .split(".")
    .reduce<unknown[]>(
      (values, field) => values.flatMap((value) => (isRecord(value) ? value[field] : [])),
      [root],
    );
}

/** The names of the objects of one kind that a Garden refers to, each once. */
export function referencesOf({ spec }: Garden, kind: ReferencedKind): Set<string> {
  const listed = valuesAt(spec, "resources.resourceRef").map(
    (ref) => isRecord(ref) && ref.apiVersion === "v1" && ref.kind === kind && ref.name,
  );
  const names = [...PATHS[kind].flatMap((path) => valuesAt(spec, path)), ...listed];
  return new Set(names.filter((name): name is string => typeof name === "string" && name !== ""));
}
