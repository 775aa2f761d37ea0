import type { Cause } from "../../operator/result.ts";
import type { Outcome } from "../../queue/records.ts";

/** The pages and the CLI say things in these same words. */
export const CAUSE_WORDS: Record<Cause, string> = {
  watch: "watch",
  admission: "admission",
  owned: "owned object",
  mapped: "mapped object",
  timer: "timer",
  resync: "resync",
  external: "external event",
  controller: "another run",
  manual: "by hand",
};

export const OUTCOME_WORDS: Record<Outcome, string> = {
  ok: "ok",
  requeue: "requeued",
  gone: "gone",
  error: "failed",
  terminal: "failed for good",
};

/** `850 ms`, `12 s`, `4 min`, `3 h`. */
export function span(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  if (ms < 7200_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${Math.round(ms / 3600_000)} h` : `${Math.round(ms / 86_400_000)} d`;
}

/** `12 s ago`, or `in 4 min`. */
export function relative(at: number): string {
  const ms = at - Date.now();
  return ms > 0 ? `in ${span(ms)}` : `${span(-ms)} ago`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
