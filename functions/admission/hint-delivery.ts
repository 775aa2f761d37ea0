import { type JobOf, TRIAGE_QUEUE } from "../../queue/jobs.ts";
import { HEAD_START_MS, indexHasPassed } from "../head-start.ts";
import type { Shared } from "../runtime.ts";
import type { ReviewContext } from "./context.ts";

type Hint = JobOf<"hint">;

/** Takes a review's hints to the workers. The review is answered once this is done. */
export type HintDelivery = (hints: Hint[], ctx: ReviewContext) => Promise<void> | void;

/** For a host that is frozen as soon as it answers. */
export function beforeAnswering({ store }: Shared): HintDelivery {
  return (hints, ctx) => ctx.hint(() => store.queues.add(TRIAGE_QUEUE, hints));
}

/**
 * For a host that stays up. The write does not wait for Redis, and a hint that the bridge overtakes
 * never becomes a job. One that dies with this process is still the bridge's to find.
 */
export function afterHeadStart({ store, observer }: Shared): HintDelivery {
  const deliver = async (hint: Hint): Promise<void> => {
    if (!(await indexHasPassed(store.index(hint.watch), hint)))
      await store.queues.add(TRIAGE_QUEUE, [hint]);
  };
  return (hints) => {
    setTimeout(() => {
      for (const hint of hints) deliver(hint).catch(() => observer.hintDropped?.());
    }, HEAD_START_MS);
  };
}
