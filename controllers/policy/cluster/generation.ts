import * as z from "zod";
import {
  type Context,
  defineState,
  type KubeObject,
  LAST_APPLIED,
  type Resource,
  TerminalError,
} from "../../../operator/index.ts";
import { evaluate } from "../engine/evaluate.ts";
import { LABEL_PREFIX, MANAGED_BY } from "../engine/generated.ts";
import type { Requester, Result, Rule } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { groupVersionOf, nameOf, subjectOfObject } from "../engine/subject.ts";
import type { ReplayWorld } from "../engine/world.ts";
import {
  equal,
  isMap,
  type Json,
  type JsonMap,
  mapAt,
  own,
  textAt,
  toText,
} from "../values/json.ts";
import { hash } from "../values/text.ts";
import { CLUSTER, keyFor, NAMES, requester } from "./keys.ts";
import { asJson } from "./kinds.ts";
import { triggered } from "./lanes.ts";
import type { Library } from "./library.ts";

/** For a controller, the addresses whose kinds it must watch. An empty name is every name. */
export const FOLLOWED = defineState("policy-followed", z.array(z.string()));

/** The request under which a rule first acted on a trigger. */
export const occasion = z.object({
  operation: z.enum(["CREATE", "UPDATE", "DELETE"]),
  requester: requester.optional(),
});
export type Occasion = z.output<typeof occasion>;

/** What is remembered of a trigger, in a cell named by its key. */
export const TRIGGERS = defineState(
  "policy-triggers",
  z.object({
    uid: z.string(),
    /** By {@link ruleId}. `generation` is the policy's, and `request` the last that was acted on. */
    served: z.record(z.string(), occasion.extend({ generation: z.number(), request: z.string() })),
    /** The keys of the synchronized objects that were made from it. */
    made: z.array(z.string()),
  }),
);

/** Set on an object that goes when its rule does. By then the rule cannot say so. */
export const DELETE_WITH_POLICY = `${LABEL_PREFIX}delete-with-policy`;
/** Of the content that was last written, so that a field which the rule drops is noticed. */
const DIGEST = `${LABEL_PREFIX}digest`;

/** Text as a label's value: itself if it can be one, or else a digest. */
export function labelValue(text: string): string {
  return /^(\w([\w.-]{0,61}\w)?)?$/.test(text) && !/^_|_$/.test(text) ? text : hash("sha1", text);
}

export function ruleId({ policy, name }: Rule): string {
  return `${textAt(policy.document, "metadata", "uid")}/${name}`;
}

export function ruleLabels({ policy, name }: Rule): Record<string, string> {
  return {
    [`${LABEL_PREFIX}policy-name`]: labelValue(policy.name),
    [`${LABEL_PREFIX}policy-namespace`]: policy.namespace ?? "",
    [`${LABEL_PREFIX}rule-name`]: labelValue(name),
  };
}

/** Runs one rule on a trigger. */
export function runOn(
  set: PolicySet,
  rule: Rule,
  world: ReplayWorld,
  { kind, object }: { kind: Resource; object: KubeObject },
  facts: { operation: Occasion["operation"]; requester?: Requester },
): Promise<Result | undefined> {
  const subject = subjectOfObject(asJson(object), world, { ...facts, plural: kind.plural });
  const entries = set
    .index(triggered)
    .candidates(subject)
    .filter((entry) => entry.rule === rule);
  return world.settle(() => evaluate(entries, subject).results[0]);
}

/** Has a controller watch these addresses from now on. True if any is new to it. */
export async function follow(
  ctx: Context,
  controller: string,
  keys: readonly string[],
): Promise<boolean> {
  if (keys.length === 0) return false;
  const cell = ctx.shared(FOLLOWED, controller);
  const known = (await cell.get()) ?? [];
  const all = new Set([...known, ...keys]);
  if (all.size === known.length) return false;
  await cell.set([...all]);
  await ctx.enqueue(NAMES.registry, CLUSTER);
  return true;
}

/** The addresses of the objects that an evaluation read. */
export function sourcesOf(world: ReplayWorld): string[] {
  return world.reads.flatMap(({ query }) =>
    query.type === "objects" ? keyFor({ ...query, name: query.name ?? "" }) : [],
  );
}

/** Whether all that is wanted is there. The API server and other controllers may add more. */
function contains(stored: Json | undefined, wanted: Json): boolean {
  if (Array.isArray(wanted)) {
    const list = Array.isArray(stored) ? stored : [];
    return (
      list.length === wanted.length && wanted.every((item, index) => contains(list[index], item))
    );
  }
  if (!isMap(wanted)) return stored === undefined ? !wanted : equal(stored, wanted);
  return Object.entries(wanted).every(([key, item]) => contains(own(stored, key), item));
}

function labelled(ctx: Context, rule: Rule, trigger: KubeObject, wanted: JsonMap): JsonMap {
  const { status: _status, metadata: _metadata, ...content } = wanted;
  const { uid, name, namespace = "" } = trigger.metadata;
  const facts = { ...groupVersionOf(trigger.apiVersion), kind: trigger.kind, namespace, uid, name };
  // It repeats the source, under the source's name.
  const { [LAST_APPLIED]: _applied, ...annotations } = mapAt(wanted, "metadata", "annotations");
  const labels = {
    ...mapAt(wanted, "metadata", "labels"),
    [MANAGED_BY]: "kyverno",
    ...ruleLabels(rule),
    ...Object.fromEntries(
      Object.entries(facts).map(([key, value]) => [
        `${LABEL_PREFIX}trigger-${key}`,
        labelValue(value),
      ]),
    ),
    [DELETE_WITH_POLICY]: String(rule.lifecycle?.deleteWithPolicy),
    [DIGEST]: labelValue(ctx.digest(JSON.stringify([content, annotations]))),
  };
  return { ...content, metadata: { ...mapAt(wanted, "metadata"), labels, annotations } };
}

/** Creates a generated object and, if its rule synchronizes, puts it right. Returns it as stored. */
export async function writeGenerated(
  library: Library,
  ctx: Context,
  rule: Rule,
  trigger: KubeObject,
  wanted: JsonMap,
): Promise<KubeObject> {
  const kind = await library.discovery.require(
    ctx.client,
    textAt(wanted, "apiVersion"),
    textAt(wanted, "kind"),
  );
  const refusal = library.access.refusalToWrite(rule.policy, kind);
  if (refusal) throw new TerminalError(refusal);
  const body = labelled(ctx, rule, trigger, wanted);
  const metadata = mapAt(body, "metadata");
  if (kind.scope === "Cluster") delete metadata.namespace;
  const stored = await ctx.client.get(kind, {
    namespace: textAt(metadata, "namespace"),
    name: nameOf(body),
  });
  if (!stored) return ctx.client.create(kind, body);
  // With two triggers for one object, the first keeps it, or they would undo each other for ever.
  const claims = [...Object.keys(ruleLabels(rule)), `${LABEL_PREFIX}trigger-uid`];
  const labels = stored.metadata.labels ?? {};
  const taken = claims.some(
    (key) => (labels[key] ?? mapAt(metadata, "labels")[key]) !== mapAt(metadata, "labels")[key],
  );
  const current = asJson(stored);
  const { stringData, ...comparable } = body;
  if (isMap(stringData)) {
    const encoded = Object.entries(stringData).map(([key, text]) => [
      key,
      Buffer.from(toText(text)).toString("base64"),
    ]);
    comparable.data = { ...mapAt(body, "data"), ...Object.fromEntries(encoded) };
  }
  const sameKeys =
    Object.keys(mapAt(current, "data")).length === Object.keys(mapAt(comparable, "data")).length;
  if (!rule.lifecycle?.synchronize || taken || (sameKeys && contains(current, comparable)))
    return stored;
  const merged = (field: string): JsonMap => ({
    ...mapAt(current, "metadata", field),
    ...mapAt(metadata, field),
  });
  const replacement = {
    ...body,
    metadata: {
      ...stored.metadata,
      ...metadata,
      labels: merged("labels"),
      annotations: merged("annotations"),
    },
  };
  return ctx.client.update(kind, replacement as unknown as KubeObject);
}
