import { def, type Overload } from "../overloads.ts";
import { double, int, numberOf, uint, type Value } from "../values.ts";
import { extreme } from "./lists.ts";

const ROUNDINGS: Record<string, (value: number) => number> = {
  ceil: Math.ceil,
  floor: Math.floor,
  trunc: Math.trunc,
  round: (value) => Math.sign(value) * Math.round(Math.abs(value)),
  abs: Math.abs,
  sign: Math.sign,
  sqrt: Math.sqrt,
};

const BITWISE: Record<string, (a: bigint, b: bigint) => bigint> = {
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
};

function shift(count: bigint): bigint {
  if (count < 0n) throw new Error("a shift cannot be negative");
  return count > 64n ? 64n : count;
}

function extremeOf(name: string, sign: number): Overload {
  const call = (args: Value[]): Value | undefined => {
    const list = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
    return list.every((item) => numberOf(item) !== undefined) ? extreme(list, sign) : undefined;
  };
  return { name, arity: -1, call };
}

export const MATH: Overload[] = [
  [extremeOf("math.least", 1), extremeOf("math.greatest", -1)],
  ...Object.entries(ROUNDINGS).map(([name, apply]) =>
    def(`math.${name}`, ["double"], (value) => double(apply(value))),
  ),
  def("math.isNaN", ["double"], Number.isNaN),
  def("math.isFinite", ["double"], Number.isFinite),
  def("math.isInf", ["double"], (value) => Math.abs(value) === Infinity),
  ...(["int", "uint"] as const).flatMap((type) => {
    const make = type === "int" ? int : uint;
    const wrap = (value: bigint): Value =>
      make(BigInt[type === "int" ? "asIntN" : "asUintN"](64, value));
    return [
      def("math.abs", [type], (value) => make(value < 0n ? -value : value)),
      def("math.sign", [type], (value) => make(BigInt(Math.sign(Number(value))))),
      def("math.sqrt", [type], (value) => double(Math.sqrt(Number(value)))),
      def("math.bitNot", [type], (value) => wrap(~value)),
      def("math.bitShiftLeft", [type, "int"], (value, count) => wrap(value << shift(count))),
      def("math.bitShiftRight", [type, "int"], (value, count) =>
        wrap(BigInt.asUintN(64, value) >> shift(count)),
      ),
      ...Object.entries(BITWISE).map(([name, apply]) =>
        def(`math.${name}`, [type, type], (a, b) => wrap(apply(a, b))),
      ),
    ];
  }),
].flat();
