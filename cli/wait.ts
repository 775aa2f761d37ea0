import { pause } from "../kube/timing.ts";
import { messageOf } from "../operator/errors.ts";

export interface WaitOptions {
  /** Default: 30 s. */
  timeoutMs?: number;
  /** Names the condition in the error. */
  what?: string;
  signal?: AbortSignal;
}

/**
 * Asks until `probe` stops throwing and returns something other than `false`, `null` or `undefined`,
 * and returns that.
 */
export async function waitFor<T>(
  probe: () => T | Promise<T>,
  options: WaitOptions = {},
): Promise<Exclude<T, false | null | undefined>> {
  const { timeoutMs = 30_000, what = String(probe), signal } = options;
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  for (let waitMs = 5; Date.now() < deadline; waitMs = Math.min(waitMs * 1.5, 100)) {
    signal?.throwIfAborted();
    try {
      const value = await probe();
      if (value !== false && value !== null && value !== undefined)
        return value as Exclude<T, false | null | undefined>;
      cause = undefined;
    } catch (error) {
      cause = error;
    }
    await pause(waitMs, signal);
  }
  throw new Error(
    `Waited ${timeoutMs / 1000} s in vain for ${what}${cause ? `: ${messageOf(cause)}` : ""}`,
    { cause },
  );
}
