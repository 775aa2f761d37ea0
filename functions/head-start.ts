import { isNewer } from "../kube/list-watch.ts";
import type { JobOf } from "../queue/jobs.ts";
import type { WatchIndex } from "../queue/watch-index.ts";

/** How long a hint leaves its write to the bridge. A live one has nearly always routed it by then. */
export const HEAD_START_MS = 20;

/** Whether the bridge has seen the write that a hint announced, which makes the hint needless. */
export async function indexHasPassed(
  index: WatchIndex,
  { key, uid, after }: JobOf<"hint">,
): Promise<boolean> {
  const [entry] = await index.read([key]);
  if (entry) return after === undefined ? entry.uid === uid : isNewer(entry.resourceVersion, after);
  // The index knew the old version and now has no entry, so it has seen the deletion.
  const checkpoint = after && (await index.checkpoint());
  return !!checkpoint && !isNewer(after, checkpoint);
}
