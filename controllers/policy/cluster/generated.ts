import {
  anyChange,
  apiVersionOf,
  type Context,
  type Controller,
  defineKeyedController,
  type KubeObject,
  type Result,
  requeueAfter,
} from "../../../operator/index.ts";
import { LABEL_PREFIX, POLICY_LABEL } from "../engine/generated.ts";
import type { Rule } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { nameOf } from "../engine/subject.ts";
import { type JsonMap, textAt } from "../values/json.ts";
import { followGenerated, followSources } from "./following.ts";
import {
  DELETE_WITH_POLICY,
  labelValue,
  occasionOn,
  ruleLabels,
  writeGenerated,
} from "./generation.ts";
import { type Address, addressOf, joinKey, keyFor, NAMES, splitKey } from "./keys.ts";
import type { Library } from "./library.ts";
import {
  DEPENDENTS,
  LIMITED_RETRIES,
  type Occasion,
  ruleId,
  runOn,
  TRIGGERS,
  type Trigger,
  worthKeeping,
} from "./occasions.ts";

/** The labels that say where a generated object came from. Its key repeats them, to outlive it. */
const ORIGIN = `policy-name policy-namespace rule-name trigger-group trigger-version trigger-kind
  trigger-namespace trigger-uid trigger-name`.split(/\s+/);

function generatedKey(address: Address, labels: Record<string, string> = {}): string {
  return `${keyFor(address)},${joinKey(...ORIGIN.map((name) => labels[LABEL_PREFIX + name]))}`;
}

type Origin = (name: string) => string;

/** Throws if it cannot tell, since a trigger that is gone has its objects deleted. */
async function triggerOf(
  library: Library,
  { client }: Context,
  origin: Origin,
): Promise<Trigger | undefined> {
  const apiVersion = apiVersionOf({
    group: origin("trigger-group"),
    version: origin("trigger-version"),
  });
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

function ruleOf(set: PolicySet, origin: Origin): Rule | undefined {
  const isOrigin = (rule: Rule): boolean =>
    rule.type === "generate" &&
    Object.entries(ruleLabels(rule)).every(
      ([key, value]) => origin(key.slice(LABEL_PREFIX.length)) === value,
    );
  return set.policies.flatMap(({ rules }) => rules).find(isOrigin);
}

/** Deleting needs the present policies, and one that is only invalid has not gone. */
async function ruleHasGone(
  library: Library,
  { client }: Context,
  origin: Origin,
): Promise<boolean> {
  const documents = await library.documents(client);
  const invalid = documents.some(
    (one) => labelValue(one.metadata.name) === origin("policy-name") && library.compile(one).error,
  );
  return !invalid && !ruleOf(library.setOf(documents), origin);
}

/** The object that a key names, whether it exists or not. */
interface Downstream {
  object: KubeObject | undefined;
  is(this: void, wanted: JsonMap): boolean;
  remove(this: void): Promise<void>;
}

/** Makes the object what its rule now wants for a living trigger. */
async function keepInStep(
  library: Library,
  ctx: Context,
  { set, rule, trigger }: { set: PolicySet; rule: Rule; trigger: Trigger },
  { object, is, remove }: Downstream,
): Promise<Result> {
  const { uid } = trigger.object.metadata;
  const triggerKey = keyFor({ ...trigger.object, ...trigger.object.metadata });
  const dependents = ctx.shared(DEPENDENTS, triggerKey);
  const entry = (await dependents.get())?.[ctx.key];
  const remembered = await ctx.shared(TRIGGERS, triggerKey).get();
  const served = remembered?.uid === uid ? remembered.served[ruleId(rule)] : undefined;
  const known = served ?? entry?.occasion ?? occasionOn(ctx, rule, uid, object);
  /** True if that was news, so the trigger may have changed without waking this key. */
  const enter = async (): Promise<boolean> => {
    if (entry?.rule === ruleId(rule) && (entry.occasion || !known)) return false;
    const occasion = known && worthKeeping(rule, known);
    await dependents.update((all) => ({
      ...all,
      [ctx.key]: { rule: ruleId(rule), uid, occasion },
    }));
    return true;
  };
  const settled = (again: boolean): Result => (again ? requeueAfter("1s") : undefined);
  // It cannot be computed, but it must still go when its trigger does.
  if (trigger.object.metadata.deletionTimestamp || (rule.needsRequester && !known?.requester))
    return settled(await enter());

  const world = library.world(ctx);
  let occasion: Occasion = known ?? { operation: "CREATE" };
  let result = await runOn(set, rule, world, trigger, occasion);
  if (!known && (!result || result.status === "skip")) {
    occasion = { operation: "UPDATE" };
    result = await runOn(set, rule, world, trigger, occasion);
  }
  // A source may have changed before its watch began.
  const newSource = await followSources(ctx, world);
  if (result?.status === "error" && !result.generated) {
    await enter();
    throw new Error(result.message);
  }
  const wanted = result?.generated?.find(is);
  if (!wanted) {
    await remove();
    if (entry)
      await dependents.update(({ [ctx.key]: _own, ...others } = {}) =>
        Object.keys(others).length > 0 ? others : undefined,
      );
    return settled(newSource);
  }
  const provenance = { rule, trigger: trigger.object, occasion, random: world.drewRandom };
  // One that is going is made again when it has gone.
  if (!object?.metadata.deletionTimestamp) await writeGenerated(library, ctx, provenance, wanted);
  return settled((await enter()) || newSource);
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

  const set = await library.forWorker(ctx);
  const rule = ruleOf(set, origin);
  if (!rule) {
    if (labels[DELETE_WITH_POLICY] === "true" && (await ruleHasGone(library, ctx, origin)))
      await remove();
    return;
  }
  if (!rule.lifecycle?.synchronize) return;

  await followGenerated(ctx, address);
  const trigger = await triggerOf(library, ctx, origin);
  if (!trigger) {
    // What a deletion made is meant to outlive its trigger.
    const made = occasionOn(ctx, rule, origin("trigger-uid"), object);
    const operations = made ? [made.operation] : rule.selectors.flatMap((one) => one.operations);
    return operations.includes("DELETE") ? undefined : remove();
  }
  const is = (one: JsonMap): boolean =>
    one.kind === kind.kind &&
    nameOf(one) === address.name &&
    (kind.scope === "Cluster" || textAt(one, "metadata", "namespace") === address.namespace);
  return keepInStep(library, ctx, { set, rule, trigger }, { object, is, remove });
}

/** Keeps each synchronized object as its rule and trigger want it, and deletes it when they do not. */
export function generatedController(library: Library): Controller {
  return defineKeyedController({
    name: NAMES.generated,
    backoff: LIMITED_RETRIES,
    resyncEvery: "1h",
    dynamicWatch: {
      labels: POLICY_LABEL,
      when: anyChange,
      map: (seen, kind) =>
        generatedKey({ ...seen, apiVersion: kind.apiVersion, kind: kind.kind }, seen.labels),
    },
    rbac: [...library.access.reads, ...library.access.writes],
    reconcile: (_, ctx) => synchronize(library, ctx),
  });
}
