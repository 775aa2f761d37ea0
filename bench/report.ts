/** A ratio between figures of one run, and the bound that it should keep. */
export interface Check {
  label: string;
  value: number;
  atLeast?: number;
  atMost?: number;
}

/** One measurement: every sample of each contender. */
export interface Row {
  name: string;
  unit: string;
  samples: Record<string, number[]>;
  checks?: Check[];
}

export function percentile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [low = NaN, high = NaN] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

/** A check on the median of one contender over that of another. */
export function ratio(
  samples: Row["samples"],
  of: string,
  to: string,
  bound: Pick<Check, "atLeast" | "atMost"> = {},
): Check {
  return {
    label: `${of} / ${to}`,
    value: median(samples[of] ?? []) / median(samples[to] ?? []),
    ...bound,
  };
}

/** How many times over its bound a check is. Above 1, it is missed. */
export function shortfall({ value, atLeast, atMost }: Check): number {
  if (Number.isNaN(value)) return Infinity;
  return Math.max(
    atLeast === undefined ? 0 : atLeast / value,
    atMost === undefined || value === 0 ? 0 : value / atMost,
  );
}

function figure(value: number): string {
  return Math.abs(value) >= 100
    ? Math.round(value).toLocaleString("en-US")
    : String(Number(value.toPrecision(3)));
}

export function describeCheck(check: Check): string {
  const { label, value, atLeast, atMost } = check;
  const bound =
    atLeast !== undefined
      ? `at least ${atLeast}`
      : atMost !== undefined
        ? `at most ${figure(atMost)}`
        : "";
  return `${label} = ${figure(value)}${bound && ` (${bound}: ${shortfall(check) > 1 ? "MISSED" : "met"})`}`;
}

export function describeRow({ name, unit, samples, checks = [] }: Row): string {
  const figures = Object.entries(samples).map(([contender, values]) => {
    const spread =
      values.length > 1
        ? `  (${figure(Math.min(...values))} to ${figure(Math.max(...values))}, n=${values.length})`
        : "";
    return `  ${contender.padEnd(30)} ${figure(median(values)).padStart(9)}${spread}`;
  });
  return [
    `${name} [${unit}]`,
    ...figures,
    ...checks.map((check) => `  => ${describeCheck(check)}`),
  ].join("\n");
}
