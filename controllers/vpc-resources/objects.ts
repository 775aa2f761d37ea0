import { hasFinished, type Node, type ObjectOf, Pod, type Reader } from "../../operator/index.ts";
import { ADDRESS, OS_LABELS } from "./names.ts";

export type NodeObject = ObjectOf<typeof Node>;
export type PodObject = ObjectOf<typeof Pod>;

/** The EC2 instance behind a node that we would manage with IPAM on. Otherwise `undefined`. */
export function windowsInstanceOf({ metadata, spec }: NodeObject): string | undefined {
  const { labels = {} } = metadata;
  if (labels["eks.amazonaws.com/compute-type"] === "auto") return undefined;
  if (OS_LABELS.map((label) => labels[label]).find(Boolean) !== "windows") return undefined;
  const id = spec?.providerID?.split("/").at(-1);
  return id?.startsWith("i-") ? id : undefined;
}

/** A terminating pod is live: its containers may still use the address. */
export async function livePodsOn(client: Reader, { metadata }: NodeObject): Promise<PodObject[]> {
  const pods = await client.list(Pod, { fieldSelector: { "spec.nodeName": metadata.name } });
  return pods.filter((pod) => !hasFinished(pod));
}

export function requestsAddress({ spec }: Pick<PodObject, "spec">): boolean {
  return !!spec?.containers.some(({ resources }) => resources?.requests?.[ADDRESS] !== undefined);
}

/** The address in a pod's annotation, without its mask. */
export function addressOf({ metadata }: PodObject): string | undefined {
  return metadata.annotations?.[ADDRESS]?.split("/")[0];
}

/** Of live pods, those that are owed an address, oldest first. */
export function waitingOf(pods: readonly PodObject[]): PodObject[] {
  return pods
    .filter(
      (pod) =>
        !pod.metadata.deletionTimestamp && addressOf(pod) === undefined && requestsAddress(pod),
    )
    .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));
}
