import { spend } from "../values/budget.ts";
import { parseDuration } from "../values/duration.ts";
import type { Json } from "../values/json.ts";
import { memo } from "../values/memo.ts";
import { compare } from "../values/compare.ts";
import { parseQuantity } from "../values/quantity.ts";
import { wildcard } from "../values/wildcard.ts";

type Test = (value: Json | undefined) => boolean;
/** A test of a scalar as text. `undefined` is an absent value. */
type Term = (text: string | undefined) => boolean;

export const ORDERS: Record<string, (order: number) => boolean> = {
  "": (order) => order === 0,
  "!": (order) => order !== 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
};

const BOUND = String.raw`[-+]?\d{1,64}(?:\.\d{1,64})?[A-Za-z]{0,8}`;
export const RANGE = new RegExp(`^(${BOUND}) ?(!?)- ?(${BOUND})$`);

function comparison(operator: string, operand: string): Term {
  const holds = ORDERS[operator] ?? (() => false);
  const [duration, quantity] = [parseDuration(operand), parseQuantity(operand)];
  return (text) => {
    if (duration !== undefined || quantity) {
      if (text === operand) return holds(0);
      spend(10);
      const asDuration = duration === undefined ? undefined : parseDuration(text ?? "0");
      if (asDuration !== undefined) return holds(compare(asDuration, duration ?? 0n));
      const asQuantity = quantity && parseQuantity(text ?? "0");
      if (asQuantity) return holds(compare(asQuantity.nanos, quantity.nanos));
    }
    if (text === undefined || (operator !== "" && operator !== "!")) return false;
    return wildcard(operand, text) === (operator === "");
  };
}

function term(source: string): Term {
  spend(50);
  const [, low, outside, high = ""] = RANGE.exec(source) ?? [];
  if (low) {
    const [from, to] = [
      comparison(outside ? "<" : ">=", low),
      comparison(outside ? ">" : "<=", high),
    ];
    return outside ? (text) => from(text) || to(text) : (text) => from(text) && to(text);
  }
  const operator = /^(?:[<>]=?|!)/.exec(source)?.[0] ?? "";
  return comparison(operator, source.slice(operator.length).trim());
}

const textTest = memo((pattern): Test => {
  const alternatives = pattern
    .split("|")
    .map((all) => all.split("&").map((one) => term(one.trim())));
  return (value) => {
    if (value === pattern) return true;
    if (typeof value === "object" && value !== null) return false;
    const text = value === null || value === undefined ? undefined : String(value);
    spend(alternatives.length);
    return alternatives.some((terms) => terms.every((holds) => holds(text)));
  };
});

/** The test that a scalar in a pattern stands for. */
export function compileLeaf(pattern: string | number | boolean | null): Test {
  if (pattern === null) return (value) => !value;
  if (typeof pattern === "string") return textTest(pattern);
  if (typeof pattern === "boolean") return (value) => value === pattern;
  return (value) =>
    value === pattern || (typeof value === "string" && value !== "" && Number(value) === pattern);
}
