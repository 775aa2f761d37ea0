import { SetupError } from "../../operator/errors.ts";
import { keyProblem } from "../../operator/kind-names.ts";
import type { ControllerInfo } from "../../queue/presence.ts";
import type { Store } from "../../queue/store.ts";

export const CONTROLS = ["pause", "resume", "resync"] as const;
export type Control = (typeof CONTROLS)[number];

export const DONE_WORDS: Record<Control | "reconcile", string> = {
  pause: "Paused",
  resume: "Resumed",
  resync: "Queued a resync of",
  reconcile: "Queued a run of",
};

export function control(store: Store, action: Control, controller: string): Promise<void> {
  return action === "resync"
    ? store.queues.resync(controller)
    : store.queues.setPaused(controller, action === "pause");
}

/** An ordinary enqueue. Retrying a failed job instead would skip deduplication, and could overlap a run. */
export async function reconcileNow(store: Store, info: ControllerInfo, key: string): Promise<void> {
  const problem = info.for && keyProblem(info.for, key);
  if (problem) throw Object.assign(new SetupError(problem), { statusCode: 400 });
  await store.queues.wake(info.name, [key], "manual");
}
