import {
  anyChange,
  type Context,
  type Controller,
  defineKeyedController,
  type KubeObject,
  type Resource,
  type Result,
  requeueAfter,
} from "../../../operator/index.ts";
import { LABEL_PREFIX } from "../engine/generated.ts";
import type { Rule } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { nameOf } from "../engine/subject.ts";
import { textAt } from "../values/json.ts";
import {
  DELETE_WITH_POLICY,
  FOLLOWED,
  follow,
  type Occasion,
  ruleId,
  ruleLabels,
  runOn,
  sourcesOf,
  TRIGGERS,
  writeGenerated,
} from "./generation.ts";
import { failures, withLimitedRetries } from "./give-up.ts";
import { type Address, addressOf, joinKey, keyFor, keyOfSeen, NAMES, splitKey } from "./keys.ts";
import type { Library } from "./library.ts";

/** The labels that say where a generated object came from. Its key repeats them, to outlive it. */
const ORIGIN = `policy-name policy-namespace rule-name trigger-group trigger-version trigger-kind
  trigger-namespace trigger-uid trigger-name`.split(/\s+/);

export function generatedKey(address: Address, labels: Record<string, string> = {}): string {
  return `${keyFor(address)},${joinKey(...ORIGIN.map((name) => labels[LABEL_PREFIX + name]))}`;
}

type Origin = (name: string) => string;

/** Throws if it cannot tell, since a trigger that is gone has its objects deleted. */
async function triggerOf(
  library: Library,
  { client }: Context,
  origin: Origin,
): Promise<{ kind: Resource; object: KubeObject } | undefined> {
  const apiVersion = [origin("trigger-group"), origin("trigger-version")].filter(Boolean).join("/");
  const kind = await library.discovery.require(client, apiVersion, origin("trigger-kind"));
  const [uid, namespace] = [origin("trigger-uid"), origin("trigger-namespace") || undefined];
  let name = origin("trigger-name");
  // Kyverno's objects have no such label, and a long name is there only as a digest.
  if (/^([0-9a-f]{40})?$/.test(name)) {
    name = "";
    for await (const page of client.metadataPages(kind, { namespace }))
      name ||= page.find(({ metadata }) => metadata.uid === uid)?.metadata.name ?? "";
  }
  const object = name ? await client.get(kind, { namespace, name }) : undefined;
  return object?.metadata.uid === uid ? { kind, object } : undefined;
}

async function synchronize(library: Library, ctx: Context): Promise<Result> {
  const address = addressOf(ctx.key);
  const parts = splitKey(ctx.key).slice(-ORIGIN.length);
  const origin: Origin = (name) => parts[ORIGIN.indexOf(name)] ?? "";
  const { kind, object } = await library.read(ctx.client, address);
  if (!kind) return;
  const labels = object?.metadata.labels ?? {};
  const uidLabel = labels[`${LABEL_PREFIX}trigger-uid`];
  // It has passed to another trigger, and has another key.
  if (uidLabel && uidLabel !== origin("trigger-uid")) return;
  const home = origin("policy-namespace");
  if (home && home !== address.namespace) return;
  const remove = async (): Promise<void> => {
    if (object && uidLabel) await ctx.client.delete(kind, object);
  };

  const isOrigin = (rule: Rule): boolean =>
    rule.type === "generate" &&
    Object.entries(ruleLabels(rule)).every(
      ([key, value]) => origin(key.slice(LABEL_PREFIX.length)) === value,
    );
  const ruleIn = (set: PolicySet): Rule | undefined =>
    set.policies.flatMap(({ rules }) => rules).find(isOrigin);
  const set = await library.forWorker(ctx);
  const rule = ruleIn(set);
  if (!rule) {
    if (labels[DELETE_WITH_POLICY] !== "true") return;
    // Deleting needs the present policies, and one that is only invalid has not gone.
    const documents = await library.documents(ctx.client);
    const invalid = documents.some(
      (one) => one.metadata.name === origin("policy-name") && library.compile(one).error,
    );
    return invalid || ruleIn(library.setOf(documents)) ? undefined : remove();
  }
  if (!rule.lifecycle?.synchronize) return;

  // The kind must stay watched after its rule has gone, for the cleaning up.
  await follow(ctx, NAMES.generated, [keyFor({ ...address, namespace: "", name: "" })]);
  const trigger = await triggerOf(library, ctx, origin);
  if (!trigger) {
    // What a deletion made is meant to outlive its trigger.
    const onDelete = rule.selectors.some(({ operations }) => operations.includes("DELETE"));
    return onDelete ? undefined : remove();
  }
  if (trigger.object.metadata.deletionTimestamp) return;
  const triggerKey = keyFor({ ...trigger.object, ...trigger.object.metadata });
  const served = (await ctx.shared(TRIGGERS, triggerKey).get())?.served[ruleId(rule)];
  if (!served?.requester && rule.needsRequester) return;
  const world = library.world(ctx);
  const operations: Occasion["operation"][] = served ? [served.operation] : ["CREATE", "UPDATE"];
  let result: Awaited<ReturnType<typeof runOn>>;
  for (const operation of operations)
    if (!result || result.status === "skip")
      result = await runOn(set, rule, world, trigger, { operation, requester: served?.requester });
  const again = await follow(ctx, NAMES.source, sourcesOf(world));
  if (result?.status === "error" && !result.generated) throw new Error(result.message);
  const wanted = result?.generated?.find(
    (one) =>
      one.kind === kind.kind &&
      nameOf(one) === address.name &&
      (kind.scope === "Cluster" || textAt(one, "metadata", "namespace") === address.namespace),
  );
  if (!wanted) await remove();
  // It is made again when it has gone.
  else if (!object?.metadata.deletionTimestamp)
    await writeGenerated(library, ctx, rule, trigger.object, wanted);
  // The source may have changed before its watch began.
  if (again) return requeueAfter("1s");
}

/** Keeps each synchronized object as its rule and trigger want it, and deletes it when they do not. */
export function generatedControllers(library: Library): Controller[] {
  const generated = defineKeyedController({
    name: NAMES.generated,
    state: failures,
    resyncEvery: "1h",
    dynamicWatch: {
      labels: `${LABEL_PREFIX}policy-name`,
      when: anyChange,
      map: (seen, kind) =>
        generatedKey({ ...seen, apiVersion: kind.apiVersion, kind: kind.kind }, seen.labels),
    },
    rbac: [...library.access.reads, ...library.access.writes],
    reconcile: (_, ctx) => withLimitedRetries(ctx, () => synchronize(library, ctx)),
  });
  const source = defineKeyedController({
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
  return [generated, source];
}
