import * as z from "zod";
import { pause } from "../../kube/timing.ts";
import type { Program } from "../configure.ts";
import { startWorker, type Worker } from "../worker/worker.ts";
import { type Handler, type LambdaRuntime, lambdaHandler } from "./environment.ts";
import { MAX_CHAIN, startWorkerIf } from "./wake.ts";

const invocation = z.object({ chain: z.int().default(0) }).catch({ chain: 0 });

/** A run's follow-ups, such as a hint for what it wrote, come within this long. */
const SETTLE_MS = 250;
/** Left for aborted runs to set their timers, and for starting a successor. */
const MARGIN_MS = 4000;

/** Works until nothing is left for this worker, or until `stopAt`. */
async function drain(
  runtime: LambdaRuntime,
  worker: Worker,
  stopAt: number,
  chain: number,
): Promise<void> {
  const { store, operator, settings, instance } = runtime;
  const names = operator.controllers.map(({ name }) => name);
  const consumers = [...worker.consumers.values()];
  while (Date.now() < stopAt) {
    await pause(SETTLE_MS);
    const [backlog, workers] = await Promise.all([
      store.queues.backlog(names, settings.workerLinger),
      store.presence.workers(),
    ]);
    const short = (alive: number): boolean =>
      alive < settings.maxWorkers && backlog.waiting > alive * settings.concurrency;
    if (chain < MAX_CHAIN && short(workers.length)) await startWorkerIf(runtime, short, chain + 1);
    const busy = consumers.some(
      ({ activeCount, busyAt }) => activeCount > 0 || Date.now() - busyAt < SETTLE_MS,
    );
    // One worker stays for timers, and for jobs whose worker may have died.
    const keeper = workers.every(({ id }) => id >= instance);
    if (!busy && !(keeper && backlog.waiting + backlog.running + backlog.due > 0)) return;
  }
}

/** A worker for one invocation. When it returns, it holds no job and has nothing under way. */
export function createHandler(program: Program): Handler {
  return lambdaHandler(program, 3000, async (runtime) => {
    const { store, operator, settings } = runtime;
    await store.check();
    return async (event, context) => {
      const { chain } = invocation.parse(event);
      const availableMs = Math.max(0, context.getRemainingTimeInMillis() - MARGIN_MS);
      const graceMs = Math.min(settings.shutdownGrace, availableMs / 2);
      const worker = await startWorker(runtime);
      try {
        await store.unmark("invoked", "worker");
        await drain(runtime, worker, Date.now() + availableMs - graceMs, chain);
      } finally {
        await worker.stop(graceMs);
        store.stopConsuming();
      }
      // A producer that saw this worker alive started no other, so look once more after leaving.
      const { waiting, due } = await store.queues.backlog(
        operator.controllers.map(({ name }) => name),
        settings.workerLinger,
      );
      if (waiting + due > 0 && chain < MAX_CHAIN)
        await startWorkerIf(runtime, (alive) => alive === 0, chain + 1);
    };
  });
}
