import {
  currentVersion,
  isNewer,
  listPages,
  type WatchEvent,
  watchBatches,
} from "../../kube/list-watch.ts";
import { isApiError } from "../../operator/errors.ts";
import { keyOf } from "../../operator/object.ts";
import type { Indexed } from "../../queue/seen.ts";
import type { Lease, WatchIndex } from "../../queue/watch-index.ts";
import { Router } from "../routing.ts";
import type { Runtime } from "../runtime.ts";
import { toSeen } from "../seen.ts";
import { pause } from "../timing.ts";
import type { WatchPlan } from "../watches.ts";

/**
 * After this many batches in a row that woke nothing, such as the echoes of status writes, events are
 * left to gather briefly. A batch costs two round trips to Redis, however small it is.
 */
const IDLE_BATCHES = 4;
const GATHER_MS = 20;

/**
 * One watch, for the length of one lease.
 *
 * The rule that loses no change: a batch's jobs are in Redis before its index entries and its
 * checkpoint are. A crash in between repeats the batch. On any error the session is over, and the
 * next one starts from what Redis holds.
 */
export class Session {
  /** When the API server was last heard from. */
  contactAt = 0;
  readonly #runtime: Runtime;
  readonly #plan: WatchPlan;
  readonly #index: WatchIndex;
  readonly #lease: Lease;
  readonly #signal: AbortSignal;
  #checkpoint: string | undefined;

  constructor(runtime: Runtime, plan: WatchPlan, lease: Lease, signal: AbortSignal) {
    this.#runtime = runtime;
    this.#plan = plan;
    this.#index = runtime.store.index(plan.id);
    this.#lease = lease;
    this.#signal = signal;
    this.#checkpoint = lease.checkpoint;
  }

  /** Lists if it must, then follows one watch request to its end. `onOpen` means "caught up or about to be". */
  async follow(seconds: number, onOpen: () => void): Promise<void> {
    const { api } = this.#runtime;
    const { source } = this.#plan;
    try {
      // A watch from a version in the future, as after an etcd restore, would stay silent for good.
      if (this.#checkpoint && isNewer(this.#checkpoint, await currentVersion(api, source)))
        this.#checkpoint = undefined;
      const resourceVersion = this.#checkpoint ?? (await this.#relist());
      let idleBatches = 0;
      for await (const events of watchBatches(api, source, {
        resourceVersion,
        seconds,
        signal: this.#signal,
      })) {
        this.contactAt = Date.now();
        const last = events.at(-1);
        if (!last) onOpen();
        else if (await this.#apply(events, last.object.metadata.resourceVersion)) idleBatches = 0;
        else if (++idleBatches > IDLE_BATCHES) await pause(GATHER_MS, this.#signal);
      }
    } catch (error) {
      if (isApiError(error, 404, 410)) await this.#commit(new Map(), undefined);
      // With its CRD gone, so is every object.
      if (isApiError(error, 404)) await this.#dropAllBut(new Set());
      if (!isApiError(error, 410)) throw error;
    }
  }

  /** The checkpoint is cleared first and set last, so a relist that is cut short starts over. */
  async #relist(): Promise<string> {
    await this.#commit(new Map(), undefined);
    const listed = new Set<string>();
    let version = "";
    for await (const { items, resourceVersion } of listPages(
      this.#runtime.api,
      this.#plan.source,
    )) {
      this.contactAt = Date.now();
      version = resourceVersion;
      for (const item of items) listed.add(keyOf(item.metadata));
      await this.#apply(
        items.map((object) => ({ type: "ADDED", object })),
        undefined,
      );
    }
    await this.#dropAllBut(listed);
    await this.#commit(new Map(), version);
    this.#runtime.observer.watchRestarted?.(this.#plan.id, "relist");
    return version;
  }

  /** Without a checkpoint the events are a page of a relist. True if any of them woke something. */
  async #apply(events: WatchEvent[], checkpoint: string | undefined): Promise<boolean> {
    const changes = events.filter(({ type }) => type !== "BOOKMARK");
    const keys = [...new Set(changes.map(({ object }) => keyOf(object.metadata)))];
    const stored = await this.#index.read(keys);
    const entries = new Map(keys.map((key, position) => [key, stored[position]]));
    const router = new Router(this.#runtime, this.#plan);
    for (const { type, object } of changes) {
      const key = keyOf(object.metadata);
      const before = entries.get(key);
      const seen: Indexed = toSeen(object, this.#plan.fields, this.#runtime.digest);
      if (type === "DELETED") {
        router.change(before ?? seen, undefined);
        entries.set(key, undefined);
        continue;
      }
      // A list cannot show a change that was made and undone, so what looks the same gets a resync.
      if (!router.change(before, seen) && !checkpoint) router.resync(seen);
      entries.set(key, { ...seen, wakes: router.wakes(seen) });
    }
    const jobs = await router.flush();
    await this.#commit(entries, checkpoint);
    return jobs > 0;
  }

  /** Finds the deletions that no watch saw. */
  async #dropAllBut(listed: ReadonlySet<string>): Promise<void> {
    for await (const page of this.#index.keys()) {
      const gone = page.filter((key) => !listed.has(key));
      if (gone.length === 0) continue;
      const router = new Router(this.#runtime, this.#plan);
      for (const before of await this.#index.read(gone)) router.change(before, undefined);
      await router.flush();
      await this.#commit(new Map(gone.map((key) => [key, undefined])), undefined);
    }
  }

  async #commit(
    entries: ReadonlyMap<string, Indexed | undefined>,
    checkpoint: string | undefined,
  ): Promise<void> {
    // After a reconnect, the jobs of this batch may be on a server that is gone.
    this.#signal.throwIfAborted();
    await this.#lease.commit(entries, checkpoint);
    this.#checkpoint = checkpoint;
  }
}
