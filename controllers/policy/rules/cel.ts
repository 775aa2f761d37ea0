import { messageOf } from "../../../operator/index.ts";
import { STANDARD } from "../cel/library/index.ts";
import type { Activation } from "../cel/overloads.ts";
import {
  activationOf,
  compileMatchConditions,
  compileValidations,
  environmentOf,
} from "../cel-kinds/expressions.ts";
import { selects } from "../engine/label-selector.ts";
import { fail, type Outcome, PASS, skip } from "../engine/model.ts";
import { labelsOf } from "../engine/subject.ts";
import { readObjects } from "../engine/world.ts";
import { attempt } from "../values/budget.ts";
import type { RuleSpec } from "./schema.ts";
import type { Body } from "./validate.ts";

type Cel = NonNullable<NonNullable<RuleSpec["validate"]>["cel"]>;

/** `validate.cel`, with its preconditions. It runs once for each parameter object, if it takes any. */
export function compileCel(cel: Cel, { celPreconditions, validate }: RuleSpec): Body {
  const { paramKind, paramRef } = cel;
  if (!paramKind !== !paramRef) throw new Error("paramKind and paramRef go together; give both");
  const environment = environmentOf(STANDARD, cel.variables);
  const applies = compileMatchConditions(celPreconditions, environment);
  const check = compileValidations(cel.expressions, environment, validate?.message);
  const run = (activation: Activation): Outcome =>
    applies(activation)
      ? attempt(
          () => check(activation),
          (error) => ({ ...fail(messageOf(error)), broken: true }),
        )
      : skip("the CEL preconditions do not hold");
  return ({ subject, rule: { policy } }) => {
    if (!paramKind || !paramRef) return run(activationOf(subject, policy));
    const {
      name,
      namespace = subject.namespace,
      selector = {},
      parameterNotFoundAction,
    } = paramRef;
    const outcomes = readObjects(subject.world, policy, {
      ...paramKind,
      namespace,
      name: name || undefined,
    })
      .filter((params) => selects(selector, labelsOf(params)))
      .map((params) => run({ ...activationOf(subject, policy), params }));
    if (outcomes.length === 0 && parameterNotFoundAction !== "Allow")
      throw new Error(`no ${paramKind.kind} was found for paramRef`);
    return outcomes.find(({ status }) => status === "fail") ?? outcomes[0] ?? PASS;
  };
}
