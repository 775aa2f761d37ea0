import {
  currentVersion,
  isNewer,
  listPages,
  type WatchEvent,
  watchBatches,
} from "../../kube/list-watch.ts";
import { pause } from "../../kube/timing.ts";
import { isApiError } from "../../operator/errors.ts";
import { keyOf } from "../../operator/object.ts";
import type { Indexed } from "../../queue/seen.ts";
import type { Lease, WatchIndex } from "../../queue/watch-index.ts";
import { Router } from "../routing.ts";
import type { Runtime } from "../runtime.ts";
import { toSeen } from "../seen.ts";
import type { WatchPlan } from "../watches.ts";
import { IndexWriter } from "./index-writer.ts";

/**
 * After this many batches in a row that woke nothing, such as the echoes of status writes, events are
 * left to gather briefly. Small batches cost far more for each event.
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
  readonly #writer: IndexWriter;
  readonly #signal: AbortSignal;

  constructor(runtime: Runtime, plan: WatchPlan, lease: Lease, ending: AbortController) {
    this.#runtime = runtime;
    this.#plan = plan;
    this.#index = runtime.store.index(plan.id);
    this.#writer = new IndexWriter(this.#index, lease, ending);
    this.#signal = ending.signal;
  }

  /** Lists if it must, then follows one watch request to its end. `onOpen` means "caught up or about to be". */
  async follow(seconds: number, onOpen: () => void): Promise<void> {
    const { api } = this.#runtime;
    const { source } = this.#plan;
    try {
      // A watch from a version in the future, as after an etcd restore, would stay silent for good.
      const { checkpoint } = this.#writer;
      const usable = checkpoint && !isNewer(checkpoint, await currentVersion(api, source));
      const resourceVersion = usable ? checkpoint : await this.#relist();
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
      await this.#writer.flush();
    } catch (error) {
      if (isApiError(error, 404, 410)) await this.#writer.commit(new Map(), undefined);
      // With its CRD gone, so is every object.
      if (isApiError(error, 404)) await this.#dropAllBut(new Set());
      if (!isApiError(error, 410)) throw error;
    }
  }

  /** The checkpoint is cleared first and set last, so a relist that is cut short starts over. */
  async #relist(): Promise<string> {
    await this.#writer.commit(new Map(), undefined);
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
    await this.#writer.commit(new Map(), version);
    if (listed.size > 0)
      this.#runtime.log.info({ watch: this.#plan.id }, `Listed afresh; objects: ${listed.size}`);
    this.#runtime.observer.watchRestarted?.(this.#plan.id, "relist");
    return version;
  }

  /** Without a checkpoint the events are a page of a relist. True if any of them woke something. */
  async #apply(events: WatchEvent[], checkpoint: string | undefined): Promise<boolean> {
    const changes = events.filter(({ type }) => type !== "BOOKMARK");
    const entries = await this.#writer.read(changes.map(({ object }) => keyOf(object.metadata)));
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
    if (jobs === 0 && checkpoint) await this.#writer.commitLater(entries, checkpoint);
    else await this.#writer.commit(entries, checkpoint);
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
      await this.#writer.commit(new Map(gone.map((key) => [key, undefined])), undefined);
    }
  }
}
