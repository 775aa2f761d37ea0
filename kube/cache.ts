import type { Selector } from "../operator/client.ts";
import { ignoreNotFound } from "../operator/errors.ts";
import { type KubeObject, keyOf } from "../operator/object.ts";
import type { Resource } from "../operator/resource.ts";
import type { Api } from "./api.ts";
import { listPages, type Source, watchBatches } from "./list-watch.ts";

/** How long a list is trusted with no watch behind it. */
const LIST_MS = 1000;
/** Short, so that a silent stall is found soon. */
const WATCH_SECONDS = 15;
/** A gap this long in the pulse means that the process was frozen, and has events to catch up on. */
const FROZEN_MS = 3000;
const UNUSED_MS = 10 * 60_000;

class Copy {
  usedAt = 0;
  readonly #api: Api;
  readonly #source: Source;
  readonly #watching: boolean;
  #objects = new Map<string, KubeObject>();
  #snapshot: readonly KubeObject[] | undefined;
  #trustedUntil = 0;
  #loading: Promise<void> | undefined;
  #watch: AbortController | undefined;

  constructor(api: Api, source: Source, watching: boolean) {
    this.#api = api;
    this.#source = source;
    this.#watching = watching;
  }

  async read(now: number): Promise<readonly KubeObject[]> {
    this.usedAt = now;
    if (now >= this.#trustedUntil) {
      this.#loading ??= this.#load().finally(() => {
        this.#loading = undefined;
      });
      await this.#loading;
    }
    this.#snapshot ??= [...this.#objects.values()];
    return this.#snapshot;
  }

  distrust(): void {
    this.#watch?.abort();
    this.#trustedUntil = 0;
  }

  async #load(): Promise<void> {
    this.distrust();
    const before = this.#objects;
    const objects = new Map<string, KubeObject>();
    let version: string | undefined;
    try {
      for await (const page of listPages(this.#api, this.#source)) {
        version = page.resourceVersion;
        for (const item of page.items) {
          const key = keyOf(item.metadata);
          const known = before.get(key);
          const same = known?.metadata.resourceVersion === item.metadata.resourceVersion;
          objects.set(key, known && same ? known : item);
        }
      }
    } catch (error) {
      // A kind that is not served has no objects.
      ignoreNotFound(error);
    }
    const same =
      objects.size === before.size && [...objects].every(([key, item]) => before.get(key) === item);
    if (!same) this.#snapshot = undefined;
    this.#objects = objects;
    this.#trustedUntil = Date.now() + LIST_MS;
    if (this.#watching && version) void this.#follow(version);
  }

  async #follow(from: string): Promise<void> {
    this.#watch = new AbortController();
    const { signal } = this.#watch;
    let resourceVersion = from;
    try {
      for (let openedAt = 0; Date.now() - openedAt > LIST_MS; ) {
        openedAt = Date.now();
        const options = { resourceVersion, seconds: WATCH_SECONDS, signal };
        for await (const events of watchBatches(this.#api, this.#source, options)) {
          signal.throwIfAborted();
          this.#trustedUntil = Infinity;
          for (const { type, object } of events) {
            resourceVersion = object.metadata.resourceVersion;
            if (type === "BOOKMARK") continue;
            if (type === "DELETED") this.#objects.delete(keyOf(object.metadata));
            else this.#objects.set(keyOf(object.metadata), object);
            this.#snapshot = undefined;
          }
        }
        if (!signal.aborted) this.#trustedUntil = Date.now() + LIST_MS;
      }
    } catch {
      // The next read lists afresh, and reports the failure if it lasts.
      if (!signal.aborted) this.#trustedUntil = Math.min(this.#trustedUntil, Date.now() + LIST_MS);
    }
  }
}

/** In-process copies of small sets of objects, for decisions that cannot wait for a list. */
export class ObjectCache {
  readonly #api: Api;
  readonly #copies = new Map<string, Copy>();
  readonly #pulse: NodeJS.Timeout | undefined;
  #pulseAt = Date.now();

  /** Without `watching`, as in a cloud function, nothing runs between reads. */
  constructor(api: Api, watching: boolean) {
    this.#api = api;
    this.#pulse = watching ? setInterval(() => this.#beat(Date.now()), 1000).unref() : undefined;
  }

  read<T extends KubeObject>(kind: Resource<T>, selector: Selector = {}): Promise<readonly T[]> {
    const now = Date.now();
    if (now - this.#pulseAt > FROZEN_MS) this.#beat(now);
    const id = `${kind.apiVersion}/${kind.plural}${JSON.stringify(selector)}`;
    let copy = this.#copies.get(id);
    if (!copy) {
      copy = new Copy(
        this.#api,
        { kind, selector, metadataOnly: false },
        this.#pulse !== undefined,
      );
      this.#copies.set(id, copy);
    }
    return copy.read(now) as Promise<readonly T[]>;
  }

  close(): void {
    clearInterval(this.#pulse);
    for (const copy of this.#copies.values()) copy.distrust();
  }

  #beat(now: number): void {
    const thawed = now - this.#pulseAt > FROZEN_MS;
    this.#pulseAt = now;
    for (const [id, copy] of this.#copies) {
      const unused = now - copy.usedAt > UNUSED_MS;
      if (thawed || unused) copy.distrust();
      if (unused) this.#copies.delete(id);
    }
  }
}
