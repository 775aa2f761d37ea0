import type { Client } from "./client.ts";
import type { KubeObject, StatusUpdate } from "./object.ts";
import type { KindOptions, Resource } from "./resource.ts";
import type { Cause } from "./result.ts";
import type { Cell, RateLimit, SharedState } from "./state.ts";
import type { WebhookRule } from "./webhook.ts";

interface LogMethod {
  (message: string): void;
  (fields: object, message: string): void;
}

/** A structured logger. */
export type Logger = Record<"debug" | "info" | "warn" | "error", LogMethod>;

/** A Kubernetes Event, as `kubectl describe` shows it. */
export interface EventOptions {
  /** Default: `Normal`. */
  type?: "Normal" | "Warning";
  /** One word in PascalCase. */
  reason: string;
  message: string;
}

/** What every reconcile gets. `State` comes from the controller's `state` schema. */
export interface Context<State = unknown> {
  readonly key: string;
  /** For logs and metrics. Bursts collapse, so never let it decide what a run does. */
  readonly cause: Cause;
  /** Fires when the run loses its lock or passes its timeout. Pass it to your own requests. */
  readonly signal: AbortSignal;
  /** Bound to the controller, the key and the run. */
  readonly log: Logger;
  readonly client: Client;
  /** This key's memory between runs. For an object, it goes when the object does. */
  readonly state: Cell<State>;
  /** One cell of a {@link SharedState}. Keep the cell to compare-and-set. */
  shared<T>(this: void, state: SharedState<T>, id?: string): Cell<T>;
  /**
   * Changes whenever Redis may have been rolled back, as by a failover or a restart. Store it with
   * state that is dangerous when old, and compare it after reading that state.
   */
  stateEpoch(this: void): Promise<string>;
  /** Wakes keys of any controller of this operator. Resolves once they are in Redis. */
  enqueue(this: void, controller: string, keys: string | readonly string[]): Promise<void>;
  /** Wakes every key of a controller, behind any real change. */
  resync(this: void, controller: string): Promise<void>;
  /** Records an Event on an object; an identical one at most once a minute. It never throws. */
  event(this: void, object: KubeObject, event: EventOptions): Promise<void>;
  /** Waits for a turn in a limit that all workers share. */
  throttle(this: void, limit: RateLimit): Promise<void>;
  /** A keyed digest, the same in every worker: how to remember a secret value without storing it. */
  digest(this: void, value: string): string;
  /** Sets the kinds that a controller's `dynamicWatch` covers. */
  watchKinds(this: void, controller: string, kinds: readonly KindOptions[]): Promise<void>;
  /** Sets the rules of a webhook that was defined with `rules: "dynamic"`. */
  setWebhookRules(this: void, webhook: string, rules: readonly WebhookRule[]): Promise<void>;
}

/** What the reconcile of an object of type `T` gets. */
export interface ObjectContext<T extends KubeObject = KubeObject, State = unknown>
  extends Context<State> {
  /** Merges fields into this object's status, and writes it if it differs. `undefined` clears a field. */
  status(this: void, status: StatusUpdate<T>): Promise<void>;
  /**
   * Creates or repairs an object that this one owns, and returns it as stored. Its kind must be in
   * `owns`, and its namespace defaults to the owner's. Fields that others added stay, except in the
   * top-level maps named by `exact`, such as a ConfigMap's `data`.
   * @throws OwnershipError if the name is taken by an object that this one does not own.
   */
  own<Child extends KubeObject, Input>(
    this: void,
    kind: Resource<Child, Input>,
    object: NoInfer<Input>,
    options?: { exact?: readonly (keyof NoInfer<Child> & string)[] },
  ): Promise<Child>;
  /**
   * Takes over an object that has no owner, such as one that an earlier controller made. From then
   * on `own` and `prune` treat it as this one's. It is left alone if it has any owner.
   */
  adopt(this: void, kind: Resource, object: KubeObject): Promise<void>;
  /** Deletes the owned objects that this run has not passed to `own`, unless `keep` says so. */
  prune(this: void, keep?: (object: KubeObject) => boolean): Promise<void>;
}
