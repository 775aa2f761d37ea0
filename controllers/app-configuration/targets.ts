import {
  ConfigMap,
  isOwnedBy,
  type KubeObject,
  LAST_APPLIED,
  OwnershipError,
  type Resource,
  Secret,
  timestamp,
} from "../../operator/index.ts";
import { quote, SyncError } from "./errors.ts";
import { sorted } from "./json.ts";
import { DATA_KEY_RULE, isDataKey } from "./names.ts";
import type { Run, Synced } from "./state.ts";

type Written = Synced["targets"][number];

/** A ConfigMap or Secret as it should be. A Secret's `data` is in base64. */
export interface Target extends Pick<Written, "kind" | "name"> {
  type?: string;
  data: Record<string, string>;
}

interface Stored extends KubeObject {
  type?: string;
  immutable?: boolean;
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

const KINDS: Record<Target["kind"], Resource<Stored>> = { ConfigMap, Secret };
const WRITTEN_AT = "azconfig.io/LastReconcileTime";
const MAX_BYTES = 1024 * 1024;
/** etcd's default limit, less room for metadata. Server-side apply stores each key a second time. */
const MAX_STORED_BYTES = 1.5 * MAX_BYTES - 32 * 1024;
const BYTES_AROUND_KEY = 16;

/** Refuses what the API server would, but before any target is written, and naming the key. */
function check({ kind, name, data }: Target): void {
  const field = kind === "Secret" ? "secret.target.secretData" : "target.configMapData";
  let bytes = 0;
  let overhead = 0;
  for (const [key, value] of Object.entries(data)) {
    if (!isDataKey(key)) {
      throw new SyncError(
        `The key ${quote(key)} cannot go in ${kind} ${name}, which allows ${DATA_KEY_RULE}. Set spec.${field}.type to json, yaml or properties, or rename the key.`,
      );
    }
    bytes += key.length + Buffer.byteLength(value, kind === "Secret" ? "base64" : "utf8");
    overhead += key.length + BYTES_AROUND_KEY;
  }
  if (bytes > MAX_BYTES) {
    throw new SyncError(
      `${kind} ${name} would hold ${bytes} bytes, and the limit is ${MAX_BYTES} (1 MiB). Narrow the selectors, or split them among several providers.`,
    );
  }
  if (bytes + overhead > MAX_STORED_BYTES) {
    throw new SyncError(
      `${kind} ${name} would have too many keys for the API server to store. Set spec.${field}.type to json, yaml or properties, or narrow the selectors.`,
    );
  }
}

/** The ConfigMap and Secrets of one provider, each read at most once a run. */
export class Targets {
  readonly #run: Run;
  readonly #saved: readonly Written[];
  readonly #live = new Map<string, Stored | undefined>();

  constructor(run: Run) {
    this.#run = run;
    this.#saved = run.state.synced?.targets ?? [];
  }

  /** @throws OwnershipError if the name is taken by an object that the provider does not own. */
  async live(kind: Target["kind"], name: string): Promise<Stored | undefined> {
    const live = await this.#read(kind, name);
    if (!live || isOwnedBy(live, this.#run.provider)) return live;
    throw new OwnershipError(live, this.#run.provider);
  }

  /** True when every target still holds what was last written to it. */
  async intact(): Promise<boolean> {
    for (const { kind, name, version, content } of this.#saved) {
      const live = await this.#read(kind, name);
      if (!live || !isOwnedBy(live, this.#run.provider)) return false;
      if (live.metadata.resourceVersion !== version && this.#digest(live) !== content) return false;
    }
    return true;
  }

  /** Checks every target, and only then writes those that differ. */
  async write(targets: readonly Target[]): Promise<Written[]> {
    for (const target of targets) {
      check(target);
      await this.live(target.kind, target.name);
    }
    const written: Written[] = [];
    for (const target of targets) written.push(await this.#write(target));
    return written;
  }

  /** Deletes what the provider owns beyond `wanted`. */
  prune(wanted: readonly Written[]): Promise<void> {
    return this.#run.ctx.prune((object) =>
      wanted.some(({ kind, name }) => kind === object.kind && name === object.metadata.name),
    );
  }

  async #write(target: Target): Promise<Written> {
    const { ctx, provider, startedAt } = this.#run;
    const { kind, name, ...body } = target;
    const { labels, annotations: { [LAST_APPLIED]: _own, ...annotations } = {} } =
      provider.metadata;
    const metadata = ctx.digest(JSON.stringify([labels, annotations]));
    const live = await this.#read(kind, name);
    const saved = this.#saved.find((entry) => entry.kind === kind && entry.name === name);
    const same = live && this.#digest(live) === this.#digest(body);
    if (same && saved?.version === live.metadata.resourceVersion && saved.metadata === metadata)
      return saved;

    // The API server would refuse the update, for good.
    if (live && !same && (live.immutable || live.type !== body.type))
      await ctx.client.delete(KINDS[kind], live);
    annotations[WRITTEN_AT] =
      (same && live.metadata.annotations?.[WRITTEN_AT]) || timestamp(startedAt);
    const stored = await ctx.own(
      KINDS[kind],
      { metadata: { name, labels, annotations }, ...body },
      { exact: ["data", "binaryData"] },
    );
    const version = stored.metadata.resourceVersion;
    return { kind, name, version, content: this.#digest(stored), metadata };
  }

  async #read(kind: Target["kind"], name: string): Promise<Stored | undefined> {
    const { ctx, provider } = this.#run;
    const { namespace } = provider.metadata;
    const id = `${kind}/${name}`;
    if (!this.#live.has(id))
      this.#live.set(id, await ctx.client.get(KINDS[kind], { namespace, name }));
    return this.#live.get(id);
  }

  #digest({ type, data = {}, binaryData = {} }: Omit<Stored, keyof KubeObject>): string {
    const maps = [data, binaryData].map((map) => sorted(Object.entries(map)));
    return this.#run.ctx.digest(JSON.stringify([type, maps]));
  }
}
