import type { Spec } from "./provider.ts";

/** The sections of the spec that have a `refresh`. */
export const TIMERS = ["configuration", "featureFlag", "secret"] as const;
export type Timer = (typeof TIMERS)[number];
/** When each enabled timer next runs, in epoch milliseconds. */
type DueTimes = Partial<Record<Timer, number>>;

const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3600_000,
};
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy;
/** Go counts nanoseconds in 63 bits. */
const MAX_MS = 2 ** 63 / 1e6;

/** A duration in Go's syntax, such as `1h30m`, in milliseconds. NaN for anything else. */
export function intervalMs(text: string): number {
  const unsigned = text.replace(/^\+/, "");
  const terms = [...unsigned.matchAll(TERM)];
  if (terms.length === 0 || terms.map(([term]) => term).join("") !== unsigned) return NaN;
  const total = terms.reduce((sum, [, n, unit = ""]) => sum + Number(n) * (UNIT_MS[unit] ?? 0), 0);
  return total < MAX_MS ? total : NaN;
}

/** The due times after a success that began at `start`. Timers that were not yet due keep theirs. */
export function nextDueTimes(spec: Spec, before: DueTimes, start: number): DueTimes {
  const due: DueTimes = {};
  for (const timer of TIMERS) {
    const refresh = spec[timer]?.refresh;
    const earlier = before[timer] ?? 0;
    if (refresh?.enabled)
      due[timer] = earlier > start ? earlier : start + intervalMs(refresh.interval);
  }
  return due;
}
