import ms from "ms";
import * as z from "zod";

/** Milliseconds, or a number with a unit: `"500ms"`, `"2s"`, `"5m"`, `"1h"`, `"7d"`, `"1h30m"`. */
export type Duration = number | Term | `${Term}${Term}` | `${Term}${Term}${Term}`;
type Term = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

const TERMS = /^([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+$/;

/** The schema of a duration in a spec. The API server checks it, and `requeueAfter` takes it. */
export const duration = z
  .string()
  .max(40)
  .regex(TERMS, 'expected a duration such as "30s", "5m" or "1h30m"') as unknown as z.ZodType<
  Exclude<Duration, number>,
  string
>;

function sumOfTerms(text: string): number {
  if (!TERMS.test(text)) return NaN;
  return text.split(/(?<=[a-z])(?=\d)/).reduce((sum, term) => sum + ms(term as Term), 0);
}

/** Converts a {@link Duration} to whole milliseconds, rounding up so that a timer is never early. */
export function toMs(length: Duration): number {
  const value = typeof length === "number" ? length : sumOfTerms(length);
  if (!Number.isFinite(value) || value < 0) {
    throw new RangeError(
      `${String(length)} is not a duration. Use milliseconds, or text such as "500ms", "2s" or "1h30m".`,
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
