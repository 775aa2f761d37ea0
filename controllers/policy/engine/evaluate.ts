import { messageOf } from "../../../operator/index.ts";
import { MAX_STEPS, metered, refill } from "../values/budget.ts";
import type { JsonMap } from "../values/json.ts";
import {
  type Action,
  type Outcome,
  type Policy,
  type Result,
  type Rule,
  type Subject,
  skip,
} from "./model.ts";
import type { Entry } from "./policy-set.ts";
import { withObject } from "./subject.ts";

export interface Evaluation {
  results: Result[];
  /** The object after every mutation. */
  object: JsonMap;
}

const MAX_MESSAGE = 2000;

function errorOf(error: unknown): Outcome {
  const overflow = error instanceof RangeError && error.message.includes("call stack");
  return { status: "error", message: overflow ? "a value is nested too deeply" : messageOf(error) };
}

/** Runs a piece of a rule on an allowance of its own. Whatever it throws is an `error`. */
export function contained(work: () => Outcome | undefined): Outcome | undefined {
  try {
    return metered(work);
  } catch (error) {
    return errorOf(error);
  }
}

/** The author wrote no rule for this kind, so an error has to say where the rule came from. */
function explained({ autogenOff }: Rule, { status, message, broken }: Outcome): string | undefined {
  const text = message?.slice(0, MAX_MESSAGE);
  return autogenOff && (status === "error" || broken)
    ? `${text} (autogen made this rule from one for Pods; turn that off with ${autogenOff})`
    : text;
}

function outcomeOf({ rule, exceptions }: Entry, subject: Subject): Outcome | undefined {
  const { namespace } = rule.policy;
  if (namespace !== undefined && namespace !== subject.namespace) return undefined;
  try {
    return rule.matches(subject) ? rule.run(subject, exceptions) : undefined;
  } catch (error) {
    return errorOf(error);
  }
}

/**
 * Runs rules in order, each seeing the mutations before it. It does no I/O, changes nothing that it
 * is given, and never throws: a rule that breaks has the result `error`.
 */
export function evaluate(entries: readonly Entry[], first: Subject): Evaluation {
  return metered(() => {
    const results: Result[] = [];
    let subject = first;
    let current: Policy | undefined;
    let finished: Policy | undefined;
    // Tenants write namespaced policies, so making more of them must not buy more of our time.
    let shared = MAX_STEPS;
    for (const entry of entries) {
      const { rule } = entry;
      if (rule.policy !== current) {
        if (current?.namespace !== undefined) shared = refill();
        current = rule.policy;
        refill(current.namespace === undefined ? MAX_STEPS : shared);
      }
      const outcome = finished === current ? undefined : outcomeOf(entry, subject);
      if (!outcome) continue;
      const { status, patched, generated, targets } = outcome;
      results.push({
        rule,
        status: status === "fail" && !current.scored ? "warn" : status,
        message: explained(rule, outcome),
        patched,
        generated,
        targets,
      });
      if (patched) subject = withObject(subject, patched);
      if (current.firstRuleOnly && (status === "pass" || status === "fail")) finished = current;
    }
    return { results, object: subject.resource };
  });
}

/** The policies that ask to run again because a later one changed the object. */
export function dueAgain(results: readonly Result[]): Policy[] {
  const last = results.findLastIndex(({ patched }) => patched);
  return results
    .filter(({ rule, status }, index) => index < last && rule.policy.reinvoke && status !== "error")
    .map(({ rule }) => rule.policy);
}

/** Like {@link evaluate}, with one more turn for the policies that are {@link dueAgain}. */
export function evaluateAndReinvoke(entries: readonly Entry[], subject: Subject): Evaluation {
  const first = evaluate(entries, subject);
  const due = dueAgain(first.results);
  if (due.length === 0) return first;
  const again = entries.filter(({ rule }) => due.includes(rule.policy));
  const { results, object } = evaluate(again, withObject(subject, first.object));
  return { results: [...first.results, ...results], object };
}

/** What the results mean for a request. */
interface Decision {
  denials: Result[];
  warnings: Result[];
}

/** An update that leaves an old violation as it was is no reason to refuse. */
function failedBefore(entry: Entry | undefined, subject: Subject): boolean {
  const { operation, oldObject } = subject.request;
  if (operation !== "UPDATE" || !oldObject || !entry?.rule.validation?.allowExistingViolations)
    return false;
  const before = withObject(subject, oldObject);
  // With no change in sight, a rule that compares old and new passes, and so still denies.
  return evaluate([entry], before).results[0]?.status === "fail";
}

/** Sorts results into those that deny and those that warn. An old violation becomes a `skip`. */
export function decide(entries: readonly Entry[], subject: Subject, results: Result[]): Decision {
  const decision: Decision = { denials: [], warnings: [] };
  for (const result of results) {
    const { rule, status } = result;
    if (status === "pass" || status === "skip") continue;
    const { validation, policy } = rule;
    // If the action cannot be told, as when the namespace cannot be read, take the strictest.
    const action: Action = validation
      ? actionOr(validation.atMost, () => validation.action(subject))
      : { deny: true, warn: false };
    const entry = entries.find((candidate) => candidate.rule === rule);
    if (action.deny && status === "fail" && failedBefore(entry, subject))
      Object.assign(result, skip("the object already broke this rule"));
    else if (
      action.deny &&
      (status === "fail" || (status === "error" && (validation?.errorsDeny ?? !policy.failOpen)))
    )
      decision.denials.push(result);
    else if (action.deny || action.warn) decision.warnings.push(result);
  }
  return decision;
}

function actionOr(fallback: Action, action: () => Action): Action {
  try {
    return action();
  } catch {
    return fallback;
  }
}
