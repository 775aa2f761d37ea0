import {
  allow,
  type Context,
  type Controller,
  defineKeyedController,
  type KubeObject,
  type Resource,
  watch,
} from "../../../operator/index.ts";
import { evaluate } from "../engine/evaluate.ts";
import { MANAGED_BY } from "../engine/generated.ts";
import { annotationOf } from "../engine/identity.ts";
import { type Result, tally } from "../engine/model.ts";
import { subjectOfObject } from "../engine/subject.ts";
import { equal, isMap, type JsonMap, listAt, textAt } from "../values/json.ts";
import { compare } from "../values/compare.ts";
import { addressOf, keyFor, keyOfSeen, NAMES } from "./keys.ts";
import { asJson, ClusterPolicyReport, PolicyReport } from "./kinds.ts";
import { audited, scanned } from "./lanes.ts";
import type { Library } from "./library.ts";
import { requestsFor } from "./requests.ts";

const OURS = { [MANAGED_BY]: "kyverno" };
/** With messages cut short, this keeps a report well inside what etcd stores. */
const MAX_RESULTS = 1000;
const MAX_MESSAGE = 1000;

function entryOf({ rule, status, message }: Result, withheld: boolean): JsonMap {
  const { key, source, scored, document } = rule.policy;
  const optional = {
    rule: rule.name,
    message: withheld ? "" : message?.slice(0, MAX_MESSAGE),
    category: annotationOf(document, "policies.kyverno.io/category"),
    severity: annotationOf(document, "policies.kyverno.io/severity"),
  };
  const given = Object.entries(optional).filter(([, value]) => value);
  const properties = { process: rule.policy.background ? "background scan" : "admission review" };
  return {
    policy: key,
    result: status,
    source,
    scored,
    properties,
    ...(Object.fromEntries(given) as JsonMap),
  };
}

const idOf = (entry: JsonMap): string =>
  ["source", "policy", "rule"].map((key) => textAt(entry, key)).join(" ");

async function entriesFor(
  library: Library,
  ctx: Context,
  kind: Resource,
  object: KubeObject,
  stored: JsonMap[],
): Promise<JsonMap[]> {
  const set = await library.forWorker(ctx);
  const world = library.world(ctx);
  const { plural } = kind;
  const subject = subjectOfObject(asJson(object), world, { plural });
  const updated = subjectOfObject(asJson(object), world, { plural, operation: "UPDATE" });
  const ofRequests = [subject, updated].flatMap((one) => set.index(audited).candidates(one));
  const requests = ofRequests.length > 0 ? await requestsFor(ctx, object) : [];
  const { results, judged } = await world.settle(() => {
    const runs = [
      { entries: set.index(scanned).candidates(subject), subject },
      ...requests.map((facts) => {
        const asked = subjectOfObject(asJson(object), world, { ...facts, plural });
        return { entries: set.index(audited).candidates(asked), subject: asked };
      }),
    ];
    return {
      results: runs.flatMap((run) => evaluate(run.entries, run.subject).results),
      judged: new Set(runs.flatMap((run) => run.entries)),
    };
  });
  // Without its request a rule cannot be judged again, so its last result stands.
  const standing = ofRequests
    .filter((entry) => !judged.has(entry))
    .map(({ rule }) => idOf(entryOf({ rule, status: "skip" }, true)));
  // A message can quote the object, and more people can read reports than Secrets.
  const withheld = kind.group === "" && plural === "secrets";
  const entries = [
    ...stored.filter((entry) => standing.includes(idOf(entry))),
    ...results.map((result) => entryOf(result, withheld)),
  ];
  return [...new Map(entries.map((entry) => [idOf(entry), entry])).values()];
}

async function report(library: Library, ctx: Context): Promise<void> {
  const address = addressOf(ctx.key);
  const { kind, object } = await library.read(ctx.client, address);
  // The garbage collector removes the report of an object that is gone.
  if (!kind || !object || object.metadata.deletionTimestamp) return;
  const { namespace, name, uid } = object.metadata;
  const reportKind = namespace ? PolicyReport : ClusterPolicyReport;
  const existing = await ctx.client.get(reportKind, { namespace, name: uid });
  const stored = listAt(existing, "results").filter(isMap);
  const entries = await entriesFor(library, ctx, kind, object, stored);
  if (entries.length === 0) {
    if (existing) await ctx.client.delete(reportKind, existing);
    return;
  }

  const summary = tally(entries.map(({ result }) => result));
  const earlier = new Map(stored.map((entry) => [idOf(entry), entry]));
  const now = { seconds: Math.floor(Date.now() / 1000), nanos: 0 };
  const quiet = (entry: JsonMap): number =>
    Number(entry.result === "pass" || entry.result === "skip");
  const results = entries
    .sort((a, b) => quiet(a) - quiet(b) || compare(idOf(a), idOf(b)))
    .slice(0, MAX_RESULTS)
    .map((entry) => {
      // A result keeps its time until it changes, so that a rescan writes nothing.
      const old = earlier.get(idOf(entry));
      return old && equal(old, { ...entry, timestamp: old.timestamp ?? null })
        ? old
        : { ...entry, timestamp: now };
    });
  if (existing && equal(stored, results) && equal(asJson(existing).summary, summary)) return;
  const owner = { apiVersion: kind.apiVersion, kind: kind.kind, name, uid };
  const body = {
    metadata: {
      ...existing?.metadata,
      name: uid,
      namespace,
      labels: OURS,
      ownerReferences: [owner],
    },
    scope: { ...owner, namespace },
    summary,
    results,
  };
  await (existing
    ? ctx.client.update(reportKind, { ...existing, ...body } as KubeObject)
    : ctx.client.create(reportKind, body));
}

/** Keeps one report for each object that a validate rule matches. */
export function reportController(library: Library): Controller {
  const reportKinds = [PolicyReport, ClusterPolicyReport];
  return defineKeyedController({
    name: NAMES.report,
    resyncEvery: "1h",
    dynamicWatch: { map: keyOfSeen },
    // So that a deleted report comes back, and one whose policies have all gone is found and removed.
    watches: reportKinds.map((kind) =>
      watch(kind, {
        labels: OURS,
        when: () => false,
        map: ({ namespace, owners: [owner] }) => owner && keyFor({ ...owner, namespace }),
      }),
    ),
    rbac: [
      ...library.access.reads,
      ...reportKinds.map((kind) => allow(kind, ["create", "update", "delete"])),
    ],
    reconcile: (_, ctx) => report(library, ctx),
  });
}
