import {
  type Context,
  groupVersionOf,
  type KubeObject,
  LAST_APPLIED,
  parseJson,
  TerminalError,
} from "../../../operator/index.ts";
import { LABEL_PREFIX, MANAGED_BY, POLICY_LABEL } from "../engine/generated.ts";
import type { Rule } from "../engine/model.ts";
import { nameOf } from "../engine/subject.ts";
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
import { asJson } from "./kinds.ts";
import type { Library } from "./library.ts";
import { type Occasion, occasion, worthKeeping } from "./occasions.ts";

/** Set on an object that goes when its rule does. By then the rule cannot say so. */
export const DELETE_WITH_POLICY = `${LABEL_PREFIX}delete-with-policy`;
/** Of the content that was last written, so that a field which the rule drops is noticed. */
const DIGEST = `${LABEL_PREFIX}digest`;
/** An annotation: what Redis knows of the request, kept where it outlives Redis. */
const OCCASION = `${LABEL_PREFIX}request`;

/** Text as a label's value: itself if it can be one, or else a digest. */
export function labelValue(text: string): string {
  return /^(\w([\w.-]{0,61}\w)?)?$/.test(text) && !/^_|_$/.test(text) ? text : hash("sha1", text);
}

export function ruleLabels({ policy, name }: Rule): Record<string, string> {
  return {
    [POLICY_LABEL]: labelValue(policy.name),
    [`${LABEL_PREFIX}policy-namespace`]: policy.namespace ?? "",
    [`${LABEL_PREFIX}rule-name`]: labelValue(name),
  };
}

/** Whoever may edit the object must not be able to name another requester, so it is signed. */
function signed(ctx: Context, rule: Rule, uid: string, text: string): string {
  return `${ctx.digest(JSON.stringify([ruleLabels(rule), uid, text]))} ${text}`;
}

/** The occasion on which a synchronized object was made, if it still says so truly. */
export function occasionOn(
  ctx: Context,
  rule: Rule,
  triggerUid: string,
  object: KubeObject | undefined,
): Occasion | undefined {
  const written = object?.metadata.annotations?.[OCCASION] ?? "";
  const text = written.slice(written.indexOf(" ") + 1);
  return written === signed(ctx, rule, triggerUid, text) ? parseJson(occasion, text) : undefined;
}

/** How an object came to be wanted. */
interface Provenance {
  rule: Rule;
  trigger: KubeObject;
  occasion: Occasion;
  /** Whether the rule drew random values, and so wants something else each time that it runs. */
  random: boolean;
}

/** Stands for an object's content or, where that is random, for the policy's text. */
function digestOf(ctx: Context, { rule, random }: Provenance, content: Json): string {
  return labelValue(ctx.digest(JSON.stringify(random ? rule.policy.document.spec : content)));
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

function labelled(ctx: Context, provenance: Provenance, wanted: JsonMap): JsonMap {
  const { rule, trigger } = provenance;
  const { status: _status, metadata: _metadata, ...content } = wanted;
  const { uid, name, namespace = "" } = trigger.metadata;
  const facts = { ...groupVersionOf(trigger.apiVersion), kind: trigger.kind, namespace, uid, name };
  // A clone's source has these about itself.
  const {
    [LAST_APPLIED]: _applied,
    [OCCASION]: _occasion,
    ...annotations
  } = mapAt(wanted, "metadata", "annotations");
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
    [DIGEST]: digestOf(ctx, provenance, [content, annotations]),
  };
  if (rule.lifecycle?.synchronize) {
    const text = JSON.stringify(worthKeeping(rule, provenance.occasion));
    annotations[OCCASION] = signed(ctx, rule, uid, text);
  }
  return { ...content, metadata: { ...mapAt(wanted, "metadata"), labels, annotations } };
}

/** Whether a stored object already has all of a body, and no data beside it. */
function upToDate(stored: JsonMap, { stringData, ...body }: JsonMap): boolean {
  if (isMap(stringData)) {
    const encoded = Object.entries(stringData).map(([key, text]) => [
      key,
      Buffer.from(toText(text)).toString("base64"),
    ]);
    body.data = { ...mapAt(body, "data"), ...Object.fromEntries(encoded) };
  }
  const keys = (object: JsonMap): number => Object.keys(mapAt(object, "data")).length;
  return keys(stored) === keys(body) && contains(stored, body);
}

/** Creates a generated object and, if its rule synchronizes, puts it right. */
export async function writeGenerated(
  library: Library,
  ctx: Context,
  provenance: Provenance,
  wanted: JsonMap,
): Promise<void> {
  const { rule, trigger, random } = provenance;
  const kind = await library.discovery.require(
    ctx.client,
    textAt(wanted, "apiVersion"),
    textAt(wanted, "kind"),
  );
  const refusal = library.access.refusalToWrite(rule.policy, kind);
  if (refusal) throw new TerminalError(refusal);
  const namespace = kind.scope === "Cluster" ? undefined : textAt(wanted, "metadata", "namespace");
  const stored = await ctx.client.get(kind, { namespace, name: nameOf(wanted) });
  const labels = stored?.metadata.labels ?? {};
  const agrees = ([key, value]: [string, string]): boolean => (labels[key] ?? value) === value;
  // A fresh draw never equals the last, so comparing them would rewrite the object for ever.
  const drawn = stored && random && agrees([DIGEST, digestOf(ctx, provenance, null)]);
  const body = labelled(ctx, provenance, drawn ? asJson(stored) : wanted);
  const metadata = mapAt(body, "metadata");
  if (kind.scope === "Cluster") delete metadata.namespace;
  if (!stored) {
    await ctx.client.create(kind, body);
    return;
  }

  // With two triggers for one object, the first keeps it, or they would undo each other for ever.
  const claim = { ...ruleLabels(rule), [`${LABEL_PREFIX}trigger-uid`]: trigger.metadata.uid };
  if (!rule.lifecycle?.synchronize || !Object.entries(claim).every(agrees)) return;
  if (upToDate(asJson(stored), body)) return;
  const replacement = {
    ...body,
    metadata: {
      ...stored.metadata,
      ...metadata,
      labels: { ...labels, ...mapAt(metadata, "labels") },
      annotations: { ...stored.metadata.annotations, ...mapAt(metadata, "annotations") },
    },
  };
  await ctx.client.update(kind, replacement as unknown as KubeObject);
}
