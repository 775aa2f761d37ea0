import { accountOf, type Installed } from "../../functions/configure.ts";
import { permissionsOf } from "../../functions/permissions.ts";
import { FUNCTIONS } from "../../functions/settings.ts";
import { crdOf, type Manifest } from "../../operator/crd.ts";
import { certManagerIssuing, kedaScaling } from "./add-ons.ts";
import { rolesOf, serviceAccountOf } from "./rbac.ts";
import { valkey } from "./valkey.ts";
import { type AdmissionAddress, webhookConfigurations } from "./webhooks.ts";
import { tlsSecretOf, type WorkloadOptions, workload } from "./workloads.ts";

/** Manifests by the file that they go in, in the order in which they must be applied. */
export type Files = Record<string, Manifest[]>;

function namespaceOf({ namespace: name }: Installed): Manifest {
  return {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  };
}

/** Everything that runs an operator inside the cluster. */
export function inCluster(operator: Installed, options: WorkloadOptions): Files {
  const { namespace } = operator;
  const { certManager, keda } = options;
  const tlsSecret = certManager ? undefined : tlsSecretOf(operator);
  const injection = {
    "cert-manager.io/inject-ca-from": `${namespace}/${accountOf(operator, "admission")}`,
  };
  return {
    namespace: [namespaceOf(operator)],
    crds: operator.resources.map(crdOf),
    rbac: FUNCTIONS.flatMap((fn) => [
      serviceAccountOf(operator, fn),
      ...rolesOf(operator, fn, { permissions: permissionsOf(operator, fn, tlsSecret) }),
    ]),
    // Made empty here, so that admission needs no right to create Secrets.
    certificate: tlsSecret
      ? [{ apiVersion: "v1", kind: "Secret", metadata: { name: tlsSecret, namespace } }]
      : certManagerIssuing(operator),
    valkey: valkey(operator),
    workloads: FUNCTIONS.flatMap((fn) => workload(operator, fn, options)),
    keda: keda ? kedaScaling(operator) : [],
    webhooks: webhookConfigurations(operator, {}).map((manifest) =>
      certManager
        ? { ...manifest, metadata: { ...manifest.metadata, annotations: injection } }
        : manifest,
    ),
  };
}

/** What the cluster needs when the functions run outside it. Each role is also bound to a group of its name. */
export function outsideCluster(operator: Installed, address: AdmissionAddress): Files {
  return {
    namespace: [namespaceOf(operator)],
    crds: operator.resources.map(crdOf),
    rbac: FUNCTIONS.flatMap((fn) => [
      serviceAccountOf(operator, fn),
      ...rolesOf(operator, fn, { group: accountOf(operator, fn) }),
    ]),
    webhooks: webhookConfigurations(operator, address),
  };
}
