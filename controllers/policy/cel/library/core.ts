import { spendText } from "../../values/budget.ts";
import { divisor } from "../../values/quantity.ts";
import { def, invalid, type Overload } from "../overloads.ts";
import {
  Box,
  bytes,
  double,
  entriesOf,
  equals,
  int,
  optional,
  typeOf,
  uint,
  type Value,
} from "../values.ts";

const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / divisor(b),
  "%": (a, b) => a % divisor(b),
};

function truncated(value: number): bigint {
  if (!Number.isFinite(value) || value <= -(2 ** 63)) throw new Error(`${value} is out of range`);
  return BigInt(Math.trunc(value));
}

function integerIn(text: string): bigint {
  return /^[+-]?\d{1,64}$/.test(text) ? BigInt(text) : invalid(text, "an integer");
}

function doubleIn(text: string): number {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const valid = text.length < 1000 && /^([+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan)$/i.test(text);
  return valid ? Number(text) : invalid(text, "a number");
}

/** As Go's `%g` prints it. */
function doubleText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  const plain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
  return plain ? String(value) : value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

function present(value: Value | undefined): Value {
  if (value === undefined) throw new Error("the optional has no value");
  return value;
}

function isZero(value: Value): boolean {
  return [null, false, 0, "", [], {}, bytes(Buffer.alloc(0))].some((zero) => equals(zero, value));
}

const same = (value: Value): Value => value;

/** Arithmetic, conversions, sizes and optionals. */
export const CORE: Overload[] = [
  ...Object.entries(ON_INTEGERS).flatMap(([name, apply]) => [
    def(name, ["int", "int"], (a, b) => int(apply(a, b))),
    def(name, ["uint", "uint"], (a, b) => uint(apply(a, b))),
  ]),
  def("+", ["double", "double"], (a, b) => double(a + b)),
  def("-", ["double", "double"], (a, b) => double(a - b)),
  def("*", ["double", "double"], (a, b) => double(a * b)),
  def("/", ["double", "double"], (a, b) => double(a / b)),
  def("+", ["bytes", "bytes"], (a, b) => bytes(Buffer.concat([a, b]))),
  def("-", ["int"], (a) => int(-a)),
  def("-", ["double"], (a) => double(-a)),

  def("size .size", ["list"], (list) => list.length),
  def("size .size", ["string"], (text) => {
    spendText(text.length);
    return text.length - (text.match(/[\uD800-\uDBFF]/g)?.length ?? 0);
  }),
  def("size .size", ["map"], (map) => entriesOf(map).length),
  def("size .size", ["bytes"], (buffer) => buffer.length),

  def("dyn", ["any"], same),
  def("type", ["any"], (value) => new Box("type", typeOf(value))),
  def("bool", ["bool"], same),
  def("bool", ["string"], (text) =>
    /^(1|t|T|true|TRUE|True|0|f|F|false|FALSE|False)$/.test(text)
      ? /^[1t]/i.test(text)
      : invalid(text, "a bool"),
  ),
  def("bytes", ["bytes"], bytes),
  def("bytes", ["string"], (text) => bytes(Buffer.from(text))),
  def("string", ["string"], same),
  def("string", ["bool"], String),
  def("string", ["double"], doubleText),
  def("string", ["bytes"], (buffer) => new TextDecoder("utf-8", { fatal: true }).decode(buffer)),
  def("double", ["double"], double),
  def("double", ["string"], (text) => double(doubleIn(text))),
  ...(["int", "uint"] as const).flatMap((type) => {
    const make = type === "int" ? int : uint;
    return [
      def(type, ["int"], make),
      def(type, ["uint"], make),
      def(type, ["double"], (value) => make(truncated(value))),
      def(type, ["string"], (text) => make(integerIn(text))),
      def("string", [type], String),
      def("double", [type], (value) => double(Number(value))),
    ];
  }),

  def("optional.of", ["any"], optional),
  def("optional.none", [], () => optional(undefined)),
  def("optional.ofNonZeroValue", ["any"], (value) => optional(isZero(value) ? undefined : value)),
  def(".value", ["optional"], present),
  def("optional.unwrap .unwrapOpt", ["list"], (list) =>
    list.map((item) => (item as Box<Value | undefined>).value).filter((item) => item !== undefined),
  ),
].flat();
