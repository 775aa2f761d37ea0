import { spend } from "../values/budget.ts";
import { type Json, type JsonMap, typeName } from "../values/json.ts";

/** The clock and the dice, so that a test can fix both. */
export interface Chance {
  now(this: void): number;
  random(this: void): number;
}

/** An expression passed with `&`. */
export type Reference = (value: Json) => Json;
export type Argument = Json | Reference;

interface Types {
  any: Json;
  string: string;
  number: number;
  array: Json[];
  object: JsonMap;
  expression: Reference;
  "string|number": string | number;
  "string|array": string | Json[];
}

export interface JmesFunction {
  parameters: readonly (keyof Types)[];
  /** The last parameter may repeat. */
  variadic?: boolean;
  call(args: Argument[], chance: Chance): Json;
}

/** Declares a function by the types of its arguments. It is also handed the {@link Chance}. */
export function fn<const P extends readonly (keyof Types)[]>(
  parameters: P,
  body: (...args: [...{ [I in keyof P]: Types[P[I]] }, Chance]) => Json,
): JmesFunction {
  const untyped = body as (...args: unknown[]) => Json;
  return { parameters, call: (args, chance) => untyped(...args, chance) };
}

/** Checks the arguments' types, and pays for reading them. */
export function checkArguments(name: string, { parameters }: JmesFunction, args: Argument[]): void {
  for (const [index, arg] of args.entries()) {
    const wanted = parameters[index] ?? parameters.at(-1) ?? "any";
    const given = typeof arg === "function" ? "expression" : typeName(arg);
    if (wanted === "any" ? given === "expression" : !wanted.includes(given))
      throw new Error(`argument ${index + 1} of ${name}() must be ${wanted}, not ${given}`);
    spend(2 + (typeof arg === "string" ? arg.length >> 3 : Array.isArray(arg) ? arg.length : 0));
  }
}

export function keysOf(map: JsonMap): string[] {
  const keys = Object.keys(map);
  spend(keys.length * 2);
  return keys;
}
