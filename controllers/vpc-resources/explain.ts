/** Tells pods, by Events, why they have no working address. */
import { type Context, keyOf, type Result, requeueAfter } from "../../operator/index.ts";
import type { Conditions } from "./conditions.ts";
import type { Instance } from "./ledger.ts";
import { ADDRESS, OLD_CONTROLLER, SYSTEM } from "./names.ts";
import {
  addressOf,
  livePodsOn,
  type NodeObject,
  type PodObject,
  requestsAddress,
  waitingOf,
} from "./objects.ts";
import type { Pool } from "./pool.ts";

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
          `No container requests ${ADDRESS}, so the pod gets no network. Admission adds the request to pods with the node selector kubernetes.io/os: windows that are created while IPAM is on.`,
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

/** Repeats itself while pods wait, since Events expire. */
export async function explainIpamOff(
  ctx: Context,
  node: NodeObject,
  { oldControllerPresent }: Conditions,
  configMap: string,
): Promise<Result> {
  const cause = oldControllerPresent
    ? `it stands aside for the Deployment ${keyOf(OLD_CONTROLLER)}. If that gives none either, delete it`
    : `enable-windows-ipam is not "true" in the ConfigMap ${SYSTEM}/${configMap}. Set it, unless another allocator runs`;
  const waiting = waitingOf(await livePodsOn(ctx.client, node));
  for (const pod of waiting) {
    await ctx.event(pod, {
      // Beside the old controller, a short wait is how things should be.
      type: oldControllerPresent ? "Normal" : "Warning",
      reason: "IpamOff",
      message: `kubeloop gives this pod no address: ${cause}.`,
    });
  }
  return waiting.length > 0 ? requeueAfter("5m") : undefined;
}
