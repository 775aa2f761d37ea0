import { setTimeout as sleep } from "node:timers/promises";

/** Waits, but not past an abort. It never throws. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}

/** Rejects with `message` if `work` takes too long. The work itself is not stopped. */
export function within<T>(ms: number, work: Promise<T>, message: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(message)), ms);
    work
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
      .catch(() => {});
  });
}

/** Calls `step` now and then every `ms`, never twice at once, until the signal fires. */
export async function repeat(
  ms: number,
  signal: AbortSignal,
  step: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await step();
    await pause(ms, signal);
  }
}
