import type { Logger } from "pino";
import type { ObjectCache } from "../../kube/cache.ts";
import { KubeReader } from "../../kube/reader.ts";
import { within } from "../../kube/timing.ts";
import { controllerNamed } from "../../operator/assemble.ts";
import type { Reader } from "../../operator/client.ts";
import { type Cell, cellOf, type SharedState } from "../../operator/state.ts";
import type { AdmissionContext } from "../../operator/webhook.ts";
import { listOf } from "../routing.ts";
import type { Runtime } from "../runtime.ts";

/** The most that one review waits for Redis, over all its calls. */
const REDIS_BUDGET_MS = 100;

/** The `ctx` of one review. Its members are getters, so that a webhook pays only for what it uses. */
export class ReviewContext implements AdmissionContext {
  readonly log: Logger;
  readonly #runtime: Runtime;
  readonly #cache: ObjectCache;
  readonly #dryRun: boolean;
  #budgetMs = REDIS_BUDGET_MS;

  constructor(runtime: Runtime, cache: ObjectCache, log: Logger, dryRun: boolean) {
    this.log = log;
    this.#runtime = runtime;
    this.#cache = cache;
    this.#dryRun = dryRun;
  }

  get client(): Reader {
    return new KubeReader(this.#runtime.api);
  }

  get cached(): AdmissionContext["cached"] {
    return (kind, selector) => this.#cache.read(kind, selector);
  }

  get shared(): AdmissionContext["shared"] {
    return <T>(state: SharedState<T>, id?: string): Cell<T> => {
      const cell = this.#runtime.store.shared(state, id);
      return cellOf({
        get: () => this.#budgeted(() => cell.get()),
        set: async (value) => (this.#dryRun ? undefined : this.#budgeted(() => cell.set(value))),
      });
    };
  }

  get enqueue(): AdmissionContext["enqueue"] {
    return (controller, keys) => {
      const { operator, store } = this.#runtime;
      const { name } = controllerNamed(operator, controller);
      return this.hint(() => store.queues.wake(name, listOf(keys), "admission"));
    };
  }

  /** Enqueues something that the bridge would find anyway, so losing it is no error. */
  async hint(enqueue: () => Promise<void>): Promise<void> {
    if (!this.#dryRun)
      await this.#budgeted(enqueue).catch(() => this.#runtime.observer.hintDropped?.());
  }

  async #budgeted<T>(call: () => Promise<T>): Promise<T> {
    const tooSlow = `Redis did not answer within ${REDIS_BUDGET_MS} ms`;
    if (this.#budgetMs <= 0) throw new Error(tooSlow);
    const startedAt = Date.now();
    try {
      return await within(this.#budgetMs, call(), tooSlow);
    } finally {
      this.#budgetMs -= Date.now() - startedAt;
    }
  }
}
