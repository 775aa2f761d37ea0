import { rootOf } from "../jmespath/compile.ts";
import { isMap, listAt, textAt } from "../values/json.ts";
import type { RuleSpec } from "./schema.ts";
import { fixedVariables } from "./template.ts";

const BUILT_IN = ["request", "images", "serviceAccountName", "serviceAccountNamespace"];
const OF_LOOPS = /^element(Index)?\d*$/;

function checkText(text: string, names: readonly string[], looping: boolean): void {
  for (const expression of fixedVariables(text)) {
    const root = rootOf(expression);
    if (root === undefined || names.includes(root) || (looping && OF_LOOPS.test(root))) continue;
    const reason = OF_LOOPS.test(root)
      ? `${root} exists only inside foreach`
      : `there is no variable ${root}; the rule has ${names.slice(0, 20).join(", ")}`;
    throw new Error(`{{ ${expression} }}: ${reason}`);
  }
}

function check(value: unknown, outer: readonly string[], looping: boolean): void {
  if (typeof value === "string") checkText(value, outer, looping);
  else if (Array.isArray(value)) for (const item of value) check(item, outer, looping);
  else if (isMap(value)) {
    const declared = listAt(value, "context").map((entry) => textAt(entry, "name"));
    const names = declared.length > 0 ? [...outer, ...declared] : outer;
    for (const [key, item] of Object.entries(value)) {
      checkText(key, names, looping);
      // A broken message changes no verdict, and CEL has no `{{ }}`.
      if (!/^(message|cel|celPreconditions)$/.test(key))
        check(item, names, looping || key === "foreach");
    }
  }
}

/** Refuses a `{{ }}` that starts from a name that nothing binds, as it would break every request. */
export function checkVariables(rule: RuleSpec): void {
  const targets = rule.mutate?.targets ?? [];
  // A target's context is also seen by the patch, which lies beside it.
  const ofTargets = targets.flatMap(({ context = [] }) => context.map(({ name }) => name));
  check(rule, [...BUILT_IN, ...(targets.length > 0 ? ["target"] : []), ...ofTargets], false);
}
