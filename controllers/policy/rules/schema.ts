import * as z from "zod";
import { namedExpressions, validations } from "../cel-kinds/expressions.ts";
import { labelSelector } from "../engine/label-selector.ts";
import { fields, flag, json, scalarText, text, texts, unsupported } from "../engine/schema.ts";
import {
  auditAnnotations,
  nativePolicy,
  timeoutSeconds,
  unheeded,
  useServerSideApply,
} from "../engine/unheeded.ts";
import type { Json } from "../values/json.ts";

const filterFields = {
  resources: fields({
    kinds: texts,
    name: text,
    names: texts,
    namespaces: texts,
    operations: z.array(z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT"])).optional(),
    annotations: z.record(z.string(), scalarText).optional(),
    selector: labelSelector.optional(),
    namespaceSelector: labelSelector.optional(),
  }).optional(),
  subjects: z
    .array(fields({ kind: z.string(), name: z.string(), namespace: text, apiGroup: text }))
    .optional(),
  roles: texts,
  clusterRoles: texts,
};
const filter = fields(filterFields);
export type Filter = z.output<typeof filter>;

export const match = fields({
  any: z.array(filter).optional(),
  all: z.array(filter).optional(),
  ...filterFields,
});
export type Match = z.output<typeof match>;

const condition = fields({
  key: json.optional(),
  operator: z.string(),
  value: json.optional(),
  message: text,
});
export type Condition = z.output<typeof condition>;

export const conditions = z.preprocess(
  (value) => (Array.isArray(value) ? { all: value } : value),
  fields({ any: z.array(condition).optional(), all: z.array(condition).optional() }),
);
export type Conditions = z.output<typeof conditions>;

/** A list of keys and values, as a map. */
function pairs<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z
    .array(z.object({ key: z.string(), value }))
    .default([])
    .transform((list) => Object.fromEntries(list.map((pair) => [pair.key, pair.value])));
}

const contextEntry = fields({
  name: z.string(),
  variable: fields({ value: json.optional(), jmesPath: text, default: json.optional() }).optional(),
  configMap: fields({ name: z.string(), namespace: text }).optional(),
  apiCall: fields({
    urlPath: text,
    method: z.enum(["GET", "POST"]).optional(),
    data: pairs(json),
    service: fields({ url: z.string(), caBundle: text, headers: pairs(z.string()) }).optional(),
    jmesPath: text,
    default: json.optional(),
  }).optional(),
  globalReference: fields({ name: z.string(), jmesPath: text }).optional(),
  imageRegistry: json.optional(),
});
export type ContextEntry = z.output<typeof contextEntry>;

const guarded = { context: z.array(contextEntry).optional(), preconditions: conditions.optional() };

export interface Guarded {
  context?: ContextEntry[];
  preconditions?: Conditions;
}

export interface Loop extends Guarded {
  list: string;
}

export interface Checks {
  pattern?: Json;
  anyPattern?: Json[];
  deny?: { conditions?: Conditions };
  foreach?: (Loop & Checks & { elementScope?: boolean })[];
}

const checks = {
  pattern: json.optional(),
  anyPattern: z.array(json).optional(),
  deny: fields({ conditions: conditions.optional() }).optional(),
  foreach: z.lazy((): z.ZodType<Checks["foreach"]> => checkLoops).optional(),
};
const checkLoops: z.ZodType<Checks["foreach"]> = z.array(
  fields({ list: z.string(), elementScope: flag, ...guarded, ...checks }),
);

export interface Patches {
  patchStrategicMerge?: Json;
  patchesJson6902?: string;
  foreach?: (Loop & Patches & { order?: "Ascending" | "Descending" })[];
}

const patches = {
  patchStrategicMerge: json.optional(),
  patchesJson6902: text,
  foreach: z.lazy((): z.ZodType<Patches["foreach"]> => patchLoops).optional(),
};
const patchLoops: z.ZodType<Patches["foreach"]> = z.array(
  fields({
    list: z.string(),
    order: z.enum(["Ascending", "Descending"]).optional(),
    ...guarded,
    ...patches,
  }),
);

const action = z.enum(["Enforce", "Audit", "enforce", "audit"]);
const overrides = z
  .array(fields({ action, namespaces: texts, namespaceSelector: labelSelector.optional() }))
  .optional();

export const exclusions = z
  .array(
    fields({
      controlName: z.string(),
      images: texts,
      restrictedField: text,
      values: z.array(scalarText).optional(),
    }),
  )
  .optional();

const place = {
  apiVersion: text,
  kind: text,
  namespace: text,
  name: text,
  uid: unheeded("objects are found by name", ""),
};

const generationFields = {
  ...place,
  data: json.optional(),
  clone: fields({ namespace: text, name: text }).optional(),
  cloneList: fields({
    namespace: text,
    kinds: texts,
    selector: labelSelector.optional(),
  }).optional(),
};
const generation = fields(generationFields);
export type Generation = z.output<typeof generation>;

export const rule = fields({
  name: z.string().min(1).max(63),
  match,
  exclude: match.optional(),
  ...guarded,
  celPreconditions: namedExpressions,
  validate: fields({
    message: text,
    failureAction: action.optional(),
    failureActionOverrides: overrides,
    allowExistingViolations: flag,
    ...checks,
    podSecurity: fields({
      level: z.enum(["privileged", "baseline", "restricted"]),
      version: z
        .string()
        .regex(/^(latest|v1\.\d+)$/, 'must be "latest" or like "v1.30"')
        .optional(),
      exclude: exclusions,
    }).optional(),
    cel: fields({
      expressions: validations,
      variables: namedExpressions,
      paramKind: fields({ apiVersion: z.string(), kind: z.string() }).optional(),
      paramRef: fields({
        name: text,
        namespace: text,
        selector: labelSelector.optional(),
        parameterNotFoundAction: z.enum(["Allow", "Deny"]).optional(),
      }).optional(),
      auditAnnotations,
      generate: nativePolicy,
    }).optional(),
    manifests: unsupported("checking manifest signatures"),
    assert: unsupported("an assertion tree"),
  }).optional(),
  mutate: fields({
    ...patches,
    mutateExistingOnPolicyUpdate: flag,
    targets: z
      .array(
        fields({
          ...place,
          apiVersion: z.string(),
          kind: z.string(),
          selector: labelSelector.optional(),
          ...guarded,
        }),
      )
      .optional(),
  }).optional(),
  generate: fields({
    ...generationFields,
    synchronize: flag,
    generateExisting: flag,
    orphanDownstreamOnPolicyDelete: flag,
    foreach: z.array(fields({ list: z.string(), ...guarded, ...generationFields })).optional(),
  }).optional(),
  verifyImages: unsupported("image verification"),
  imageExtractors: unsupported("a custom image extractor"),
  skipBackgroundRequests: flag,
  reportProperties: unheeded("results in reports get no properties of yours"),
});
export type RuleSpec = z.output<typeof rule>;

const failurePolicy = z.enum(["Fail", "Ignore"]).optional();

export const policySpec = fields({
  rules: z.array(z.unknown()).min(1),
  admission: flag,
  background: flag,
  applyRules: z.enum(["All", "One"]).optional(),
  emitWarning: flag,
  failurePolicy,
  validationFailureAction: action.optional(),
  validationFailureActionOverrides: overrides,
  generateExisting: flag,
  generateExistingOnPolicyUpdate: flag,
  mutateExistingOnPolicyUpdate: flag,
  webhookConfiguration: fields({
    failurePolicy,
    timeoutSeconds,
    matchConditions: namedExpressions,
  }).optional(),
  webhookTimeoutSeconds: timeoutSeconds,
  schemaValidation: unheeded("patches are not checked against schemas in advance", false),
  useServerSideApply,
});
export type PolicySpec = z.output<typeof policySpec>;
