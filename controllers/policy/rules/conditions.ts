import semver from "semver";
import { attempt, spend } from "../values/budget.ts";
import { parseDuration } from "../values/duration.ts";
import { equal, isMap, type Json, parseJson, toNumber, toText } from "../values/json.ts";
import { compare } from "../values/compare.ts";
import { parseQuantity } from "../values/quantity.ts";
import { wildcard } from "../values/wildcard.ts";
import { compileLeaf, ORDERS, RANGE } from "./leaf.ts";
import type { Condition, Conditions } from "./schema.ts";
import type { Scope } from "./scope.ts";
import { template, textTemplate } from "./template.ts";

type Operator = (key: Json, value: Json) => boolean;

/** The order of two durations, one of which may be a number of seconds. */
function durationOrder(key: Json, value: Json): number | undefined {
  const [a, b] = [key, value].map((side) =>
    typeof side === "string" && side !== "0" ? parseDuration(side) : undefined,
  );
  if (a === undefined && b === undefined) return undefined;
  const seconds = (side: Json): bigint | undefined =>
    typeof side === "number" ? BigInt(Math.round(side * 1e9)) : undefined;
  const [left, right] = [a ?? seconds(key), b ?? seconds(value)];
  return left === undefined || right === undefined ? undefined : compare(left, right);
}

const equals: Operator = (key, value) => {
  if (typeof key === "number") return key === toNumber(value);
  if (typeof key !== "string" || key === value) return equal(key, value);
  const order = durationOrder(key, value);
  if (order !== undefined) return order === 0;
  if (typeof value !== "string") return false;
  const quantity = parseQuantity(key);
  return quantity ? quantity.nanos === parseQuantity(value)?.nanos : wildcard(value, key);
};

function orderOf(key: Json, value: Json): number | undefined {
  const duration = durationOrder(key, value);
  if (duration !== undefined) return duration;
  const texts = typeof key === "string" && typeof value === "string";
  const [p, q] = texts ? [parseQuantity(key), parseQuantity(value)] : [];
  if (p && q) return compare(p.nanos, q.nanos);
  const [a, b] = [toNumber(key), toNumber(value)];
  if (a !== undefined && b !== undefined) return compare(a, b);
  return texts && semver.valid(key) && semver.valid(value) ? semver.compare(key, value) : undefined;
}

function ordering(sign: string): Operator {
  return (key, value) => {
    const order = orderOf(key, value);
    return order !== undefined && ORDERS[sign]?.(order) === true;
  };
}

/** Whether an item is in the set that a value stands for; `undefined` if it stands for none. */
function setOf(value: Json, key: Json, any: boolean): ((item: string) => boolean) | undefined {
  const among = (members: Json[]) => {
    const texts = members.map(toText);
    return (item: string): boolean => {
      spend(texts.length);
      return texts.some((member) => wildcard(member, item) || wildcard(item, member));
    };
  };
  if (Array.isArray(value)) return among(value);
  if (value === null || isMap(value)) return undefined;
  if (typeof value !== "string") return any && Array.isArray(key) ? among([value]) : undefined;
  const items = Array.isArray(key) ? key : [key];
  if (items.length === 1 && wildcard(value, toText(items[0] ?? null))) return () => true;
  if (RANGE.test(value)) return compileLeaf(value);
  const mayBeJson = /^\s*(?:[[{"\d-]|true|false|null)/.test(value);
  const decoded = mayBeJson
    ? attempt(
        () => parseJson(value),
        () => undefined,
      )
    : undefined;
  if (decoded === undefined) return among([value]);
  return Array.isArray(decoded) ? among(decoded) : undefined;
}

function membership(quantifier: "some" | "every", inside: boolean): Operator {
  return (key, value) => {
    const has = isMap(key) ? undefined : setOf(value, key, quantifier === "some");
    const items = Array.isArray(key) ? key : [key];
    return has !== undefined && items[quantifier]((item) => has(toText(item)) === inside);
  };
}

const ORDERINGS = Object.entries({
  greaterthan: ">",
  greaterthanorequals: ">=",
  lessthan: "<",
  lessthanorequals: "<=",
}).flatMap(([name, sign]) =>
  [name, `duration${name}`].map((one) => [one, ordering(sign)] as const),
);

const OPERATORS = new Map<string, Operator>([
  ["equal", equals],
  ["equals", equals],
  ["notequal", (key, value) => !equals(key, value)],
  ["notequals", (key, value) => !equals(key, value)],
  ["anyin", membership("some", true)],
  ["allin", membership("every", true)],
  ["anynotin", membership("some", false)],
  ["allnotin", membership("every", false)],
  ["in", membership("every", true)],
  ["notin", membership("some", false)],
  ...ORDERINGS,
]);

/** Given `notes`, it adds the message of each condition that held. */
export type Holds = (scope: Scope, notes?: string[]) => boolean;

function compileCondition(condition: Condition): Holds {
  const operator = OPERATORS.get(condition.operator.toLowerCase());
  if (!operator)
    throw new Error(`there is no operator ${condition.operator}; try Equals, AnyIn or GreaterThan`);
  const [keyIn, valueIn] = [template(condition.key ?? null), template(condition.value ?? null)];
  const message = textTemplate(condition.message);
  return (scope, notes) => {
    spend(10);
    const [key, value] = [keyIn(scope), valueIn(scope)];
    const holds = key !== null && operator(key, value);
    if (holds && condition.message)
      notes?.push(
        attempt(
          () => message(scope),
          () => "",
        ),
      );
    return holds;
  };
}

export function compileConditions(conditions: Conditions): Holds {
  const any = conditions.any?.map(compileCondition);
  const all = conditions.all?.map(compileCondition) ?? [];
  return (scope, notes) =>
    (!any || any.some((holds) => holds(scope, notes))) && all.every((holds) => holds(scope, notes));
}
