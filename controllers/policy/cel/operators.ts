import { spend, spendText } from "../values/budget.ts";
import { asBool, deferred } from "./macros.ts";
import type { Program } from "./overloads.ts";
import { contains, equals, lookUp, noOverload, order, typeOf, type Value } from "./values.ts";

/** Either operand can decide, even if the other is an error. */
function logical(decisive: boolean, left: Program, right: Program): Program {
  return (activation) => {
    try {
      if (asBool(left(activation)) === decisive) return decisive;
    } catch (error) {
      const held = deferred(error);
      if (right(activation) === decisive) return decisive;
      throw held;
    }
    return asBool(right(activation));
  };
}

function isIn(item: Value, collection: Value): boolean {
  if (Array.isArray(collection)) return contains(collection, item);
  if (typeOf(collection) !== "map") throw noOverload("in", item, collection);
  return lookUp(collection, item) !== undefined;
}

function concatenate(left: Program, right: Program, otherwise: Dispatch): Program {
  return (activation) => {
    const a = left(activation);
    const b = right(activation);
    if (typeof a === "string" && typeof b === "string") {
      spendText(a.length + b.length);
      return a + b;
    }
    if (!Array.isArray(a) || !Array.isArray(b)) return otherwise([a, b], activation);
    if (b.length === 0) return a;
    spend(a.length + b.length);
    return a.concat(b);
  };
}

/** Calls whichever overload takes these arguments. */
export type Dispatch = (args: Value[], activation: Parameters<Program>[0]) => Value;

/** The operators that are lazy, or too common to go through the table of overloads. */
export function operator(
  name: string,
  operands: Program[],
  overloads: () => Dispatch,
): Program | undefined {
  const [a, b, c] = operands as [Program, Program, Program];
  switch (name) {
    case "?:":
      return (on) => (asBool(a(on)) ? b(on) : c(on));
    case "&&":
    case "||":
      return logical(name === "||", a, b);
    case "!":
      return (on) => !asBool(a(on));
    case "==":
      return (on) => equals(a(on), b(on));
    case "!=":
      return (on) => !equals(a(on), b(on));
    case "<":
      return (on) => order(a(on), b(on)) < 0;
    case "<=":
      return (on) => order(a(on), b(on)) <= 0;
    case ">":
      return (on) => order(a(on), b(on)) > 0;
    case ">=":
      return (on) => order(a(on), b(on)) >= 0;
    case "in":
      return (on) => isIn(a(on), b(on));
    case "+":
      return concatenate(a, b, overloads());
    default:
      return undefined;
  }
}
