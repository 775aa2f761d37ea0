import * as z from "zod";
import {
  type Context,
  type Controller,
  defineKeyedController,
  defineState,
  isApiError,
  type Reader,
  type Resource,
} from "../../../operator/index.ts";
import { POLICY_LABEL } from "../engine/generated.ts";
import type { ReplayWorld } from "../engine/world.ts";
import { type Address, addressOf, CLUSTER, keyFor, keyOfSeen, NAMES } from "./keys.ts";
import type { Library } from "./library.ts";

/** For a controller, the addresses whose kinds it must watch. An empty name is every name. */
export const FOLLOWED = defineState("policy-followed", z.array(z.string()));

/** Has a controller watch these addresses from now on. True if any is new to it. */
async function follow(ctx: Context, controller: string, keys: readonly string[]): Promise<boolean> {
  if (keys.length === 0) return false;
  const cell = ctx.shared(FOLLOWED, controller);
  const known = (await cell.get()) ?? [];
  if (new Set([...known, ...keys]).size === known.length) return false;
  await cell.update((latest = []) => [...new Set([...latest, ...keys])]);
  await ctx.enqueue(NAMES.registry, CLUSTER);
  return true;
}

/** Keeps the generated objects of a kind watched, also after their rule has gone. */
export async function followGenerated(
  ctx: Context,
  { apiVersion, kind }: Pick<Address, "apiVersion" | "kind">,
): Promise<void> {
  await follow(ctx, NAMES.generated, [keyFor({ apiVersion, kind, name: "" })]);
}

/** Watches the objects that an evaluation read. True if any was not watched before. */
export function followSources(ctx: Context, world: ReplayWorld): Promise<boolean> {
  const keys = world.reads.flatMap(({ query }) =>
    query.type === "objects" ? keyFor({ ...query, name: query.name ?? "" }) : [],
  );
  return follow(ctx, NAMES.source, keys);
}

/** Runs synchronizing rules again when an object that they read changes. */
export function sourceController(library: Library): Controller {
  return defineKeyedController({
    name: NAMES.source,
    dynamicWatch: { map: keyOfSeen },
    rbac: library.access.reads,
    async reconcile(key, ctx) {
      const changed = addressOf(key);
      const kind = await library.discovery.find(ctx.client, changed.apiVersion, changed.kind);
      const isSource = (source: Address): boolean =>
        [kind?.kind, kind?.plural].includes(source.kind) &&
        (!changed.namespace || (source.namespace ?? changed.namespace) === changed.namespace) &&
        (source.name || changed.name) === changed.name;
      const sources = (await ctx.shared(FOLLOWED, NAMES.source).get()) ?? [];
      if (!sources.map(addressOf).some(isSource)) return;
      await Promise.all([ctx.resync(NAMES.generated), ctx.resync(NAMES.trigger)]);
    },
  });
}

async function holdsGenerated(client: Reader, kind: Resource): Promise<boolean> {
  try {
    for await (const page of client.metadataPages(kind, { labels: POLICY_LABEL }))
      if (page.length > 0) return true;
  } catch (error) {
    // A wildcard in the settings also covers kinds that cannot be listed.
    if (!isApiError(error, 404, 405)) throw error;
  }
  return false;
}

/**
 * Finds the kinds that hold generated objects. After Redis is emptied nothing else tells of those
 * whose policy has gone, or whose policy names its kinds only as it runs.
 */
export function surveyController({ access }: Library): Controller {
  return defineKeyedController({
    name: NAMES.survey,
    keys: [CLUSTER],
    resyncEvery: "1h",
    rbac: access.reads,
    async reconcile(_, ctx) {
      const writable = (await ctx.client.discover()).filter((kind) => access.may("write", kind));
      // One API that is down must not hide the others.
      const errors: unknown[] = [];
      for (const kind of writable) {
        const found = await holdsGenerated(ctx.client, kind).catch(
          (error: unknown) => void errors.push(error),
        );
        if (found) await followGenerated(ctx, kind);
      }
      if (errors.length > 0) throw errors[0];
    },
  });
}
