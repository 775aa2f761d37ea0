import type { Controller } from "../../operator/controller.ts";
import { toMs } from "../../operator/duration.ts";
import { storedKind } from "../../queue/gates.ts";
import type { ControllerInfo, ResyncMark, WorkerInfo } from "../../queue/presence.ts";
import { watchesOf } from "../active-watches.ts";
import type { Runtime } from "../runtime.ts";

/** Stands for the build while several are alive: any of them may have had the last word on a key. */
const MIXED = "mixed";

async function describe(runtime: Runtime, controller: Controller): Promise<ControllerInfo> {
  return {
    name: controller.name,
    type: controller.type,
    for: controller.type === "object" ? storedKind.parse(controller.for) : undefined,
    gate: controller.gate?.gate.name,
    keys: controller.type === "object" ? [] : (controller.keys ?? []),
    watches: (await watchesOf(runtime, controller)).map(({ id, source, selector, routes }) => ({
      id,
      selector,
      kind: storedKind.parse(source.kind),
      lookup: routes.some(({ lookup }) => lookup),
    })),
  };
}

function needsResync(controller: Controller, mark: ResyncMark | undefined, logic: string): boolean {
  // In a Redis that is new or emptied, the bridge's first list wakes every object anyway.
  if (!mark) return controller.type !== "object";
  return mark.logic !== logic || Date.now() - mark.at > toMs(controller.resyncEvery ?? "10h");
}

/** The chores that every worker shares. Each is safe to do twice, so none needs a leader. */
export class Upkeep {
  readonly #runtime: Runtime;
  readonly #startedAt = Date.now();
  #published: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Says that this worker is alive, restores what Redis may have lost, and starts any resync that is due. */
  async beat(running: number, lifetimeMs: number): Promise<void> {
    const { store, operator, instance, log } = this.#runtime;
    const { build, controllers } = operator;
    const self = {
      id: instance,
      build,
      startedAt: this.#startedAt,
      running,
      controllers: controllers.map(({ name }) => name),
    };
    const [workers, marks, history] = await Promise.all([
      store.presence.workers(self, lifetimeMs),
      store.presence.resyncMarks(),
      store.replicationId(),
    ]);
    await this.#publish(
      workers,
      history,
      controllers.some(({ name }) => !marks.has(name)),
    );
    for (const controller of controllers) {
      const { name } = controller;
      const mark = marks.get(name);
      const mixed = workers.some(
        (worker) => worker.build !== build && worker.controllers.includes(name),
      );
      // A new replication id means that Redis may have been rolled back, timers and all.
      const logic = `${mixed ? MIXED : build} ${history}`;
      const resync = mixed
        ? mark?.logic.endsWith(history) === false
        : needsResync(controller, mark, logic);
      if (resync) await store.queues.resync(name);
      if (resync && mark && mark.logic !== logic)
        log.info(
          { controller: name },
          `Running every key again, since ${mark.logic.endsWith(history) ? "the last worker of another build has gone" : "Redis may have lost writes"}`,
        );
      if (resync || mark?.logic !== logic)
        await store.presence.markResync(name, { logic, at: Date.now() });
      await store.ledger.expire(name);
    }
  }

  async #publish(workers: WorkerInfo[], history: string, emptied: boolean): Promise<void> {
    const { store, operator } = this.#runtime;
    const catalog = await Promise.all(
      operator.controllers.map((controller) => describe(this.#runtime, controller)),
    );
    // Whoever outlives another build publishes again, since that one may have written last.
    const state = JSON.stringify([
      catalog,
      history,
      [...new Set(workers.map((worker) => worker.build))].sort(),
    ]);
    if (!emptied && state === this.#published) return;
    await store.presence.publish(
      catalog,
      workers.flatMap((worker) => worker.controllers),
    );
    for (const { name, concurrency, rateLimit } of operator.controllers) {
      await store.queues.setLimits(name, {
        concurrency,
        rate: rateLimit && { max: rateLimit.max, perMs: toMs(rateLimit.per) },
      });
    }
    this.#published = state;
  }
}
