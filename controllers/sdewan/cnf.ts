/** Finds a CNF's Deployment and pods. */
import {
  allow,
  Deployment,
  hasFinished,
  type KubeObject,
  type ObjectOf,
  Pod,
  type Reader,
  ReplicaSet,
  Secret,
} from "../../operator/index.ts";
import { selectorOf } from "./keys.ts";

export type CnfPod = ObjectOf<typeof Pod>;
export type CnfDeployment = ObjectOf<typeof Deployment>;

export interface Cnf {
  deployments: CnfDeployment[];
  /** The pods that may hold configuration. */
  pods: CnfPod[];
}

/** What it takes to find a CNF and to dial its pods. */
export const CNF_ACCESS = [
  allow(Secret, ["get"]),
  ...[Deployment, ReplicaSet, Pod].map((kind) => allow(kind, ["list"])),
];

/** False for a pod that has not started, has finished or is terminating. */
function isLive(pod: CnfPod): boolean {
  if (pod.metadata.deletionTimestamp || hasFinished(pod)) return false;
  return !!pod.status?.podIP || pod.status?.phase === "Running";
}

function controlledBy<T extends KubeObject>(owners: KubeObject[], objects: T[]): T[] {
  const ids = new Set(owners.map(({ metadata }) => `${metadata.namespace}/${metadata.uid}`));
  return objects.filter(({ metadata: { namespace, ownerReferences } }) =>
    ownerReferences?.some(({ controller, uid }) => controller && ids.has(`${namespace}/${uid}`)),
  );
}

/** A label alone makes no pod part of a CNF: its owners must lead to the Deployment. */
export async function findCnf(client: Reader, key: string): Promise<Cnf> {
  const selector = selectorOf(key);
  if (!selector.labels) return { deployments: [], pods: [] };
  // Owners are older than what they own, so reading upwards cannot miss a link.
  const pods = await client.list(Pod, selector);
  const replicaSets = await client.listMetadata(ReplicaSet, selector);
  const deployments = await client.list(Deployment, selector);
  return {
    deployments,
    pods: controlledBy(controlledBy(deployments, replicaSets), pods).filter(isLive),
  };
}
