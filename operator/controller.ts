import type * as z from "zod";
import type { Context, ObjectContext } from "./context.ts";
import type { Duration } from "./duration.ts";
import type { Gated, GateOptions } from "./gate.ts";
import type { KubeObject } from "./object.ts";
import type { Permission } from "./rbac.ts";
import type { Resource } from "./resource.ts";
import type { Result } from "./result.ts";
import { checkFields, type Watch, type WatchFilter, type WatchRule } from "./watch.ts";

/** Options that every controller has. */
interface CommonOptions<State = unknown> {
  /** Names the queue, the metrics and the field manager: lower-case letters, digits and dashes. */
  name: string;
  /** Other kinds whose changes wake this controller's keys. */
  watches?: readonly Watch[];
  /** How to treat kinds that are chosen at run time, with `ctx.watchKinds`. */
  dynamicWatch?: Pick<WatchRule, "labels" | "when"> & Required<Pick<WatchRule, "map">>;
  /** The schema of `ctx.state`. */
  state?: z.ZodType<State>;
  /** Run only while this holds. */
  gate?: Gated;
  /** Access beyond what `for`, `owns` and `watches` imply. */
  rbac?: readonly Permission[];
  /** The most runs at once across all workers. Default: as many as the workers have room for. */
  concurrency?: number;
  /** The most jobs per period across all workers. A timer or resync and its run count as two. */
  rateLimit?: { max: number; per: Duration };
  /**
   * The wait after a failure doubles from `base` to `max`. Default: 5 ms to 5 min, without end. After
   * `attempts` failures in a row the key waits for a change or a resync, and then gets as many again.
   */
  backoff?: { base?: Duration; max?: Duration; attempts?: number };
  /** After this long a run's signal fires and its writes are refused. Default: 5 min. */
  timeout?: Duration;
  /** How often every key runs though nothing changed. Default: 10 h. */
  resyncEvery?: Duration;
}

/** A controller that has one key for each object of a kind. */
export interface ControllerOptions<T extends KubeObject, State, S> extends CommonOptions<State> {
  for: Resource<T>;
  /** Which objects of that kind to reconcile, and which updates wake them. */
  filter?: WatchFilter<NoInfer<T>, S>;
  /** Kinds that the reconcile passes to `ctx.own`. A change to one wakes its owner. */
  owns?: readonly Resource[];
  /** Default: `kubeloop.io/<name>`. Renaming it strands the objects that carry the old one. */
  finalizer?: string;
  /**
   * Makes the world match the object, which was read just now and has passed its schema. It may run
   * again at any time, but never twice at once for one object. Throw to retry with backoff.
   */
  reconcile(object: NoInfer<T>, ctx: ObjectContext<NoInfer<T>, State>): Result | Promise<Result>;
  /**
   * Cleans up before the object goes. The finalizer is added before the first reconcile, and
   * removed only when this returns nothing. An object that no longer passes its schema is passed
   * as stored.
   */
  finalize?(object: NoInfer<T>, ctx: ObjectContext<NoInfer<T>, State>): Result | Promise<Result>;
  /**
   * Runs when the object is gone or has left the filter. It can be missed if Redis is lost, so
   * cleanup that must happen belongs in `finalize`.
   */
  gone?(key: string, ctx: Context<State>): Result | Promise<Result>;
}

/** A controller whose keys are strings of your choosing: a node, a device, the whole cluster. */
export interface KeyedControllerOptions<State> extends CommonOptions<State> {
  /** Keys that exist whatever the watches see. They run at first start and on every resync. */
  keys?: readonly string[];
  /** Never runs twice at once for one key. Throw to retry with backoff. */
  reconcile(key: string, ctx: Context<State>): Result | Promise<Result>;
}

export type ObjectController = Omit<ControllerOptions<KubeObject, unknown, unknown>, "filter"> & {
  type: "object";
  filter?: WatchRule;
};

type KeyedController = KeyedControllerOptions<unknown> & { type: "keyed" };

/** Registers and deregisters the controllers behind one gate. The runtime makes these. */
export interface GateController extends CommonOptions {
  type: "gate";
  keys: readonly string[];
  options: GateOptions<KubeObject | undefined>;
  members: readonly Controller[];
}

export type Controller = ObjectController | KeyedController | GateController;

/**
 * Defines a controller for one kind.
 *
 * @example
 * const websites = defineController({
 *   name: "website", for: Website, owns: [Deployment],
 *   async reconcile(site, ctx) {
 *     const deployment = await ctx.own(Deployment, deploymentFor(site));
 *     if (!deployment.status?.readyReplicas) return requeueAfter("2s");
 *     await ctx.status({ url: `https://${site.spec.host}` });
 *   },
 * });
 */
export function defineController<
  T extends KubeObject,
  State = never,
  const S = Record<never, never>,
>(options: ControllerOptions<T, State, S>): Controller {
  const controller = { ...options, type: "object" } as unknown as ObjectController;
  checkFields(controller.for, controller.filter?.fields);
  return controller;
}

/** Defines a controller in which many objects wake one unit of work. */
export function defineKeyedController<State = never>(
  options: KeyedControllerOptions<State>,
): Controller {
  return { ...options, type: "keyed" } as KeyedController;
}

/** The finalizer that a controller with `finalize` puts on its objects. */
export function finalizerOf(controller: ObjectController): string {
  return controller.finalizer ?? `kubeloop.io/${controller.name}`;
}
