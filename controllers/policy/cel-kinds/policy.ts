import * as z from "zod";
import type { Environment } from "../cel/compile.ts";
import { STANDARD } from "../cel/library/index.ts";
import { GENERATOR, KYVERNO } from "../cel/library/kyverno.ts";
import type { Activation } from "../cel/overloads.ts";
import { identityOf } from "../engine/identity.ts";
import {
  type Exception,
  excepted,
  type KindSelector,
  type Outcome,
  type Policy,
  type Rule,
  type Subject,
  skip,
} from "../engine/model.ts";
import { fields, parsed, texts } from "../engine/schema.ts";
import { notesIn, unheeded } from "../engine/unheeded.ts";
import { attempt } from "../values/budget.ts";
import type { JsonMap } from "../values/json.ts";
import { autogenNotes, autogenVariants, onTemplate, type Variant } from "./autogen.ts";
import { compileConstraints, selectorsOf } from "./constraints.ts";
import {
  activationOf,
  compileAt,
  compileMatchConditions,
  compileValidations,
  compileWebhookConditions,
  environmentOf,
  namedExpressions,
} from "./expressions.ts";
import { compileMutations, mutateExisting, targetKinds } from "./mutations.ts";
import { type CelSpec, celSpec } from "./schema.ts";

const FUNCTIONS = [...STANDARD, ...KYVERNO];
const UNMET = skip("the match conditions do not hold");

/** In JSON mode a policy judges documents of no kind, which only the CLI has. */
const PAYLOADS: KindSelector = {
  group: "",
  version: "",
  kind: "",
  plural: "*",
  subresource: "",
  operations: ["CREATE"],
};

type Parts = Pick<Rule, "type" | "validation" | "lifecycle"> & {
  body(this: void, on: Activation): Outcome;
};

function validating({ spec }: Variant, environment: Environment): Parts[] {
  const actions = spec.validationActions?.length ? spec.validationActions : ["Deny"];
  const action = { deny: actions.includes("Deny"), warn: actions.includes("Warn") };
  const validation = {
    atMost: action,
    action: () => action,
    allowExistingViolations: false,
    errorsDeny: true,
  };
  return [
    { type: "validate", validation, body: compileValidations(spec.validations ?? [], environment) },
  ];
}

function mutating(variant: Variant, environment: Environment): Parts[] {
  const { evaluation, targetMatchConstraints: targets } = variant.spec;
  const body = compileMutations(variant.spec, environment);
  const existing = evaluation?.mutateExisting?.enabled === true;
  const lifecycle = {
    existing,
    synchronize: false,
    deleteWithPolicy: false,
    writes: targets ? targetKinds(targets) : [],
  };
  const later: Parts = { type: "mutate-existing", lifecycle, body: mutateExisting(body, targets) };
  // A stored Pod's controller is left alone: changing its template would restart its Pods.
  return targets
    ? [later]
    : [{ type: "mutate", body }, ...(existing && variant.path.length === 0 ? [later] : [])];
}

function generating({ spec }: Variant, environment: Environment): Parts[] {
  const programs = (spec.generate ?? []).map(({ expression }, index) =>
    compileAt(`expression ${index + 1}`, expression, environment),
  );
  const {
    synchronize,
    generateExisting,
    orphanDownstreamOnPolicyDelete: orphan,
  } = spec.evaluation ?? {};
  const lifecycle = {
    existing: generateExisting?.enabled === true,
    synchronize: synchronize?.enabled === true,
    deleteWithPolicy: synchronize?.enabled === true && !orphan?.enabled,
    writes: [],
  };
  const body = (activation: Activation): Outcome => {
    activation.generated = [];
    for (const program of programs) program(activation);
    return { status: "pass", generated: activation.generated };
  };
  return [{ type: "generate", lifecycle, body }];
}

const KINDS = [
  { name: "ValidatingPolicy", list: "validations", partsOf: validating, functions: FUNCTIONS },
  { name: "MutatingPolicy", list: "mutations", partsOf: mutating, functions: FUNCTIONS },
  {
    name: "GeneratingPolicy",
    list: "generate",
    partsOf: generating,
    functions: [...FUNCTIONS, ...GENERATOR],
  },
] as const;
type Kind = (typeof KINDS)[number];

const readsRequester = (spec: CelSpec): boolean =>
  /request\.\??userInfo/.test(JSON.stringify(spec));

function rulesOf(kind: Kind, variant: Variant, policy: Policy): Rule[] {
  const { spec, path } = variant;
  const constraints = spec.evaluation?.mode === "JSON" ? undefined : spec.matchConstraints;
  const environment = environmentOf(kind.functions, spec.variables);
  const validates = kind.list === "validations";
  const holds = compileMatchConditions(
    spec.matchConditions,
    validates ? environmentOf(FUNCTIONS) : environment,
  );
  const applies =
    validates && policy.failOpen
      ? (on: Activation) =>
          attempt(
            () => holds(on),
            () => false,
          )
      : holds;
  const selected = constraints ? compileConstraints(constraints) : () => true;
  const admitted = compileWebhookConditions(spec.webhookConfiguration?.matchConditions, policy);
  return kind.partsOf(variant, environment).map(({ body, ...parts }) => {
    const rule: Rule = {
      ...parts,
      policy,
      name: "",
      selectors: constraints?.resourceRules.flatMap(selectorsOf) ?? [PAYLOADS],
      matches: (subject) => selected(subject) && admitted(subject),
      needsRequester: readsRequester(spec),
      autogenOff: path.length > 0 ? "spec.autogen.podControllers.controllers: []" : undefined,
      run(subject, exceptions) {
        const applying =
          exceptions.length > 0
            ? exceptions.filter((one) => one.applies(subject, rule))
            : exceptions;
        for (const one of applying)
          if (!one.images?.length && !one.allowedValues?.length) return excepted(one);
        const judge = (seen: Subject): Outcome => {
          const activation = activationOf(seen, policy, applying);
          return applies(activation) ? body(activation) : UNMET;
        };
        return parts.type === "mutate" && path.length > 0
          ? onTemplate(path, subject, judge)
          : judge(subject);
      },
    };
    return rule;
  });
}

/** Compiles a ValidatingPolicy, MutatingPolicy or GeneratingPolicy, or its namespaced twin. */
export function compileCelPolicy(document: JsonMap): Policy {
  const identity = identityOf(document);
  const kind = KINDS.find(({ name }) => name === identity.kind.replace(/^Namespaced/, ""));
  if (!kind) throw new Error(`the kind ${identity.kind} is not supported`);
  const spec = parsed(celSpec, document.spec, "spec");
  for (const { list } of KINDS)
    if (Boolean(spec[list]?.length) !== (list === kind.list))
      throw new Error(
        `a ${kind.name} ${list === kind.list ? "needs" : "cannot have"} spec.${list}`,
      );
  if (!spec.matchConstraints && spec.evaluation?.mode !== "JSON")
    throw new Error("it needs spec.matchConstraints");
  const policy: Policy = {
    ...identity,
    source: `Kyverno${kind.name}`,
    admission: spec.evaluation?.admission?.enabled !== false,
    // A scan knows of no requester, so such a policy is reported from its requests instead.
    background: spec.evaluation?.background?.enabled !== false && !readsRequester(spec),
    failOpen: spec.failurePolicy === "Ignore",
    callsOut: /\bhttp\.(Get|Post)\(/.test(JSON.stringify(spec)),
    firstRuleOnly: false,
    reinvoke: spec.reinvocationPolicy === "IfNeeded",
    notes: [...notesIn(spec, "spec"), ...autogenNotes(spec)],
    rules: [],
  };
  policy.rules = [{ spec, path: [] }, ...autogenVariants(spec)].flatMap((one) =>
    rulesOf(kind, one, policy),
  );
  return policy;
}

const exceptionSpec = fields({
  policyRefs: z.array(fields({ name: z.string(), kind: z.string() })).min(1),
  matchConditions: namedExpressions,
  images: texts,
  allowedValues: texts,
  reportResult: unheeded("what is excepted is reported as skip", "skip"),
});

/** Compiles a `policies.kyverno.io` PolicyException. */
export function compileCelException(document: JsonMap): Omit<Exception, "key"> {
  const spec = parsed(exceptionSpec, document.spec, "spec");
  const { policyRefs, matchConditions, images, allowedValues } = spec;
  const holds = compileMatchConditions(matchConditions, environmentOf(STANDARD));
  return {
    notes: notesIn(spec, "spec"),
    images,
    allowedValues,
    covers: ({ policy }) =>
      policyRefs.some(
        ({ name, kind }) => kind === policy.kind && [policy.name, policy.key].includes(name),
      ),
    applies: (subject, { policy }) => holds(activationOf(subject, policy)),
  };
}
