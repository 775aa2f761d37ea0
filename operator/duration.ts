import ms from "ms";

/** Milliseconds, or a number with a unit: `"500ms"`, `"2s"`, `"5m"`, `"1h"`, `"7d"`. */
export type Duration = number | `${number}${"ms" | "s" | "m" | "h" | "d"}`;

/** Converts a {@link Duration} to whole milliseconds, rounding up so that a timer is never early. */
export function toMs(duration: Duration): number {
  const value = typeof duration === "number" ? duration : ms(duration);
  if (!Number.isFinite(value) || value < 0) {
    throw new RangeError(
      `${String(duration)} is not a duration. Use milliseconds, or text such as "500ms", "2s" or "5m".`,
    );
  }
  return Math.ceil(value);
}

/** The wait after failure number `failures`: doubling from `baseMs` to `maxMs`, less up to 20% jitter. */
export function backoffMs(failures: number, baseMs: number, maxMs: number): number {
  return Math.ceil(Math.min(maxMs, baseMs * 2 ** (failures - 1)) * (1 - Math.random() * 0.2));
}

/** `850 ms`, `12 s`, `4 min`, `3 h`. */
export function span(length: number): string {
  if (length < 1000) return `${Math.round(length)} ms`;
  if (length < 10_000) return `${(length / 1000).toFixed(1)} s`;
  if (length < 120_000) return `${Math.round(length / 1000)} s`;
  if (length < 7200_000) return `${Math.round(length / 60_000)} min`;
  return length < 172_800_000
    ? `${Math.round(length / 3600_000)} h`
    : `${Math.round(length / 86_400_000)} d`;
}
