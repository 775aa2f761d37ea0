import { spendText } from "../../values/budget.ts";
import { compare } from "../../values/compare.ts";
import { join } from "../../values/text.ts";
import {
  Box,
  DURATION,
  entriesOf,
  noOverload,
  numberOf,
  TIMESTAMP,
  typeOf,
  type Value,
} from "../values.ts";
import { durationText, timestampText } from "./time.ts";

function show(value: Value): string {
  if (Array.isArray(value)) return `[${join(value.map(show), ", ")}]`;
  const type = typeOf(value);
  if (type === "map") {
    const entries = entriesOf(value).map((entry) => entry.map(show));
    entries.sort(([a = ""], [b = ""]) => compare(a, b));
    return `{${join(
      entries.map((entry) => entry.join(": ")),
      ", ",
    )}}`;
  }
  if (!(value instanceof Box)) return String(value as string);
  if (type === TIMESTAMP) return timestampText(value.value as bigint);
  if (type === DURATION) return durationText(value.value as bigint);
  if (/^(double|uint|bytes|type)$/.test(type)) return String(value.value);
  throw noOverload("format", value);
}

/** Rounds a half to the even digit, as Go does and `toFixed` does not. */
function fixed(value: number, digits: number): string {
  const exact = value.toFixed(Math.min(digits + 30, 100));
  const end = exact.indexOf(".") + 1 + digits;
  const kept = exact.slice(0, end).replace(/\.$/, "");
  return /^50*$/.test(exact.slice(end)) && /[02468]$/.test(kept) ? kept : value.toFixed(digits);
}

const RADIXES: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

function clause(verb: string, digits: number, value: Value): string {
  const [type, number, radix] = [typeOf(value), numberOf(value), RADIXES[verb]];
  if (verb === "s") return show(value);
  if (number !== undefined && "def".includes(verb) && !Number.isFinite(Number(number)))
    return String(number);
  if (number !== undefined && verb === "f") return fixed(Number(number), digits);
  if (number !== undefined && verb === "e")
    return Number(number)
      .toExponential(digits)
      .replace(/e([+-])(\d)$/, "e$10$2");
  if (number !== undefined && radix && type !== "double") return number.toString(radix);
  if (type === "bool" && verb === "b") return value ? "1" : "0";
  if (radix === 16 && (type === "string" || type === "bytes"))
    return Buffer.from(
      value instanceof Box ? (value.value as Buffer) : Buffer.from(value as string),
    ).toString("hex");
  throw new Error(`%${verb} cannot format a ${type}`);
}

/** `"%s has %d".format([name, count])` */
export function format(template: string, args: Value[]): string {
  let [used, length] = [0, 0];
  return template.replace(
    /%(?:\.(\d{1,2}))?(.?)/gs,
    (_, digits: string | undefined, verb: string) => {
      if (verb === "%") return "%";
      const value = args[used++];
      if (value === undefined) throw new Error("format() has too few arguments");
      const text = clause(verb || "?", Number(digits ?? 6), value);
      length += text.length;
      spendText(length);
      return verb === "X" ? text.toUpperCase() : text;
    },
  );
}
