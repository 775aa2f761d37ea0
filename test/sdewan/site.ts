/** A CNF as a cluster shows it, with a double behind each pod. No kubelet runs, so we play its part. */
import { randomInt } from "node:crypto";
import { type TestCluster, waitFor } from "../../cli/testing.ts";
import { KINDS } from "../../controllers/sdewan/kinds.ts";
import { issueCertificate } from "../../functions/admission/issue.ts";
import {
  Deployment,
  type KubeObject,
  Pod,
  ReplicaSet,
  type Resource,
  Secret,
} from "../../operator/index.ts";
import { CnfDouble } from "./cnf-double.ts";

export const PASSWORD = "r00t&pass=w+rd%";
const NETWORKS = JSON.stringify({
  type: "ovn4nfv",
  interface: [1, 2].map((n) => ({
    Name: `ovn-net${n}`,
    interface: `net${n}`,
    defaultGateway: "false",
  })),
});

export function kindNamed(name: string): Resource<any, any> {
  return KINDS.find(({ kind }) => kind === name)!;
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return [{ apiVersion, kind, name, uid, controller: true }];
}

export interface SiteOptions {
  /** Where the doubles listen: the operator's `port` setting. */
  port: number;
  defer(cleanup: () => Promise<void>): void;
  namespace?: string;
  purpose?: string;
}

export async function createSite(cluster: TestCluster, options: SiteOptions) {
  const { client } = cluster;
  const { port, purpose = "edge", namespace = await cluster.namespace("sdewan") } = options;
  const tls = await issueCertificate([`*.${namespace}.pod.cluster.local`], 3600_000);
  const secret = `${purpose}-access`;
  const labels = {
    sdewanPurpose: purpose,
    "cnf-account-secret": secret,
    "cnf-cert-secret": secret,
  };
  const podSpec = { containers: [{ name: "cnf", image: "openwrt" }] };
  const spec = {
    selector: { matchLabels: { sdewanPurpose: purpose } },
    template: {
      metadata: { labels, annotations: { "k8s.plugin.opnfv.org/nfn-network": NETWORKS } },
      spec: podSpec,
    },
  };
  await client.create(Secret, {
    metadata: { namespace, name: secret },
    stringData: { password: PASSWORD, "ca.crt": tls.cert },
  });
  const metadata = { namespace, generateName: `${purpose}-`, labels };
  const addDeployment = () => client.create(Deployment, { metadata, spec });
  const deployment = await addDeployment();
  const get = (kind: string, name: string): Promise<any> =>
    client.get(kindNamed(kind), { namespace, name });

  return {
    namespace,
    secret,
    deployment,
    addDeployment,
    get,

    /** Each pod has a ReplicaSet of its own, as in the middle of a rollout. */
    async addPod(prepare?: (double: CnfDouble) => void, { owned = true } = {}) {
      const ip = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
      const double = new CnfDouble(tls, PASSWORD);
      prepare?.(double);
      await double.listen(ip, port);
      options.defer(() => double.close());
      const set = await client.create(ReplicaSet, {
        metadata: { ...metadata, ownerReferences: owned ? ownedBy(deployment) : [] },
        spec,
      });
      const pod = await client.create(Pod, {
        metadata: { ...metadata, ownerReferences: ownedBy(set) },
        spec: podSpec,
      });
      const ref = { namespace, name: pod.metadata.name };
      const setStatus = (status: object) =>
        client.patch(Pod, ref, { status }, { subresource: "status" });
      await setStatus({ phase: "Running", podIP: ip });
      let restartCount = 0;
      return Object.assign(double, {
        name: ref.name,
        remove: () => client.delete(Pod, ref),
        /** Reports a restart of the container, which wakes the CNF. */
        bump: () =>
          setStatus({
            containerStatuses: [
              {
                name: "cnf",
                image: "openwrt",
                imageID: "",
                ready: true,
                restartCount: ++restartCount,
              },
            ],
          }),
      });
    },

    create(kind: string, name: string, spec: object, more: object = {}): Promise<any> {
      const metadata = { namespace, name, labels: { sdewanPurpose: purpose }, ...more };
      return client.create(kindNamed(kind), { metadata, spec });
    },

    edit: (kind: string, name: string, patch: object) =>
      client.patch(kindNamed(kind), { namespace, name }, patch),

    delete: (kind: string, name: string) => client.delete(kindNamed(kind), { namespace, name }),

    gone: (kind: string, name: string) =>
      waitFor(async () => !(await get(kind, name)), { what: `${kind} ${name} to go` }),

    /** Waits for `In Sync` at the present generation or, given a pattern, for `<state>: <message>`. */
    async reaches(kind: string, name: string, pattern?: RegExp) {
      let last: any;
      const holds = async () => {
        last = await get(kind, name);
        const { state, message, appliedGeneration } = last?.status ?? {};
        if (pattern) return pattern.test(`${state}: ${message}`);
        return state === "In Sync" && appliedGeneration === last.metadata.generation;
      };
      await waitFor(holds, { what: `${kind} ${name} to reach ${pattern ?? "In Sync"}` }).catch(
        (error) => {
          throw new Error(`${error.message} Its status is ${JSON.stringify(last?.status)}`);
        },
      );
      return last;
    },
  };
}
