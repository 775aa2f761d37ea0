import * as z from "zod";
import { defineState, type KubeObject, type Resource } from "../../../operator/index.ts";
import { evaluate } from "../engine/evaluate.ts";
import type { Result, Rule } from "../engine/model.ts";
import type { PolicySet } from "../engine/policy-set.ts";
import { subjectOfObject } from "../engine/subject.ts";
import type { ReplayWorld } from "../engine/world.ts";
import { textAt } from "../values/json.ts";
import { asJson } from "./kinds.ts";
import { triggered } from "./lanes.ts";

/** The request under which a rule acts on a trigger. */
export const occasion = z.object({
  operation: z.enum(["CREATE", "UPDATE", "DELETE"]),
  requester: z
    .object({ username: z.string().optional(), groups: z.array(z.string()).optional() })
    .optional(),
});
export type Occasion = z.output<typeof occasion>;

export interface Trigger {
  kind: Resource;
  object: KubeObject;
}

/** `generation` is the policy's, and `request` the last that was acted on. */
const served = occasion.extend({ generation: z.number(), request: z.string() });
export type Served = z.output<typeof served>;

/** The rules that have acted on a trigger, by {@link ruleId}, in a cell named by the trigger's key. */
export const TRIGGERS = defineState(
  "policy-triggers",
  z.object({ uid: z.string(), served: z.record(z.string(), served) }),
);

/**
 * The keys of the synchronized objects to wake when a trigger changes, in a cell named by its key.
 * Each object enters itself, from its own labels, so this comes back after Redis is emptied.
 */
export const DEPENDENTS = defineState(
  "policy-dependents",
  z.record(
    z.string(),
    z.object({ rule: z.string(), uid: z.string(), occasion: occasion.optional() }),
  ),
);

export function ruleId({ policy, name }: Rule): string {
  return `${textAt(policy.document, "metadata", "uid")}/${name}`;
}

/** Less the requester, if the rule has no use for one. */
export function worthKeeping(rule: Rule, { operation, requester }: Occasion): Occasion {
  return rule.needsRequester && requester ? { operation, requester } : { operation };
}

/** Runs one rule on a trigger. */
export function runOn(
  set: PolicySet,
  rule: Rule,
  world: ReplayWorld,
  { kind, object }: Trigger,
  facts: Occasion,
): Promise<Result | undefined> {
  const subject = subjectOfObject(asJson(object), world, { ...facts, plural: kind.plural });
  const entries = set
    .index(triggered)
    .candidates(subject)
    .filter((entry) => entry.rule === rule);
  return world.settle(() => evaluate(entries, subject).results[0]);
}

/** A few minutes of them, so that a request that can never be served does not pile up work. */
export const LIMITED_RETRIES = { attempts: 16 };
