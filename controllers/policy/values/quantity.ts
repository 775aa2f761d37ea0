/** A Kubernetes quantity, exact to a billionth. */
export interface Quantity {
  nanos: bigint;
  format: "decimal" | "binary" | "exponent";
}

export const NANO = 1_000_000_000n;
const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SYNTAX =
  /^([+-]?)(\d{0,64})(?:\.(\d{0,64}))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;

export function parseQuantity(text: string): Quantity | undefined {
  const [, sign, whole = "", fraction = "", binary, decimal = "", exponent] =
    SYNTAX.exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  const power = (exponent ? Number(exponent) + 9 : DECIMAL.indexOf(decimal) * 3) - fraction.length;
  const digits = BigInt(whole + fraction) << BigInt(10 * BINARY.indexOf(binary ?? ""));
  const scale = 10n ** BigInt(Math.abs(power));
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  const format = binary ? "binary" : exponent ? "exponent" : "decimal";
  return { nanos: sign === "-" ? -size : size, format };
}

/** The canonical text: no fraction, and the largest suffix that allows. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return "0";
  const binary = format === "binary" && nanos % (1024n * NANO) === 0n;
  const [base, suffixes] = binary ? [1024n, BINARY] : [1000n, DECIMAL];
  let [digits, step] = [binary ? nanos / NANO : nanos, 0];
  for (; digits % base === 0n && step < suffixes.length - 1; step++) digits /= base;
  return `${digits}${format === "exponent" && step !== 3 ? `e${step * 3 - 9}` : suffixes[step]}`;
}

export function divisor(value: bigint): bigint {
  if (value === 0n) throw new Error("division by zero");
  return value;
}
