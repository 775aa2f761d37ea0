import type { Exception, Policy, Subject } from "../engine/model.ts";
import { attempt, spend } from "../values/budget.ts";
import type { JsonMap } from "../values/json.ts";
import { Box, DURATION, OPTIONAL, TIMESTAMP, typeOf, type Value } from "./values.ts";

/** What one evaluation of a policy works on. */
export interface Activation {
  subject: Subject;
  policy: Policy;
  exceptions: readonly Exception[];
  params: Value;
  /** The policy's variables, by position, as they come to be used. */
  variables: (Value | undefined)[];
  /** What `generator.Apply` has been given. */
  generated?: JsonMap[];
}

export type Program = (activation: Activation) => Value;

/** How a function receives each type of argument. Libraries add their own boxes to this. */
export interface Unboxed {
  any: Value;
  bool: boolean;
  string: string;
  int: bigint;
  /** An `int`, as a number. */
  index: number;
  uint: bigint;
  double: number;
  bytes: Buffer;
  list: Value[];
  map: Value;
  /** In nanoseconds. */
  timestamp: bigint;
  duration: bigint;
  optional: Value | undefined;
}

const CEL_NAMES: Partial<Record<keyof Unboxed, string>> = {
  index: "int",
  timestamp: TIMESTAMP,
  duration: DURATION,
  optional: OPTIONAL,
};

export interface Overload {
  /** A method's begins with a dot, and its receiver is the first parameter. */
  name: string;
  arity: number;
  /** `undefined` if the arguments are not of its types. */
  call(args: Value[], activation: Activation): Value | undefined;
}

function unbox(value: Value, as: keyof Unboxed): unknown {
  if (typeof value === "string") spend(value.length >> 4);
  else if (Array.isArray(value)) spend(value.length >> 2);
  if (as === "any" || as === "map") return value;
  if (as === "int") return BigInt(value as number);
  if (as === "index") return Number(value);
  return value instanceof Box ? value.value : value;
}

/** Declares one overload under each of the names, which are separated by spaces. */
export function def<const P extends readonly (keyof Unboxed)[]>(
  names: string,
  parameters: P,
  body: (...args: [...{ [I in keyof P]: Unboxed[P[I]] }, Activation]) => Value,
): Overload[] {
  const types = parameters.map((parameter) => CEL_NAMES[parameter] ?? parameter);
  const untyped = body as (...args: unknown[]) => Value;
  const call: Overload["call"] = (args, activation) => {
    if (!args.every((arg, index) => types[index] === "any" || types[index] === typeOf(arg)))
      return undefined;
    spend(3);
    return untyped(...args.map((arg, index) => unbox(arg, parameters[index] ?? "any")), activation);
  };
  return names.split(" ").map((name) => ({ name, arity: parameters.length, call }));
}

/** Whether some text can be read by a parser that throws. */
export function parses(parse: (text: string) => unknown): (text: string) => boolean {
  return (text) =>
    attempt(
      () => parse(text) !== undefined,
      () => false,
    );
}

export function invalid(text: string, what: string): never {
  throw new Error(`${JSON.stringify(text.slice(0, 200))} is not ${what}`);
}
