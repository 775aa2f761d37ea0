import { setMaxListeners } from "node:events";
import { repeat } from "../../kube/timing.ts";
import type { Controller } from "../../operator/controller.ts";
import { messageOf } from "../../operator/errors.ts";
import type { Consumer } from "../../queue/consumer.ts";
import { type Job, TRIAGE_QUEUE } from "../../queue/jobs.ts";
import type { Lock } from "../../queue/lock.ts";
import type { Running, Runtime } from "../runtime.ts";
import { lookUp, sweep } from "./resync.ts";
import { runKey } from "./run.ts";
import { checkOwned, followHint } from "./triage.ts";
import { Upkeep } from "./upkeep.ts";

/** Triage jobs mostly wait, so many can be open at once. */
const TRIAGE_CONCURRENCY = 256;

export interface Worker extends Running {
  /** By queue name. */
  readonly consumers: ReadonlyMap<string, Consumer>;
  stop(graceMs?: number): Promise<void>;
}

async function handleSupport(
  runtime: Runtime,
  controller: Controller,
  job: Job,
  lock: Lock,
): Promise<void> {
  try {
    if (job.type === "timer" || job.type === "resync")
      await runtime.store.queues.wake(controller.name, [job.key], job.type);
    else if (job.type === "sweep") await sweep(runtime, controller, lock);
    else if (job.type === "lookup") await lookUp(runtime, controller, job);
  } catch (error) {
    runtime.log.warn(
      { controller: controller.name },
      `A ${job.type} job failed, and will be retried: ${messageOf(error)}`,
    );
    throw error;
  }
}

/** Takes jobs for every controller of the operator until it is stopped. */
export async function startWorker(runtime: Runtime): Promise<Worker> {
  const { operator, settings, store, log, instance } = runtime;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const consumers = new Map<string, Consumer>();
  const upkeep = new Upkeep(runtime);
  let problem: string | undefined;
  const beat = async (): Promise<void> => {
    const running = [...consumers.values()].reduce(
      (sum, consumer) => sum + consumer.activeCount,
      0,
    );
    problem = await upkeep.beat(running, settings.lockDuration).then(
      () => undefined,
      (error: unknown) => store.explain(error),
    );
  };
  // The shared limits, and word of this build, must be in Redis before the first job is taken.
  await beat();

  const consume = (
    queue: string,
    concurrency: number,
    handle: (job: Job, lock: Lock, queuedAt: number) => Promise<void>,
  ): void => {
    // An outage is logged once, by the store, and not again by each job that it trips.
    const onError = (error: Error): void =>
      log[store.connected ? "warn" : "debug"]({ controller: queue }, messageOf(error));
    consumers.set(
      queue,
      store.consume({ queue, concurrency, handle, onError, lockMs: settings.lockDuration }),
    );
  };
  for (const controller of operator.controllers) {
    consume(controller.name, settings.concurrency, (job, lock, queuedAt) =>
      job.type === "run"
        ? runKey(runtime, controller, job, lock, queuedAt)
        : handleSupport(runtime, controller, job, lock),
    );
  }
  consume(TRIAGE_QUEUE, TRIAGE_CONCURRENCY, async (job) => {
    if (job.type === "hint") await followHint(runtime, job, stopping.signal);
    else if (job.type === "owned") await checkOwned(runtime, job);
  });

  // It beats on while runs drain, so that no newer build takes this one for gone too early.
  const drained = new AbortController();
  const beating = repeat(settings.lockDuration / 4, drained.signal, beat);

  return {
    consumers,
    problem: () =>
      stopping.signal.aborted
        ? "it is shutting down"
        : store.connected
          ? problem
          : "Redis is unreachable",
    alive: () =>
      stopping.signal.aborted || [...consumers.values()].every((consumer) => consumer.alive),
    async stop(graceMs = settings.shutdownGrace) {
      stopping.abort();
      await Promise.all([...consumers.values()].map((consumer) => consumer.stop(graceMs)));
      drained.abort();
      await beating;
      await store.presence.leave(instance).catch(() => {});
    },
  };
}
