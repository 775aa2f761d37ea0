import type { Indexed } from "../../queue/seen.ts";
import type { Lease, WatchIndex } from "../../queue/watch-index.ts";

/** An `undefined` entry is an object that does not exist. */
export type Entries = Map<string, Indexed | undefined>;

/** How many entries are remembered. An object that has just changed is the likeliest to change again. */
const RECENT = 1024;
/** How long, and for how many entries, a commit that nothing waits for is put off. */
const LATER_MS = 50;
const LATER_ENTRIES = 500;

/**
 * The lease holder's view of a watch's index. It is the only writer, so what it remembers is true
 * for as long as its commits succeed.
 */
export class IndexWriter {
  /** The version that the entries have reached. */
  checkpoint: string | undefined;
  readonly #index: WatchIndex;
  readonly #lease: Lease;
  readonly #session: AbortController;
  readonly #recent: Entries = new Map();
  #unsent: Entries = new Map();
  #timer: NodeJS.Timeout | undefined;

  /** A commit that fails with nobody waiting for it aborts `session`. */
  constructor(index: WatchIndex, lease: Lease, session: AbortController) {
    this.#index = index;
    this.#lease = lease;
    this.#session = session;
    this.checkpoint = lease.checkpoint;
  }

  async read(keys: readonly string[]): Promise<Entries> {
    const unknown = [...new Set(keys)].filter((key) => !this.#recent.has(key));
    const stored = await this.#index.read(unknown);
    const entries: Entries = new Map(keys.map((key) => [key, this.#recent.get(key)]));
    for (const [position, key] of unknown.entries()) entries.set(key, stored[position]);
    return entries;
  }

  /** Stores entries, whose jobs must be in Redis already, together with all that were put off. */
  async commit(entries: Entries, checkpoint: string | undefined): Promise<void> {
    this.#remember(entries, checkpoint);
    clearTimeout(this.#timer);
    const unsent = this.#unsent;
    [this.#unsent, this.#timer] = [new Map(), undefined];
    // After a reconnect, the jobs of these entries may be on a server that is gone.
    this.#session.signal.throwIfAborted();
    await this.#lease.commit(unsent, checkpoint);
  }

  /** For events that woke nothing. If a crash loses them they are seen again, and again wake nothing. */
  async commitLater(entries: Entries, checkpoint: string): Promise<void> {
    if (this.#unsent.size + entries.size > LATER_ENTRIES) return this.commit(entries, checkpoint);
    this.#remember(entries, checkpoint);
    this.#timer ??= setTimeout(() => {
      this.flush().catch((error: unknown) => this.#session.abort(error));
    }, LATER_MS);
  }

  async flush(): Promise<void> {
    if (this.#timer) await this.commit(new Map(), this.checkpoint);
  }

  #remember(entries: Entries, checkpoint: string | undefined): void {
    this.checkpoint = checkpoint;
    for (const [key, entry] of entries) {
      this.#unsent.set(key, entry);
      this.#recent.delete(key);
      this.#recent.set(key, entry);
    }
    // The oldest go first, so one that is still unsent never does.
    for (const key of this.#recent.keys()) {
      if (this.#recent.size <= RECENT) break;
      this.#recent.delete(key);
    }
  }
}
