import {
  type Context,
  type Controller,
  defineKeyedController,
  type KubeObject,
  messageOf,
} from "../../../operator/index.ts";
import { POLICY_LABEL } from "../engine/generated.ts";
import { type Rule, titleOf } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { subjectOfObject } from "../engine/subject.ts";
import { textAt } from "../values/json.ts";
import { followGenerated, followSources } from "./following.ts";
import { writeGenerated } from "./generation.ts";
import { addressOf, keyOfSeen, NAMES } from "./keys.ts";
import { asJson } from "./kinds.ts";
import { triggered } from "./lanes.ts";
import type { Library } from "./library.ts";
import { patchTargets } from "./mutate-existing.ts";
import {
  DEPENDENTS,
  LIMITED_RETRIES,
  type Occasion,
  ruleId,
  runOn,
  type Served,
  TRIGGERS,
  type Trigger,
  worthKeeping,
} from "./occasions.ts";
import { deletionOf, type RequestFacts, requestsFor } from "./requests.ts";

const policyOf = (rule: Rule): KubeObject => rule.policy.document as unknown as KubeObject;

/** The occasions on which a rule should be tried now. The first on which it applies counts. */
function occasionsFor(
  rule: Rule,
  { object }: Trigger,
  requests: RequestFacts[],
  served?: Served,
): Occasion[] {
  const { creationTimestamp, generation } = policyOf(rule).metadata;
  const { existing, chained, synchronize } = rule.lifecycle ?? {};
  if (served && rule.type === "generate") return synchronize ? [served] : [];
  if (served) {
    const last = requests.at(-1);
    if (last && last.id !== served.request) return [last];
    return existing && generation !== served.generation ? [served] : [];
  }
  const noted = requests.filter(({ at }) => at >= Date.parse(creationTimestamp));
  const born = object.metadata.creationTimestamp;
  // By default what a rule made is no trigger, or a rule that makes its own kind would never rest.
  const ours = !chained && object.metadata.labels?.[POLICY_LABEL] && born >= creationTimestamp;
  // The note of a creation can be lost, but the object's age tells of it too.
  const due = !ours && (existing || born > creationTimestamp);
  const unnoted =
    due && !rule.needsRequester && !noted.some(({ operation }) => operation === "CREATE");
  return [...(unnoted ? [{ operation: "CREATE" } as const] : []), ...noted];
}

/** Does what a rule asks for. False if it did not apply. */
async function act(
  library: Library,
  ctx: Context,
  set: PolicySet,
  rule: Rule,
  trigger: Trigger,
  occasion: Occasion,
): Promise<boolean> {
  const world = library.world(ctx);
  const result = await runOn(set, rule, world, trigger, occasion);
  const synchronize = rule.lifecycle?.synchronize;
  if (synchronize) await followSources(ctx, world);
  if (result?.status === "error") throw new Error(result.message);
  if (result?.status !== "pass") return false;
  for (const targets of result.targets ?? []) await patchTargets(library, ctx, world, targets);
  const provenance = { rule, trigger: trigger.object, occasion, random: world.drewRandom };
  for (const wanted of result.generated ?? []) {
    await writeGenerated(library, ctx, provenance, wanted);
    const type = { apiVersion: textAt(wanted, "apiVersion"), kind: textAt(wanted, "kind") };
    if (synchronize) await followGenerated(ctx, type);
  }
  return true;
}

/**
 * Has each synchronized object judged under its own key, which deletes it if it is not wanted.
 * Returns the occasions on which they were made, by {@link ruleId}.
 */
async function wakeDependents(
  ctx: Context,
  trigger: KubeObject | undefined,
): Promise<Map<string, Occasion | undefined>> {
  const cell = ctx.shared(DEPENDENTS, ctx.key);
  const all = Object.entries((await cell.get()) ?? {});
  if (all.length > 0)
    await ctx.enqueue(
      NAMES.generated,
      all.map(([key]) => key),
    );
  const living = all.filter(([, { uid }]) => uid === trigger?.metadata.uid);
  if (living.length < all.length)
    await cell.set(living.length > 0 ? Object.fromEntries(living) : undefined);
  return new Map(living.map(([, { rule, occasion }]) => [rule, occasion]));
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
  const madeOn = await wakeDependents(ctx, stored);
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
      // If Redis has forgotten the first requester, the next one must not take their place.
      const first = madeOn.get(id);
      if (first?.requester) served[id] ??= { ...first, generation: 0, request: "" };
      try {
        for (const occasion of stored
          ? occasionsFor(rule, trigger, requests, served[id])
          : requests) {
          if (!(await act(library, ctx, set, rule, trigger, occasion))) continue;
          served[id] = {
            ...worthKeeping(rule, occasion),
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

  if (stored && Object.keys(served).length > 0)
    await cell.set({ uid: stored.metadata.uid, served });
  else if (remembered) await cell.set(undefined);
  if (errors.length > 0) throw errors[0];
  if (deletion?.request) await deletion.done();
}

/** Runs generate and mutate-existing rules. One key for each trigger, so a burst collapses. */
export function triggerController(library: Library): Controller {
  return defineKeyedController({
    name: NAMES.trigger,
    backoff: LIMITED_RETRIES,
    resyncEvery: "1h",
    dynamicWatch: { map: keyOfSeen },
    rbac: [...library.access.reads, ...library.access.writes],
    reconcile: (_, ctx) => serve(library, ctx),
  });
}
