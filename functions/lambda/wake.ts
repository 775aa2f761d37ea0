import { within } from "../../kube/timing.ts";
import { messageOf } from "../../operator/errors.ts";
import type { LambdaRuntime } from "./environment.ts";

/** Covers a cold start. The worker clears the mark as soon as it is up. */
const INVOKED_MS = 10_000;
const REDIS_MS = 100;

/** AWS stops a chain of 16 invocations. Ours ends well before, and the schedule takes over. */
export const MAX_CHAIN = 8;

/**
 * Starts a worker if `wanted` says so of the number alive, and none is already on its way. It is
 * only a hint, so it never throws: the schedule makes up for one that is lost.
 */
export async function startWorkerIf(
  { store, aws, settings, log }: LambdaRuntime,
  wanted: (alive: number) => boolean,
  chain = 0,
): Promise<void> {
  const claim = async (): Promise<boolean> =>
    wanted((await store.presence.workers()).length) && store.mark("invoked", "worker", INVOKED_MS);
  try {
    if (await within(REDIS_MS, claim(), "Redis is slow").catch(() => store.connected))
      await aws.invoke(settings.workerFunction, { chain });
  } catch (error) {
    log.warn(`No worker could be started, so the work waits for the schedule: ${messageOf(error)}`);
  }
}

/** Returns a function that starts a worker if jobs were added since its last call and none is alive. */
export function waker(runtime: LambdaRuntime): () => Promise<void> {
  let seen = runtime.store.queues.added;
  return async () => {
    if (runtime.store.queues.added === seen) return;
    seen = runtime.store.queues.added;
    await startWorkerIf(runtime, (alive) => alive === 0);
  };
}
