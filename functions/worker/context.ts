import type { Logger } from "pino";
import * as z from "zod";
import { KubeClient } from "../../kube/client.ts";
import { recordEvent } from "../../kube/events.ts";
import { pause } from "../../kube/timing.ts";
import { controllerNamed } from "../../operator/assemble.ts";
import type { Context, EventOptions } from "../../operator/context.ts";
import type { Controller } from "../../operator/controller.ts";
import { messageOf, SetupError } from "../../operator/errors.ts";
import type { KubeObject } from "../../operator/object.ts";
import { existingResource, type KindOptions } from "../../operator/resource.ts";
import type { Cause } from "../../operator/result.ts";
import type { Cell, RateLimit, SharedState } from "../../operator/state.ts";
import type { WebhookRule } from "../../operator/webhook.ts";
import type { CellOptions } from "../../queue/cells.ts";
import { storedKind } from "../../queue/gates.ts";
import type { Claim } from "../../queue/ledger.ts";
import type { Lock } from "../../queue/lock.ts";
import { setRules } from "../admission/registration.ts";
import { listOf } from "../routing.ts";
import type { Runtime } from "../runtime.ts";

/** One attempt at one key. */
export interface Run {
  runtime: Runtime;
  controller: Controller;
  claim: Claim;
  cause: Cause;
  lock: Lock;
}

const NO_STATE = z.never("Give the controller a `state` schema to use ctx.state");
const EVENT_PAUSE_MS = 60_000;

/** The `ctx` of a run. Its methods are bound, so authors may destructure it. */
export class RunContext implements Context {
  readonly key: string;
  readonly cause: Cause;
  readonly client: KubeClient;
  readonly digest: (value: string) => string;
  /** The object that `state` belongs to. */
  protected stateOwner: string | undefined;
  protected readonly run: Run;
  #log: Logger | undefined;
  #state: Cell<unknown> | undefined;

  constructor(run: Run) {
    this.run = run;
    this.key = run.claim.key;
    this.cause = run.cause;
    this.client = new KubeClient(run.runtime.api, run.controller.name, run.lock);
    this.digest = run.runtime.digest;
  }

  get signal(): AbortSignal {
    return this.run.lock.signal;
  }

  get log(): Logger {
    const { runtime, controller, lock } = this.run;
    this.#log ??= runtime.log.child({ controller: controller.name, key: this.key, run: lock.id });
    return this.#log;
  }

  /** Makes a cell's writes depend on this run still holding its key. */
  get fence(): CellOptions {
    return { claim: this.run.claim, guard: this.run.lock.check };
  }

  get state(): Cell<unknown> {
    const { runtime, controller } = this.run;
    this.#state ??= runtime.store.state(controller.name, this.key, controller.state ?? NO_STATE, {
      ...this.fence,
      owner: this.stateOwner,
    });
    return this.#state;
  }

  readonly shared = <T>(state: SharedState<T>, id?: string): Cell<T> =>
    this.run.runtime.store.shared(state, id, this.fence);

  readonly stateEpoch = (): Promise<string> => this.run.runtime.store.replicationId();

  readonly enqueue = async (
    controller: string,
    keys: string | readonly string[],
  ): Promise<void> => {
    const { operator, store } = this.run.runtime;
    await store.queues.wake(controllerNamed(operator, controller).name, listOf(keys), "controller");
  };

  readonly resync = async (controller: string): Promise<void> => {
    const { operator, store } = this.run.runtime;
    await store.queues.resync(controllerNamed(operator, controller).name);
  };

  readonly event = async (object: KubeObject, event: EventOptions): Promise<void> => {
    const id = this.digest(
      JSON.stringify([object.metadata.uid, event.type, event.reason, event.message]),
    ).slice(0, 16);
    try {
      if (!(await this.run.runtime.store.mark("event", id, EVENT_PAUSE_MS))) return;
      await recordEvent(this.client, this.run.controller.name, object, event, id);
    } catch (error) {
      this.log.warn(`The Event ${event.reason} was not recorded: ${messageOf(error)}`);
    }
  };

  readonly throttle = async (limit: RateLimit): Promise<void> => {
    const waitMs = await this.run.runtime.store.bookTurn(limit);
    if (waitMs > 0) await pause(waitMs, this.signal);
    this.run.lock.check();
  };

  readonly watchKinds = async (
    controller: string,
    kinds: readonly KindOptions[],
  ): Promise<void> => {
    const { operator, store } = this.run.runtime;
    if (!controllerNamed(operator, controller).dynamicWatch) {
      throw new SetupError(
        `Give the controller "${controller}" a \`dynamicWatch\` to use ctx.watchKinds.`,
      );
    }
    await store
      .dynamicKinds(controller, this.fence)
      .set(kinds.map((kind) => storedKind.parse(existingResource(kind))));
  };

  readonly setWebhookRules = (webhook: string, rules: readonly WebhookRule[]): Promise<void> =>
    setRules(this.client, this.run.runtime.operator, webhook, rules);
}
