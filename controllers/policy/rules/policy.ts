import type { Operation } from "../../../operator/index.ts";
import { compileWebhookConditions } from "../cel-kinds/expressions.ts";
import { annotationOf, identityOf } from "../engine/identity.ts";
import { selects } from "../engine/label-selector.ts";
import { excepted, type Policy, type Rule, skip } from "../engine/model.ts";
import { parsed, refuseSecondBody, within } from "../engine/schema.ts";
import { labelsOf, namespaceObjectOf } from "../engine/subject.ts";
import { notesIn } from "../engine/unheeded.ts";
import { isMap, type JsonMap, textAt } from "../values/json.ts";
import { anyWildcard } from "../values/wildcard.ts";
import { AUTOGEN, autogenNotes, autogenRules } from "./autogen.ts";
import { compileCel } from "./cel.ts";
import { compileGuard, lackedBy } from "./context.ts";
import { compileGenerate, generateLifecycle } from "./generate.ts";
import { compileMatch, filtersOf, namesRequester, selectorsOf } from "./match.ts";
import { compileMutate } from "./mutate.ts";
import {
  type Guarded,
  type PolicySpec,
  policySpec,
  type RuleSpec,
  rule as ruleSchema,
} from "./schema.ts";
import { rolesOf, Scope } from "./scope.ts";
import { type Body, compileValidate, VALIDATE_BODIES } from "./validate.ts";
import { checkVariables } from "./variables.ts";

const READS_ROLES = /request\.(roles|clusterRoles)/;
const READS_REQUESTER =
  /request\.(userInfo|roles|clusterRoles)|(\{\{-?|[(,|]|"jmesPath":")\s*serviceAccountName/;
const UNMET = skip("the preconditions do not hold");

function failsOpen(spec: PolicySpec): boolean {
  return (spec.webhookConfiguration?.failurePolicy ?? spec.failurePolicy) === "Ignore";
}

function validationOf(
  validate: NonNullable<RuleSpec["validate"]>,
  spec: PolicySpec,
): Rule["validation"] {
  const enforces = (action = ""): boolean => action.toLowerCase() === "enforce";
  const overrides = [
    ...(validate.failureActionOverrides ?? []),
    ...(validate.failureAction ? [] : (spec.validationFailureActionOverrides ?? [])),
  ];
  const usual = validate.failureAction ?? spec.validationFailureAction;
  const warn = spec.emitWarning === true;
  return {
    atMost: { deny: enforces(usual) || overrides.some(({ action }) => enforces(action)), warn },
    errorsDeny: !failsOpen(spec),
    allowExistingViolations: validate.allowExistingViolations !== false,
    action(subject) {
      const hit = overrides.find(
        ({ namespaces, namespaceSelector }) =>
          (!namespaces?.length || anyWildcard(namespaces, subject.namespace)) &&
          (!namespaceSelector || selects(namespaceSelector, labelsOf(namespaceObjectOf(subject)))),
      );
      return { deny: enforces(hit?.action ?? usual), warn };
    },
  };
}

function partsOf(
  written: RuleSpec,
  spec: PolicySpec,
): Pick<Rule, "type" | "validation" | "lifecycle"> & { body: Body } {
  const { validate, mutate, generate, celPreconditions } = written;
  if (celPreconditions?.length && !validate?.cel)
    throw new Error("celPreconditions needs validate.cel; use preconditions instead");
  if ([validate, mutate, generate].filter(Boolean).length > 1)
    throw new Error("it may have only one of validate, mutate and generate");
  if (validate) refuseSecondBody("validate", validate, VALIDATE_BODIES);
  if (validate)
    return {
      type: "validate",
      body: validate.cel ? compileCel(validate.cel, written) : compileValidate(validate),
      validation: validationOf(validate, spec),
    };
  const chained = written.skipBackgroundRequests === false;
  if (generate) {
    const existing = spec.generateExisting ?? spec.generateExistingOnPolicyUpdate ?? false;
    const lifecycle = { ...generateLifecycle(generate, existing), chained };
    return { type: "generate", body: compileGenerate(generate), lifecycle };
  }
  if (!mutate) throw new Error("it needs one of validate, mutate and generate");
  const body = compileMutate(mutate);
  if (!mutate.targets?.length) return { type: "mutate", body };
  const existing =
    mutate.mutateExistingOnPolicyUpdate ?? spec.mutateExistingOnPolicyUpdate ?? false;
  const lifecycle = {
    existing,
    chained,
    synchronize: false,
    deleteWithPolicy: false,
    writes: mutate.targets,
  };
  return { type: "mutate-existing", body, lifecycle };
}

function compileRule(written: RuleSpec, spec: PolicySpec, policy: Policy): Rule {
  const { body, ...parts } = partsOf(written, spec);
  const text = JSON.stringify(written);
  const readsRoles = READS_ROLES.test(text);
  const guard = compileGuard(written);
  const included = compileMatch(written.match, "match");
  const excluded = compileMatch(written.exclude, "exclude");
  const admitted = compileWebhookConditions(spec.webhookConfiguration?.matchConditions, policy);
  const filters = [written.match, written.exclude].flatMap((block) => filtersOf(block).filters);
  // Only these bodies have anything to say about an object that is going.
  const judgesDeletes = written.validate?.deny ?? written.validate?.foreach;
  const usual: Operation[] = judgesDeletes ? ["CREATE", "UPDATE", "DELETE"] : ["CREATE", "UPDATE"];
  const rule: Rule = {
    ...parts,
    policy,
    name: written.name,
    selectors: selectorsOf(written.match, usual),
    needsRequester: READS_REQUESTER.test(text) || filters.some(namesRequester),
    matches: (subject) => included(subject) && !excluded(subject) && admitted(subject),
    run(subject, exceptions) {
      const root = new Scope(subject, rule);
      const scope = guard(readsRoles ? root.withRequest(() => rolesOf(subject)) : root);
      if (!scope) return UNMET;
      if (exceptions.length === 0) return body(scope, exceptions);
      const applying = exceptions.filter((exception) => exception.applies(subject, rule));
      const whole = applying.find((exception) => !exception.podSecurity?.length);
      return whole ? excepted(whole) : body(scope, applying);
    },
  };
  return rule;
}

/** Refuses what would load but could not work in a cluster, and notes calls to other servers. */
function checkForCluster(written: RuleSpec, policy: Policy): void {
  type Block = Guarded & { foreach?: Block[]; targets?: Block[] };
  const check = (block: Block | undefined): void => {
    for (const entry of block?.context ?? []) {
      if (entry.apiCall?.service) policy.callsOut = true;
      const feature = lackedBy(entry);
      if (feature)
        throw new Error(`the context entry ${entry.name} uses ${feature}, which is not supported`);
    }
    for (const inner of [...(block?.foreach ?? []), ...(block?.targets ?? [])]) check(inner);
  };
  for (const block of [written, written.validate, written.mutate, written.generate]) check(block);
  checkVariables(written);
  if (policy.background && written.validate && READS_REQUESTER.test(JSON.stringify(written)))
    throw new Error(
      "it reads who made the request, which a scan cannot know; set spec.background to false",
    );
}

/** Policies that were stored by Kyverno carry empty blocks for the things that a rule does not do. */
function withoutEmptyBlocks(rule: unknown): unknown {
  const empty = (value: unknown): boolean => isMap(value) && Object.values(value).every(empty);
  const kept = ([key, value]: [string, unknown]): boolean =>
    !(/^(validate|mutate|generate)$/.test(key) && empty(value) && !("deny" in (value as object)));
  return isMap(rule) ? Object.fromEntries(Object.entries(rule).filter(kept)) : rule;
}

/** Compiles a ClusterPolicy or a Policy. */
export function compileRulePolicy(document: JsonMap, offline: boolean): Policy {
  const spec = parsed(policySpec, document.spec, "spec");
  const policy: Policy = {
    ...identityOf(document),
    source: "kyverno",
    admission: spec.admission !== false,
    background: spec.background !== false,
    failOpen: failsOpen(spec),
    callsOut: false,
    firstRuleOnly: spec.applyRules === "One",
    reinvoke: false,
    notes: notesIn(spec, "spec"),
    rules: [],
  };
  const names = new Set<string>();
  const add = (rule: RuleSpec, autogenOff?: string): void =>
    void policy.rules.push(Object.assign(compileRule(rule, spec, policy), { autogenOff }));
  const written = spec.rules.map((raw, index) =>
    within(`rule ${textAt(raw, "name") || index + 1}`, () => {
      const rule = parsed(ruleSchema, withoutEmptyBlocks(raw));
      if (names.has(rule.name)) throw new Error("another rule has this name; rename one");
      names.add(rule.name);
      if (!offline) checkForCluster(rule, policy);
      policy.notes.push(...notesIn(rule).map((note) => `rule ${rule.name}: ${note}`));
      add(rule);
      return rule;
    }),
  );
  const setting = annotationOf(document, AUTOGEN);
  policy.notes.push(...autogenNotes(setting));
  for (const rule of autogenRules(written, setting))
    if (!names.has(rule.name))
      within(`rule ${rule.name}`, () => add(rule, `the annotation ${AUTOGEN}: none`));
  return policy;
}
