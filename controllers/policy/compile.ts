import { groupVersionOf, keyOf } from "../../operator/index.ts";
import { compileCelException, compileCelPolicy } from "./cel-kinds/policy.ts";
import type { Exception, Policy } from "./engine/model.ts";
import { within } from "./engine/schema.ts";
import { describeObject, nameOf } from "./engine/subject.ts";
import { compileRuleException } from "./rules/exception.ts";
import { compileRulePolicy } from "./rules/policy.ts";
import { metered } from "./values/budget.ts";
import { bounded, type JsonMap, textAt } from "./values/json.ts";

function groupOf(document: JsonMap): string {
  return groupVersionOf(textAt(document, "apiVersion")).group;
}

/** Whether a document is a policy or an exception, of a kind that we run or not. */
export function isPolicyDocument(document: JsonMap): boolean {
  return (
    /^(policies\.)?kyverno\.io$/.test(groupOf(document)) && /Policy/.test(textAt(document, "kind"))
  );
}

export function isException(document: JsonMap): boolean {
  return document.kind === "PolicyException";
}

function compiling<T>(document: JsonMap, compile: () => T): T {
  return within(describeObject(document), () =>
    metered(() => {
      bounded(document.spec ?? null);
      return compile();
    }),
  );
}

/**
 * Compiles a policy of any kind. `offline` allows context entries whose values a test suite supplies.
 * @throws an error that names the policy, the rule and the fault.
 */
export function compilePolicy(document: JsonMap, { offline = false } = {}): Policy {
  return compiling(document, () => {
    const kind = textAt(document, "kind");
    if (kind === "ClusterPolicy" || kind === "Policy") return compileRulePolicy(document, offline);
    return compileCelPolicy(document);
  });
}

export function compileException(document: JsonMap): Exception {
  const key = keyOf({
    name: nameOf(document),
    namespace: textAt(document, "metadata", "namespace"),
  });
  const compile = groupOf(document) === "kyverno.io" ? compileRuleException : compileCelException;
  return compiling(document, () => ({ key, ...compile(document) }));
}
