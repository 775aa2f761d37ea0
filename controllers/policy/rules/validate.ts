import { messageOf } from "../../../operator/index.ts";
import { type Exception, excepted, fail, type Outcome, PASS, skip } from "../engine/model.ts";
import { refuseSecondBody } from "../engine/schema.ts";
import { podOf } from "../engine/subject.ts";
import { attempt } from "../values/budget.ts";
import { bounded, isMap, type Json } from "../values/json.ts";
import { compileConditions } from "./conditions.ts";
import { compileLoop } from "./context.ts";
import { compilePattern, type Verdict, withReferences } from "./pattern.ts";
import { checkExclusions, podSecurityFaults } from "./pod-security.ts";
import type { Checks, RuleSpec } from "./schema.ts";
import type { Scope } from "./scope.ts";
import { hasVariables, template, textTemplate } from "./template.ts";

/** The part of a rule that runs once it has matched. It gets the exceptions that only narrow it. */
export type Body = (scope: Scope, exceptions: readonly Exception[]) => Outcome | undefined;

type Check = (scope: Scope, value: Json) => Outcome | undefined;
/** The rule's message, followed by the details. */
type Explain = (scope: Scope, details: string) => string;

function patternOf(written: Json): (scope: Scope, value: Json) => Verdict {
  const pattern = withReferences(written);
  if (!hasVariables(pattern)) {
    const match = compilePattern(pattern);
    return (_, value) => match(value);
  }
  const filled = template(pattern, []);
  return (scope, value) => compilePattern(bounded(filled(scope)))(value);
}

function patternsCheck(written: Json[], explain: Explain): Check {
  const patterns = written.map(patternOf);
  return (scope, value) => {
    if (scope.subject.request.operation === "DELETE") return undefined;
    const misses: NonNullable<Verdict>[] = [];
    for (const pattern of patterns) {
      const miss = pattern(scope, value);
      if (!miss) return PASS;
      misses.push(miss);
    }
    const failed = misses.filter(({ status }) => status !== "skip");
    if (failed.length === 0) return skip("the pattern's conditions do not hold");
    const message = explain(scope, `at ${failed.map(({ path }) => path).join(" or ")}`);
    return { status: (patterns.length === 1 && failed[0]?.status) || "fail", message };
  };
}

function loopsCheck(loops: NonNullable<Checks["foreach"]>, explain: Explain, depth: number): Check {
  const compiled = loops.map((loop) => ({
    turnsIn: compileLoop(loop, depth),
    check: checkOf(loop, explain, depth + 1),
    elementScope: loop.elementScope !== false,
  }));
  return (outer, value) => {
    let outcome: Outcome | undefined;
    for (const { turnsIn, check, elementScope } of compiled) {
      const broken = (error: unknown): undefined => {
        outcome ??= { status: "error", message: messageOf(error) };
      };
      for (const { element, index, enter } of attempt(() => turnsIn(outer), broken) ?? []) {
        const scope = attempt(enter, () => undefined);
        const result = scope && check(scope, elementScope && isMap(element) ? element : value);
        if (result?.status === "pass") outcome = PASS;
        else if (result && result.status !== "skip")
          return { ...result, message: `${result.message} (element ${index})` };
      }
    }
    return outcome;
  };
}

export const VALIDATE_BODIES = [
  "pattern",
  "anyPattern",
  "deny",
  "foreach",
  "podSecurity",
  "cel",
] as const;

function checkOf(checks: Checks, explain: Explain, depth: number): Check {
  refuseSecondBody("validate", checks, VALIDATE_BODIES);
  const { pattern, anyPattern, deny, foreach } = checks;
  if (deny) {
    const holds = compileConditions(deny.conditions ?? {});
    return (scope) => {
      const notes: string[] = [];
      return holds(scope, notes) ? fail(explain(scope, notes.join("; "))) : PASS;
    };
  }
  if (pattern !== undefined) return patternsCheck([pattern], explain);
  if (anyPattern?.length) return patternsCheck(anyPattern, explain);
  if (foreach) return loopsCheck(foreach, explain, depth);
  throw new Error("validate needs one of pattern, anyPattern, deny, foreach, podSecurity and cel");
}

export function compileValidate(validate: NonNullable<RuleSpec["validate"]>): Body {
  const { message = "", podSecurity } = validate;
  // A broken message must not change the verdict.
  const messageIn = attempt(
    () => textTemplate(message),
    () => () => message,
  );
  const explain: Explain = (scope, details) => {
    const text =
      attempt(
        () => messageIn(scope),
        () => message,
      ).trim() || "the object is not allowed";
    return details ? `${text} (${details})` : text;
  };
  if (!podSecurity) {
    const check = checkOf(validate, explain, 0);
    return (scope) => check(scope, scope.subject.resource);
  }
  const { exclude = [], level } = podSecurity;
  checkExclusions(exclude);
  return (scope, exceptions) => {
    if (scope.subject.request.operation === "DELETE") return undefined;
    const pod = podOf(scope.subject);
    const faults = podSecurityFaults(pod, podSecurity, exclude);
    if (faults.length === 0) return PASS;
    const forgiven = [...exclude, ...exceptions.flatMap((one) => one.podSecurity ?? [])];
    const left = exceptions[0] ? podSecurityFaults(pod, podSecurity, forgiven) : faults;
    if (exceptions[0] && left.length === 0) return excepted(exceptions[0]);
    return fail(explain(scope, `Pod Security level ${level}: ${left.join("; ")}`));
  };
}
