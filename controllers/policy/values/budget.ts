/** The most work that one policy may do on one object. A step is about one value looked at. */
export const MAX_STEPS = 2_000_000;
/** The largest value that a policy may build or read. */
export const MAX_BYTES = 2 * 1024 * 1024;
export const MAX_DEPTH = 128;

/** Ends a rule outright: no `default`, `||` or precondition may swallow it. */
export class Abort extends Error {}

// Evaluation is synchronous, so one counter serves every request and need not be passed around.
let stepsLeft = Infinity;

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new Abort(`the policy went over its limit of ${MAX_STEPS} steps`);
}

/** Pays for reading or building this much text. Call it before building. */
export function spendText(length: number): void {
  if (length > MAX_BYTES) throw new Abort("a value is over the limit of 2 MiB");
  spend(1 + (length >> 4));
}

/** Starts the allowance of the next policy, inside {@link metered}. Returns what was left of the last. */
export function refill(steps = MAX_STEPS): number {
  const left = stepsLeft;
  stepsLeft = steps;
  return left;
}

export function metered<T>(work: () => T): T {
  const before = stepsLeft;
  refill();
  try {
    return work();
  } finally {
    stepsLeft = before;
  }
}

/** The result of `work`, or of `fallback` if it fails in an ordinary way. */
export function attempt<T, U>(work: () => T, fallback: (error: unknown) => U): T | U {
  try {
    return work();
  } catch (error) {
    if (error instanceof Abort) throw error;
    spend(100);
    return fallback(error);
  }
}
