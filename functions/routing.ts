import { messageOf } from "../operator/errors.ts";
import { keyOf } from "../operator/object.ts";
import type { Cause } from "../operator/result.ts";
import type { Keys, Seen } from "../operator/watch.ts";
import { type Job, TRIAGE_QUEUE } from "../queue/jobs.ts";
import type { Shared } from "./runtime.ts";
import type { Route, WatchPlan } from "./watches.ts";

/** What a mapper or a caller gave, as a list. */
export function listOf(keys: Keys): readonly string[] {
  return (typeof keys === "string" ? [keys] : (keys ?? [])).filter(Boolean);
}

/**
 * Turns changes of one watch into jobs. The bridge, hints and resyncs all come through here, so they
 * cannot disagree about what wakes what.
 */
export class Router {
  readonly #shared: Shared;
  readonly #plan: WatchPlan;
  readonly #via: "watch" | "admission";
  /** Keyed so that a burst on one key becomes one job. */
  readonly #jobs = new Map<string, Job>();
  readonly #triage: Job[] = [];

  constructor(shared: Shared, plan: WatchPlan, via: "watch" | "admission" = "watch") {
    this.#shared = shared;
    this.#plan = plan;
    this.#via = via;
  }

  /** Routes a creation (no `before`), a deletion (no `after`) or an update. True if any route took it. */
  change(before: Seen | undefined, after: Seen | undefined): boolean {
    const update = before && after && before.uid === after.uid;
    if (update && before.resourceVersion === after.resourceVersion) return false;
    let taken = false;
    for (const [position, route] of this.#plan.routes.entries()) {
      if (update && !this.#guarded(after, true, () => route.when(before, after))) continue;
      taken = true;
      // A replacement is also a deletion, and a deletion is never our own echo.
      const echo = route.role === "owned" && (update || !before) ? after : undefined;
      for (const key of new Set(
        [before, after].flatMap((seen) => (seen ? this.#keys(route, position, seen, false) : [])),
      )) {
        if (echo) {
          this.#triage.push({
            type: "owned",
            controller: this.#plan.controller.name,
            key,
            uid: echo.uid,
            version: echo.resourceVersion,
          });
        } else {
          this.#jobs.set(`run:${key}`, { type: "run", key, cause: this.#causeOf(route) });
        }
      }
    }
    return taken;
  }

  /** Wakes an object's keys at low priority, whatever the predicates say. */
  resync(seen: Seen): void {
    for (const [position, route] of this.#plan.routes.entries()) {
      for (const key of this.#keys(route, position, seen, true))
        this.#jobs.set(`resync:${key}`, { type: "resync", key });
    }
  }

  /** The keys other than its own that an object leads to. */
  wakes(seen: Seen): string[] {
    const { routes, source } = this.#plan;
    const others = routes.filter((route) => route.role !== "primary");
    return others.flatMap((route) =>
      this.#guarded(seen, [], () => listOf(route.map?.(seen, source.kind))),
    );
  }

  /** Puts all that has been routed into Redis, and returns how many jobs that was. */
  async flush(): Promise<number> {
    const { queues } = this.#shared.store;
    await Promise.all([
      queues.add(this.#plan.controller.name, [...this.#jobs.values()]),
      queues.add(TRIAGE_QUEUE, this.#triage),
    ]);
    return this.#jobs.size + this.#triage.length;
  }

  #causeOf(route: Route): Cause {
    return route.role === "primary" || this.#via === "admission" ? this.#via : route.role;
  }

  #keys(route: Route, position: number, seen: Seen, resync: boolean): readonly string[] {
    if (route.lookup) {
      const job: Job = {
        type: "lookup",
        watch: this.#plan.id,
        route: position,
        object: seen,
        resync,
      };
      this.#jobs.set(`lookup:${position}:${seen.uid}:${seen.resourceVersion}`, job);
      return [];
    }
    const keys = this.#guarded(seen, undefined, () =>
      listOf(route.map?.(seen, this.#plan.source.kind)),
    );
    // A mapper that failed might have meant any key.
    if (!keys && !resync) this.#jobs.set("sweep", { type: "sweep" });
    return keys ?? [];
  }

  /** One object that trips a predicate or mapper must not stop the watch for all the others. */
  #guarded<T, Fallback>(seen: Seen, fallback: Fallback, call: () => T): T | Fallback {
    try {
      return call();
    } catch (error) {
      const what = `${this.#plan.source.kind.kind} ${keyOf(seen)}`;
      this.#shared.log.error(
        { watch: this.#plan.id },
        `A predicate or mapper threw on ${what}: ${messageOf(error)}`,
      );
      return fallback;
    }
  }
}
