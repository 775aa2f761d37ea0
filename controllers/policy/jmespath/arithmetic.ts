import { spend } from "../values/budget.ts";
import { formatDuration, parseDuration } from "../values/duration.ts";
import { type Json, toText } from "../values/json.ts";
import { divisor, formatQuantity, NANO, parseQuantity, type Quantity } from "../values/quantity.ts";
import { fn, type JmesFunction } from "./functions.ts";

/** Every kind of operand is held in billionths: of one, or of a second. */
interface Operand extends Quantity {
  kind: "number" | "quantity" | "duration";
}

function operandOf(value: Json): Operand {
  spend(20);
  const text = toText(value);
  const quantity = parseQuantity(text);
  if (quantity) return { ...quantity, kind: typeof value === "number" ? "number" : "quantity" };
  const nanos = parseDuration(text);
  if (nanos === undefined) throw new Error(`${text} is not a number, a quantity or a duration`);
  return { nanos, format: "decimal", kind: "duration" };
}

type Operation = "add" | "subtract" | "multiply" | "divide" | "modulo";

const ON_NUMBERS: Record<Operation, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  modulo: (a, b) => a % b,
};

const ON_NANOS: Record<Operation, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => (a * b) / NANO,
  divide: (a, b) => (a * NANO) / divisor(b),
  modulo: (a, b) => a % divisor(b),
};

function calculate(operation: Operation, left: Json, right: Json): Json {
  if (typeof left === "number" && typeof right === "number") {
    const result = ON_NUMBERS[operation](left, right);
    if (Number.isFinite(result)) return result;
    throw new Error(right === 0 ? "division by zero" : "the result is too large");
  }
  const [a, b] = [operandOf(left), operandOf(right)];
  if (operation === "divide" && a.kind === b.kind)
    return Number(a.nanos) / Number(divisor(b.nanos));
  const allowed =
    operation === "multiply"
      ? a.kind === "number" || b.kind === "number"
      : b.kind === (operation === "divide" ? "number" : a.kind);
  if (!allowed) throw new Error(`cannot ${operation} a ${a.kind} and a ${b.kind}`);
  const { kind, format } = a.kind === "number" || (a.nanos === 0n && a.kind === b.kind) ? b : a;
  const nanos = ON_NANOS[operation](a.nanos, b.nanos);
  return kind === "duration" ? formatDuration(nanos) : formatQuantity({ nanos, format });
}

export const ARITHMETIC: Record<string, JmesFunction> = {
  ...Object.fromEntries(
    (Object.keys(ON_NUMBERS) as Operation[]).map((name) => [
      name,
      fn(["string|number", "string|number"], (a, b) => calculate(name, a, b)),
    ]),
  ),
  sum: fn(["array"], (list) => {
    if (list.length === 0) throw new Error("sum() needs at least one item");
    return list.reduce((total, item) => calculate("add", total, item));
  }),
  round: fn(["number", "number"], (value, places) => {
    if (!Number.isInteger(places) || places < 0 || places > 100)
      throw new Error("round() needs a whole number of places, from 0 to 100");
    return (Math.sign(value) * Math.round(Math.abs(value) * 10 ** places)) / 10 ** places;
  }),
};
