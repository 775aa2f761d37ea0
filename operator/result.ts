import { type Duration, toMs } from "./duration.ts";

/** Asks for another run later. */
export interface Requeue {
  requeueAfterMs: number;
}

/** What a reconcile returns: nothing when it is done, or {@link requeueAfter}. */
export type Result = Requeue | undefined | void;

/**
 * Runs this key again after the delay, or sooner if it changes. The delay lives in Redis and
 * survives restarts. Each run replaces the previous run's delay, or cancels it by returning nothing.
 */
export function requeueAfter(delay: Duration): Requeue {
  return { requeueAfterMs: toMs(delay) };
}

/** Everything that can wake a key. */
export const CAUSES = [
  "watch",
  "admission",
  "owned",
  "mapped",
  "timer",
  "resync",
  "external",
  "controller",
  "manual",
] as const;

/** What woke a run. When a burst collapses, it is one of the burst's causes. */
export type Cause = (typeof CAUSES)[number];
