import { afterAll, beforeAll, onTestFinished } from "vitest";
import { startCluster, type TestCluster, type TestOperator, waitFor } from "../../cli/testing.ts";
import { ClusterPolicyReport, PolicyReport } from "../../controllers/policy/cluster/kinds.ts";
import policy from "../../controllers/policy/index.ts";
import { existingResource, messageOf } from "../../operator/index.ts";
import { matching } from "./support.ts";

function kindOf({ apiVersion, kind, metadata }: any) {
  const [version, group = ""] = apiVersion.split("/").reverse();
  return existingResource<any>({
    group,
    version,
    kind,
    scope: metadata.namespace ? "Namespaced" : "Cluster",
  });
}

/** A cluster of the file's own, with the built-in running: its webhooks cover Kubernetes' own kinds. */
function policyCluster(settings: object) {
  const it = {
    cluster: undefined as unknown as TestCluster,
    operator: undefined as unknown as TestOperator,
    create: (object: any) => it.cluster.client.create(kindOf(object), object),
    get: (object: any) => it.cluster.client.get(kindOf(object), object.metadata),
    patch: (object: any, patch: object) =>
      it.cluster.client.patch(kindOf(object), named(object), patch),
    remove: (object: any) => it.cluster.client.delete(kindOf(object), named(object)),
    /** Applies policies until the test ends, and waits for them to be ready. */
    async install(...documents: any[]) {
      await it.cluster.apply(documents);
      onTestFinished(async () => {
        await Promise.all(documents.map(it.remove));
      });
      for (const document of documents)
        await waitFor(async () => {
          const { metadata, status } = await it.get(document);
          const [ready] = status?.conditions ?? [];
          return ready?.status === "True" && ready.observedGeneration === metadata.generation;
        });
    },
    /** Why the API server refuses an object. It takes up a new webhook rule a moment after it is stored. */
    refusal: (object: any) =>
      waitFor(() =>
        it.create(object).then(() => it.remove(object).then(() => undefined), messageOf),
      ),
    report: ({ metadata: { namespace, uid } }: any): Promise<any> =>
      it.cluster.client.get(namespace ? PolicyReport : ClusterPolicyReport, {
        namespace,
        name: uid,
      }),
  };
  const named = ({ metadata: { name, namespace } }: any) => ({ name, namespace });
  beforeAll(async () => {
    it.cluster = await startCluster();
    it.operator = await it.cluster.run(policy, { settings: { ...settings } });
  });
  afterAll(() => it.cluster?.stop());
  return it;
}

export const it = policyCluster({
  write: "secrets",
  exceptionNamespaces: "default",
  outbound: "127.0.0.1/32",
});

export const enforce = { validationFailureAction: "Enforce" };
export const maps = (namespace: string, more = {}) =>
  matching("ConfigMap", { namespaces: [namespace], ...more });
export const dataOf = async (object: any) => (await it.get(object))?.data;
