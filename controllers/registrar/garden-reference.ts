import {
  allow,
  anyChange,
  anyOf,
  ConfigMap,
  type Context,
  type Controller,
  defineKeyedController,
  deletionStarted,
  fieldsChanged,
  type KubeObject,
  messageOf,
  type Resource,
  type Result,
  requeueAfter,
  Secret,
  watch,
} from "../../operator/index.ts";
import { Garden, listGardens, registrar } from "./garden.ts";
import { type ReferencedKind, referencesOf } from "./references.ts";

/** Not Gardener's own name: its Extension controller shares that one, and each would strip the other's. */
export const PROTECTION = "kubeloop.io/reference-protection";
const TEARDOWN = "gardener.cloud/operator";
const KEY = "cluster";
const KINDS: [ReferencedKind, Resource][] = [
  ["Secret", Secret],
  ["ConfigMap", ConfigMap],
];

function has({ metadata }: KubeObject, finalizer: string): boolean {
  return metadata.finalizers?.includes(finalizer) ?? false;
}

/** Gardener's teardown still needs the credentials, so a terminating Garden keeps them until that is over. */
function needsProtection(garden: Garden): boolean {
  const finished = garden.metadata.deletionTimestamp !== undefined && !has(garden, TEARDOWN);
  return !finished && KINDS.some(([kind]) => referencesOf(garden, kind).size > 0);
}

/** What the namespace holds of one kind, and which of those names are wanted. */
interface Stock {
  kind: Resource;
  objects: Map<string, KubeObject>;
  wanted: Map<string, Garden>;
}

async function takeStock(ctx: Context, namespace: string, gardens: Garden[]): Promise<Stock[]> {
  const needy = gardens.filter(needsProtection);
  return Promise.all(
    KINDS.map(async ([name, kind]) => ({
      kind,
      objects: new Map(
        (await ctx.client.listMetadata(kind, { namespace })).map((object) => [
          object.metadata.name,
          object,
        ]),
      ),
      wanted: new Map(
        needy.flatMap((garden) =>
          [...referencesOf(garden, name)].map((reference) => [reference, garden] as const),
        ),
      ),
    })),
  );
}

/** Tries every step, so that one refused write holds back no other, and then reports all failures. */
async function attemptAll(steps: (() => Promise<unknown>)[]): Promise<void> {
  const failures: string[] = [];
  for (const step of steps) await step().catch((error: unknown) => failures.push(messageOf(error)));
  if (failures.length > 0) throw new Error(failures.join("; "));
}

/** Gardens are released last: their finalizer is what guarantees another pass over the objects. */
async function release(ctx: Context, gardens: Garden[], stock: Stock[]): Promise<void> {
  await attemptAll(
    stock.flatMap(({ kind, objects, wanted }) =>
      [...objects]
        .filter(([name]) => !wanted.has(name))
        .map(
          ([, object]) =>
            () =>
              ctx.client.removeFinalizer(kind, object, PROTECTION),
        ),
    ),
  );
  for (const garden of gardens) {
    if (!needsProtection(garden)) await ctx.client.removeFinalizer(Garden, garden, PROTECTION);
  }
}

async function protect(ctx: Context, namespace: string): Promise<Result> {
  const gardens = await listGardens(ctx.client);
  for (const garden of gardens.filter(needsProtection))
    await ctx.client.addFinalizer(Garden, garden, PROTECTION);
  const stock = await takeStock(ctx, namespace, gardens);
  let incomplete = false;
  const protections = stock.flatMap(({ kind, objects, wanted }) =>
    [...wanted].map(([name, garden]) => async () => {
      const object = objects.get(name);
      if (object && (await ctx.client.addFinalizer(kind, object, PROTECTION))) return;
      incomplete = true;
      const message = `${kind.kind} ${namespace}/${name} ${object ? "is being deleted" : "does not exist"}, so it cannot be protected.`;
      await ctx.event(garden, { type: "Warning", reason: "ReferenceMissing", message });
    }),
  );
  await attemptAll([...protections, () => release(ctx, gardens, stock)]);
  return requeueAfter(incomplete ? "30s" : "5m");
}

/** Keeps the Secrets and ConfigMaps that a Garden names from being deleted. It reads only their metadata. */
export function gardenReference(namespace: string): Controller {
  const map = (): string => KEY;
  return defineKeyedController({
    name: "garden-reference",
    keys: [KEY],
    watches: [
      watch(Garden, { when: anyChange, map }),
      ...KINDS.map(([, kind]) =>
        watch(kind, {
          namespace,
          fields: { metadata: { finalizers: true } },
          when: anyOf(fieldsChanged, deletionStarted),
          map,
        }),
      ),
    ],
    rbac: [
      allow(Garden, ["patch"]),
      ...KINDS.map(([, kind]) => allow(kind, ["patch"], { namespace })),
    ],
    gate: registrar.with({
      // For a Garden whose finalizers were removed by force.
      async cleanup(ctx) {
        const gardens = await listGardens(ctx.client);
        await release(ctx, gardens, await takeStock(ctx, namespace, gardens));
      },
    }),
    reconcile: (_key, ctx) => protect(ctx, namespace),
  });
}
