import { type Context, isApiError, Pod } from "../../operator/index.ts";
import type { Instance } from "./ledger.ts";
import { ADDRESS } from "./names.ts";
import type { PodObject } from "./objects.ts";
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
