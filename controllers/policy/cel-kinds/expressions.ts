import * as z from "zod";
import { compileExpression, type Environment } from "../cel/compile.ts";
import { STANDARD } from "../cel/library/index.ts";
import { asBool, deferred } from "../cel/macros.ts";
import type { Activation, Overload, Program } from "../cel/overloads.ts";
import { mapOf, type Value } from "../cel/values.ts";
import {
  type Exception,
  fail,
  type Outcome,
  PASS,
  type Policy,
  type Subject,
} from "../engine/model.ts";
import { fields, text, within } from "../engine/schema.ts";
import { namespaceObjectOf } from "../engine/subject.ts";
import { unheeded } from "../engine/unheeded.ts";
import { attempt } from "../values/budget.ts";

export const namedExpressions = z
  .array(fields({ name: z.string(), expression: z.string() }))
  .optional();
export type Named = z.output<typeof namedExpressions>;

export const validations = z.array(
  fields({
    expression: z.string(),
    message: text,
    messageExpression: text,
    reason: unheeded("every denial has the reason Forbidden", "Forbidden"),
  }),
);

export function activationOf(
  subject: Subject,
  policy: Policy,
  exceptions: readonly Exception[] = [],
): Activation {
  return { subject, policy, exceptions, params: null, variables: [], generated: undefined };
}

const BINDINGS: Record<string, Program> = {
  object: ({ subject }) => subject.request.object ?? null,
  oldObject: ({ subject }) => subject.request.oldObject ?? null,
  request: ({ subject }) => subject.request as unknown as Value,
  namespaceObject: ({ subject }) => namespaceObjectOf(subject),
  params: ({ params }) => params,
  exceptions: ({ exceptions }) => ({
    allowedImages: exceptions.flatMap(({ images }) => images ?? []),
    allowedValues: exceptions.flatMap(({ allowedValues }) => allowedValues ?? []),
  }),
};

/** Compiles an expression, naming its field if it is wrong. */
export function compileAt(field: string, source: string, environment: Environment): Program {
  return within(field, () => compileExpression(source, environment));
}

/** The bindings and these variables. Each is computed when first used, and may use earlier ones. */
export function environmentOf(functions: readonly Overload[], variables: Named = []): Environment {
  const names = new Map(Object.entries(BINDINGS));
  const declared: [string, Program][] = [];
  for (const [index, { name, expression }] of variables.entries()) {
    const compute = compileAt(`the variable ${name}`, expression, { names, functions });
    const read: Program = (activation) => (activation.variables[index] ??= compute(activation));
    declared.push([name, read]);
    names.set(`variables.${name}`, read);
    names.set("variables", (on) =>
      mapOf(declared.slice(0, index + 1).map(([key, value]) => [key, value(on)])),
    );
  }
  return { names, functions };
}

/** Whether all conditions hold. One that is false outweighs one that breaks. */
export function compileMatchConditions(
  conditions: Named = [],
  environment: Environment,
): (on: Activation) => boolean {
  const programs = conditions.map(({ name, expression }) =>
    compileAt(`the condition ${name}`, expression, environment),
  );
  return (activation) => {
    let failure: unknown;
    for (const program of programs) {
      try {
        if (!asBool(program(activation))) return false;
      } catch (error) {
        failure = deferred(error);
      }
    }
    if (failure) throw failure;
    return true;
  };
}

/**
 * A webhook's `matchConditions`. Policies share webhooks, so these are checked here and not by the
 * API server. They are written for requests, so one that breaks on a stored object excuses nothing.
 */
export function compileWebhookConditions(
  conditions: Named,
  policy: Policy,
): (subject: Subject) => boolean {
  if (!conditions?.length) return () => true;
  const holds = compileMatchConditions(conditions, environmentOf(STANDARD));
  return (subject) => {
    const check = (): boolean => holds(activationOf(subject, policy));
    return subject.requester ? check() : attempt(check, () => true);
  };
}

/** Runs validations in order, until one is false. An expression that breaks throws. */
export function compileValidations(
  written: z.output<typeof validations>,
  environment: Environment,
  usualMessage?: string,
): (activation: Activation) => Outcome {
  const checks = written.map(({ expression, message, messageExpression }, index) => ({
    holds: compileAt(`expression ${index + 1}`, expression, environment),
    explain: messageExpression
      ? compileAt(`messageExpression ${index + 1}`, messageExpression, environment)
      : undefined,
    message: message || usualMessage || `failed expression: ${expression}`,
  }));
  return (activation) => {
    for (const { holds, explain, message } of checks) {
      if (asBool(holds(activation))) continue;
      const explained = attempt(
        () => explain?.(activation),
        () => undefined,
      );
      return fail(((typeof explained === "string" && explained) || message).trim());
    }
    return PASS;
  };
}
