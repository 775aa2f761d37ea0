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
export function reconcileNow(store: Store, controller: string, key: string): Promise<void> {
  return store.queues.wake(controller, [key], "manual");
}
