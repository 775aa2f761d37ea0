import { NANO } from "./quantity.ts";

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  ms: 1_000_000n,
  s: NANO,
  m: 60n * NANO,
  h: 3600n * NANO,
};
const PART = /(\d*)(?:\.(\d*))?(ns|us|µs|ms|s|m|h)/g;
const WHOLE = /^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|ms|s|m|h))+$/;

/** A duration in Go's syntax, as nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  if (text === "0") return 0n;
  if (text.length > 100 || !WHOLE.test(text)) return undefined;
  let total = 0n;
  for (const [, whole = "", fraction = "", unit = ""] of text.matchAll(PART))
    total += (BigInt(whole + fraction) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  return text.startsWith("-") ? -total : total;
}

/** `value / unit` in decimal, with no trailing zeros. The unit is a power of ten. */
export function decimal(value: bigint, unit: bigint): string {
  if (value < 0n) return `-${decimal(-value, unit)}`;
  const fraction = String(unit + (value % unit))
    .slice(1)
    .replace(/0+$/, "");
  return `${value / unit}${fraction && `.${fraction}`}`;
}

/** As Go prints it: `1h30m0s`. */
export function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  if (nanos === 0n) return "0s";
  if (nanos < 1000n) return `${nanos}ns`;
  if (nanos < 1_000_000n) return `${decimal(nanos, 1000n)}µs`;
  if (nanos < NANO) return `${decimal(nanos, 1_000_000n)}ms`;
  const minutes = nanos / (60n * NANO);
  const hours = minutes >= 60n ? `${minutes / 60n}h` : "";
  return `${hours}${minutes > 0n ? `${minutes % 60n}m` : ""}${decimal(nanos % (60n * NANO), NANO)}s`;
}
