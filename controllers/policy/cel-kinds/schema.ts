import * as z from "zod";
import { fields, flag, texts, unsupported } from "../engine/schema.ts";
import {
  auditAnnotations,
  nativePolicy,
  timeoutSeconds,
  useServerSideApply,
} from "../engine/unheeded.ts";
import { constraints } from "./constraints.ts";
import { namedExpressions, validations } from "./expressions.ts";

const toggle = fields({ enabled: flag }).optional();
const expression = fields({ expression: z.string() });

const mutation = z.discriminatedUnion("patchType", [
  z.object({ patchType: z.literal("ApplyConfiguration"), applyConfiguration: expression }),
  z.object({ patchType: z.literal("JSONPatch"), jsonPatch: expression }),
]);

/** The fields of all three kinds. Each kind needs its own list: `validations`, `mutations` or `generate`. */
export const celSpec = fields({
  matchConstraints: constraints.optional(),
  matchConditions: namedExpressions,
  variables: namedExpressions,
  failurePolicy: z.enum(["Fail", "Ignore"]).optional(),
  evaluation: fields({
    mode: z.enum(["Kubernetes", "JSON"]).optional(),
    admission: toggle,
    background: toggle,
    mutateExisting: toggle,
    generateExisting: toggle,
    synchronize: toggle,
    orphanDownstreamOnPolicyDelete: toggle,
  }).optional(),
  autogen: fields({
    podControllers: fields({ controllers: texts }).optional(),
    validatingAdmissionPolicy: fields({ enabled: nativePolicy }).optional(),
    mutatingAdmissionPolicy: fields({ enabled: nativePolicy }).optional(),
  }).optional(),
  validations: validations.optional(),
  validationActions: z.array(z.enum(["Deny", "Warn", "Audit"])).optional(),
  mutations: z.array(mutation).optional(),
  generate: z.array(expression).optional(),
  targetMatchConstraints: constraints.optional(),
  targetMatchConditions: unsupported("a condition on targets"),
  auditAnnotations,
  reinvocationPolicy: z.enum(["Never", "IfNeeded"]).optional(),
  webhookConfiguration: fields({ timeoutSeconds, matchConditions: namedExpressions }).optional(),
  useServerSideApply,
});
export type CelSpec = z.output<typeof celSpec>;
