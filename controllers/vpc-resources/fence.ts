import { randomUUID } from "node:crypto";
import { type Context, isApiError, Pod } from "../../operator/index.ts";
import type { Ledger } from "./ledger.ts";
import { FENCE } from "./names.ts";
import { livePodsOn, type NodeObject, waitingOf } from "./objects.ts";

/**
 * Makes a ledger safe to allocate from, if Redis may have lost some of its reservations.
 *
 * The patch for a lost reservation may still be on its way to a waiting pod, while the ledger calls
 * that address free. Every such patch is guarded by the pod's version, so touching each waiting pod
 * settles it: either it has landed, and the next listing shows the address, or it never can.
 */
export async function fenced(ctx: Context, node: NodeObject, ledger: Ledger): Promise<Ledger> {
  const epoch = await ctx.stateEpoch();
  if (ledger.epoch === epoch) return ledger;
  const patch = { metadata: { annotations: { [FENCE]: randomUUID() } } };
  for (const pod of waitingOf(await livePodsOn(ctx.client, node))) {
    await ctx.client.patch(Pod, pod, patch).catch((error: unknown) => {
      // A pod that has gone or changed is settled. One that admission will not let us patch must not
      // hold up its node for good.
      if (!isApiError(error, 404, 409, 400, 403, 422)) throw error;
    });
  }
  return { ...ledger, epoch };
}
