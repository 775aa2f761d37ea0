import { span } from "../../operator/duration.ts";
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
  gated: "skipped",
  error: "failed",
  terminal: "failed for good",
};

/** `12 s ago`, or `in 4 min`. */
export function relative(at: number): string {
  const ms = at - Date.now();
  return ms > 0 ? `in ${span(ms)}` : `${span(-ms)} ago`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
