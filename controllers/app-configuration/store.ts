import type { AppConfigurationClient } from "@azure/app-configuration";
import * as z from "zod";
import { type CallOptions, callOptions, explain, isNotFound } from "./azure.ts";
import { quote, SyncError } from "./errors.ts";
import { NO_LABEL, type Selector, type Sentinel } from "./provider.ts";
import type { Run } from "./state.ts";

const setting = z.object({
  key: z.string(),
  label: z.string().optional(),
  value: z.string().nullable().default(null),
  contentType: z.string().trim().toLowerCase().default(""),
  tags: z.record(z.string(), z.string().nullable()).nullish(),
  etag: z.string(),
});
const page = z.object({ items: z.array(setting), etag: z.string().default("") });

export type Setting = z.output<typeof setting>;

/** Bounds on one visit. They are well above what fits a ConfigMap, since settings may override others. */
const MAX_PAGES = 2000;
const MAX_CHARACTERS = 8 * 1024 * 1024;

/** One visit to one endpoint of a store. Every failure is a `SyncError`. */
export class Store {
  /** The configured endpoint, whichever replica this is. */
  readonly primary: string;
  readonly #client: AppConfigurationClient;
  readonly #name: string;
  readonly #ctx: Run["ctx"];
  #pages = 0;
  #characters = 0;

  constructor(client: AppConfigurationClient, endpoint: string, primary: string, ctx: Run["ctx"]) {
    this.primary = primary;
    this.#client = client;
    this.#name = `The store ${endpoint}`;
    this.#ctx = ctx;
  }

  /** All settings of the selectors in order, and each selector's page ETags. */
  async select(
    selectors: readonly Selector[],
  ): Promise<{ settings: Setting[]; pages: string[][] }> {
    const parts: { settings: Setting[]; etags: string[] }[] = [];
    for (const selector of selectors) {
      parts.push(
        selector.snapshotName
          ? { settings: await this.snapshot(selector.snapshotName), etags: [] }
          : await this.#call(() => this.#collect(this.#list(selector))),
      );
    }
    return {
      settings: parts.flatMap(({ settings }) => settings),
      pages: parts.map(({ etags }) => etags),
    };
  }

  /** A snapshot's settings. One that is missing is a failure: taken as empty, it would wipe the targets. */
  snapshot(name: string): Promise<Setting[]> {
    return this.#call(async () => {
      const snapshot = await this.#client.getSnapshot(name, this.#options()).catch(absent);
      const refuse = (problem: string): SyncError =>
        new SyncError(`The snapshot ${quote(name)} ${problem}. Name another, or create it anew.`);
      if (!snapshot) throw refuse("does not exist or has expired");
      if (snapshot.compositionType !== "key") throw refuse('needs the composition type "key"');
      if (snapshot.status === "provisioning" || snapshot.status === "failed")
        throw refuse(`has the status ${snapshot.status}`);
      const pages = this.#client.listConfigurationSettingsForSnapshot(name, this.#options());
      return (await this.#collect(pages.byPage())).settings;
    });
  }

  /** Whether any page differs from its saved ETag. Snapshots never change, and are not asked. */
  changed(selectors: readonly Selector[], saved: readonly string[][]): Promise<boolean> {
    return this.#call(async () => {
      for (const [index, selector] of selectors.entries()) {
        if (selector.snapshotName) continue;
        const etags = saved[index] ?? [];
        let count = 0;
        for await (const { _response } of this.#list(selector, etags))
          if (_response.status !== 304 || ++count > etags.length) return true;
        if (count !== etags.length) return true;
      }
      return false;
    });
  }

  /** Each sentinel's ETag. One that is missing keeps its saved ETag, so that its going changes nothing. */
  sentinelEtags(
    sentinels: readonly Sentinel[],
    saved: readonly (string | null)[] = [],
  ): Promise<(string | null)[]> {
    return this.#call(async () => {
      const etags: (string | null)[] = [];
      for (const [index, { key, label }] of sentinels.entries()) {
        const etag = saved[index] ?? undefined;
        const id = { key, label: label && label !== NO_LABEL ? label : undefined, etag };
        const found = await this.#client
          .getConfigurationSetting(id, { ...this.#options(), onlyIfChanged: !!etag })
          .catch(absent);
        if (!found) this.#ctx.log.warn(`The sentinel ${quote(key)} is not in the store`);
        etags.push(found?.etag ?? etag ?? null);
      }
      return etags;
    });
  }

  #list(
    { keyFilter, labelFilter, tagFilters }: Selector,
    pageEtags?: string[],
  ): AsyncIterable<{ _response: { status: number } }> {
    const tagsFilter = tagFilters?.length ? tagFilters : undefined;
    return this.#client
      .listConfigurationSettings({
        ...this.#options(),
        keyFilter,
        labelFilter,
        tagsFilter,
        pageEtags,
      })
      .byPage();
  }

  async #collect(pages: AsyncIterable<unknown>): Promise<{ settings: Setting[]; etags: string[] }> {
    const settings: Setting[] = [];
    const etags: string[] = [];
    for await (const received of pages) {
      const { items, etag } = page.parse(received);
      etags.push(etag);
      for (const item of items) {
        settings.push(item);
        this.#characters += item.key.length + (item.value?.length ?? 0);
      }
      if (++this.#pages > MAX_PAGES || this.#characters > MAX_CHARACTERS) {
        throw new SyncError(
          `The selectors match over ${MAX_PAGES} pages or 8 MiB of settings, and a ConfigMap holds 1 MiB. Narrow them.`,
        );
      }
    }
    return { settings, etags };
  }

  #options(): CallOptions {
    return callOptions(this.#ctx.signal);
  }

  async #call<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      this.#ctx.signal.throwIfAborted();
      throw explain(error, this.#name);
    }
  }
}

function absent(error: unknown): undefined {
  if (isNotFound(error)) return undefined;
  throw error;
}
