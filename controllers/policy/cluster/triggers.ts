import {
  type Context,
  type Controller,
  defineKeyedController,
  type KubeObject,
  messageOf,
  type Resource,
} from "../../../operator/index.ts";
import { type Rule, titleOf } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { subjectOfObject } from "../engine/subject.ts";
import { generatedKey } from "./generated.ts";
import {
  follow,
  type Occasion,
  ruleId,
  runOn,
  sourcesOf,
  TRIGGERS,
  writeGenerated,
} from "./generation.ts";
import { failures, withLimitedRetries } from "./give-up.ts";
import { addressOf, keyFor, keyOfSeen, NAMES } from "./keys.ts";
import { asJson } from "./kinds.ts";
import { triggered } from "./lanes.ts";
import type { Library } from "./library.ts";
import { patchTargets } from "./mutate-existing.ts";
import { deletionOf, type RequestFacts, requestsFor } from "./requests.ts";

type Trigger = { kind: Resource; object: KubeObject };
type Served = Occasion & { generation: number; request: string };

const policyOf = (rule: Rule): KubeObject => rule.policy.document as unknown as KubeObject;

/** The occasions on which a rule should be tried now. The first on which it applies counts. */
function occasionsFor(
  rule: Rule,
  { object }: Trigger,
  requests: RequestFacts[],
  served?: Served,
): Occasion[] {
  const { creationTimestamp, generation } = policyOf(rule).metadata;
  const { existing, synchronize } = rule.lifecycle ?? {};
  if (served && rule.type === "generate") return synchronize ? [served] : [];
  if (served) {
    const last = requests.at(-1);
    if (last && last.id !== served.request) return [last];
    return existing && generation !== served.generation ? [served] : [];
  }
  const noted = requests.filter(({ at }) => at >= Date.parse(creationTimestamp));
  // The note of a creation can be lost, but the object's age tells of it too.
  const due = existing || object.metadata.creationTimestamp > creationTimestamp;
  const unnoted =
    due && !rule.needsRequester && !noted.some(({ operation }) => operation === "CREATE");
  return [...(unnoted ? [{ operation: "CREATE" } as const] : []), ...noted];
}

/** Does what a rule asks for. Returns the keys of what it must keep in step, or nothing if it did not apply. */
async function act(
  library: Library,
  ctx: Context,
  set: PolicySet,
  rule: Rule,
  trigger: Trigger,
  occasion: Occasion,
): Promise<string[] | undefined> {
  const world = library.world(ctx);
  const result = await runOn(set, rule, world, trigger, occasion);
  const synchronize = rule.lifecycle?.synchronize;
  if (synchronize) await follow(ctx, NAMES.source, sourcesOf(world));
  if (result?.status === "error") throw new Error(result.message);
  if (result?.status !== "pass") return undefined;
  for (const targets of result.targets ?? []) await patchTargets(library, ctx, world, targets);
  const made: string[] = [];
  for (const wanted of result.generated ?? []) {
    const { apiVersion, kind, metadata } = await writeGenerated(
      library,
      ctx,
      rule,
      trigger.object,
      wanted,
    );
    if (!synchronize) continue;
    await follow(ctx, NAMES.generated, [keyFor({ apiVersion, kind, name: "" })]);
    made.push(generatedKey({ apiVersion, kind, ...metadata }, metadata.labels));
  }
  return made;
}

async function serve(library: Library, ctx: Context): Promise<void> {
  const address = addressOf(ctx.key);
  const { kind, object: stored } = await library.read(ctx.client, address);
  const cell = ctx.shared(TRIGGERS, ctx.key);
  const remembered = await cell.get();
  const deletion = stored ? undefined : await deletionOf(ctx, ctx.key);
  const { apiVersion, namespace, name } = address;
  const last = { uid: remembered?.uid ?? "", name, namespace, labels: deletion?.request?.labels };
  const object = stored ?? ({ apiVersion, kind: address.kind, metadata: last } as KubeObject);
  const same = stored !== undefined && remembered?.uid === stored.metadata.uid;
  const served = same ? { ...remembered.served } : {};
  const made = new Set<string>();
  const errors: unknown[] = [];

  if (kind && (stored ? !stored.metadata.deletionTimestamp : deletion?.request)) {
    const set = await library.forWorker(ctx);
    const requests = deletion?.request ? [deletion.request] : await requestsFor(ctx, object);
    const candidates = (["CREATE", "UPDATE", "DELETE"] as const).flatMap((operation) =>
      set
        .index(triggered)
        .candidates(
          subjectOfObject(asJson(object), library.world(ctx), { operation, plural: kind.plural }),
        ),
    );
    for (const rule of new Set(candidates.map((entry) => entry.rule))) {
      const [id, trigger] = [ruleId(rule), { kind, object }];
      try {
        for (const occasion of stored
          ? occasionsFor(rule, trigger, requests, served[id])
          : requests) {
          const keys = await act(library, ctx, set, rule, trigger, occasion);
          if (!keys) continue;
          for (const key of keys) made.add(key);
          served[id] = {
            operation: occasion.operation,
            requester: rule.needsRequester ? occasion.requester : undefined,
            generation: policyOf(rule).metadata.generation ?? 0,
            request: requests.at(-1)?.id ?? "",
          };
          break;
        }
      } catch (error) {
        errors.push(error);
        const message = `${titleOf(rule)} failed for ${address.kind} ${name}: ${messageOf(error)}`;
        await ctx.event(policyOf(rule), { type: "Warning", reason: "PolicyError", message });
      }
    }
  }

  // Whatever is no longer wanted is judged, and deleted, under its own key.
  const unwanted = (remembered?.made ?? []).filter((key) => !made.has(key));
  if (unwanted.length > 0) await ctx.enqueue(NAMES.generated, unwanted);
  const kept =
    errors.length > 0 || stored?.metadata.deletionTimestamp ? [...made, ...unwanted] : [...made];
  const worthKeeping = stored && Object.keys(served).length + kept.length > 0;
  if (worthKeeping) await cell.set({ uid: stored.metadata.uid, served, made: kept });
  else if (remembered) await cell.set(undefined);
  if (errors.length > 0) throw errors[0];
  if (deletion?.request) await deletion.done();
}

/** Runs generate and mutate-existing rules. One key for each trigger, so a burst collapses. */
export function triggerController(library: Library): Controller {
  return defineKeyedController({
    name: NAMES.trigger,
    state: failures,
    resyncEvery: "1h",
    dynamicWatch: { map: keyOfSeen },
    rbac: [...library.access.reads, ...library.access.writes],
    reconcile: (_, ctx) => withLimitedRetries(ctx, () => serve(library, ctx)),
  });
}
