import { type Context, isApiError, keyOf, Pod } from "../../operator/index.ts";
import type { Instance } from "./ledger.ts";
import { ADDRESS } from "./names.ts";
import { addressOf, type PodObject, requestsAddress } from "./objects.ts";
import { type Pool, reservationOf } from "./pool.ts";

/**
 * Writes stored reservations into their pods. One pod that cannot be written does not hold back the
 * rest, so the first error is returned, not thrown. Its reservation stays for the next run.
 */
export async function annotate(
  ctx: Context,
  waiting: readonly PodObject[],
  addresses: Pool,
  { prefixLength }: Instance,
): Promise<unknown> {
  let failure: unknown;
  for (const pod of waiting) {
    const address = reservationOf(addresses, pod.metadata.uid);
    if (!address) continue;
    const value = `${address}/${prefixLength}`;
    try {
      await ctx.client.patch(Pod, pod, { metadata: { annotations: { [ADDRESS]: value } } });
      await ctx.event(pod, { reason: "ResourceAllocated", message: `Allocated ${value}` });
    } catch (error) {
      // The listing is out of date, and what changed may be an annotation: list again first.
      if (isApiError(error, 409)) return failure ?? error;
      if (!isApiError(error, 404)) failure ??= error;
    }
  }
  return failure;
}

/** Warns of live pods that only a person can put right. `onInterface` is given when it is fresh. */
export async function audit(
  ctx: Context,
  pods: readonly PodObject[],
  onInterface: Pool | undefined,
): Promise<void> {
  for (const pod of pods) {
    const warn = (reason: string, problem: string): Promise<void> =>
      ctx.event(pod, { type: "Warning", reason, message: `${problem} Re-create the pod.` });
    const address = addressOf(pod);
    if (address === undefined) {
      if (!pod.spec?.hostNetwork && !requestsAddress(pod))
        await warn(
          "ResourceNotRequested",
          `No container requests ${ADDRESS}, so the pod gets no network. Admission adds the request to pods with the node selector kubernetes.io/os: windows that are created while IPAM is on, so create this one again.`,
        );
      continue;
    }
    const twin = pods.find((other) => other !== pod && addressOf(other) === address);
    if (twin) await warn("AddressConflict", `${keyOf(twin.metadata)} also has ${address}.`);
    if (onInterface && !Object.hasOwn(onInterface, address))
      await warn("AddressNotOnInterface", `${address} is not on the node's primary interface.`);
  }
}

/** Why a pod must wait, when EC2 is not at fault. */
export function causeOfWait(addresses: Pool, { type }: Instance, slots: number): string {
  const states = Object.values(addresses).map(({ state }) => state);
  if (states.includes("pending")) return "EC2 does not list the new addresses yet.";
  if (states.includes("cooling")) return "The node's free addresses are cooling down.";
  return states.filter((state) => state === "used").length >= slots
    ? `All ${slots} addresses of this ${type} are in use. Run the pod on another node.`
    : "The node's pool is being refilled.";
}
