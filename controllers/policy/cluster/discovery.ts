import type { Reader, Resource } from "../../../operator/index.ts";

const KEEP_MS = 60_000;
const BURST_MS = 1000;
const MAX_VERSIONS = 1000;

/** Remembers which kinds the API server has. A kind that it does not know is asked for afresh. */
export class Discovery {
  readonly #known = new Map<string, { kinds: Resource[]; until: number }>();
  #preferred: { kinds: Promise<Resource[]>; until: number } | undefined;

  /** Every group's preferred version. It takes a request for each group, so a burst shares one. */
  preferred(client: Reader): Promise<Resource[]> {
    if (!this.#preferred || this.#preferred.until < Date.now())
      this.#preferred = { kinds: client.discover(), until: Date.now() + BURST_MS };
    return this.#preferred.kinds;
  }

  /** By kind or by plural. */
  async find(client: Reader, apiVersion: string, name: string): Promise<Resource | undefined> {
    const isIt = ({ kind, plural }: Resource): boolean => kind === name || plural === name;
    const known = this.#known.get(apiVersion);
    const found = known && known.until > Date.now() ? known.kinds.find(isIt) : undefined;
    if (found) return found;
    if (!/^([a-z0-9.-]+\/)?[a-z0-9]+$/.test(apiVersion)) return undefined;
    const kinds = await client.discover(apiVersion);
    if (this.#known.size >= MAX_VERSIONS) this.#known.clear();
    this.#known.set(apiVersion, { kinds, until: Date.now() + KEEP_MS });
    return kinds.find(isIt);
  }

  async require(client: Reader, apiVersion: string, name: string): Promise<Resource> {
    const kind = await this.find(client, apiVersion, name);
    if (!kind) throw new Error(`the cluster has no kind ${name} in ${apiVersion}`);
    return kind;
  }
}
