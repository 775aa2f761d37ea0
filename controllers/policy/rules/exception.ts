import * as z from "zod";
import type { Exception } from "../engine/model.ts";
import { fields, parsed } from "../engine/schema.ts";
import { notesIn, unheeded } from "../engine/unheeded.ts";
import type { JsonMap } from "../values/json.ts";
import { anyWildcard } from "../values/wildcard.ts";
import { compileConditions } from "./conditions.ts";
import { compileMatch } from "./match.ts";
import { checkExclusions } from "./pod-security.ts";
import { conditions, exclusions, match } from "./schema.ts";
import { Scope } from "./scope.ts";

const exceptionSpec = fields({
  exceptions: z.array(fields({ policyName: z.string(), ruleNames: z.array(z.string()) })).min(1),
  match,
  conditions: conditions.optional(),
  podSecurity: exclusions,
  background: unheeded("an exception applies to scans too", true),
});

/** Compiles a `kyverno.io` PolicyException. */
export function compileRuleException(document: JsonMap): Omit<Exception, "key"> {
  const spec = parsed(exceptionSpec, document.spec, "spec");
  const matches = compileMatch(spec.match, "exception");
  const holds = compileConditions(spec.conditions ?? {});
  checkExclusions(spec.podSecurity);
  return {
    notes: notesIn(spec, "spec"),
    podSecurity: spec.podSecurity,
    covers: ({ policy, name }) =>
      policy.source === "kyverno" &&
      spec.exceptions.some(
        ({ policyName, ruleNames }) => policyName === policy.key && anyWildcard(ruleNames, name),
      ),
    applies: (subject, rule) => matches(subject) && holds(new Scope(subject, rule)),
  };
}
