import { spend } from "../values/budget.ts";
import {
  equal,
  isMap,
  type Json,
  type JsonMap,
  toNumber,
  toText,
  typeName,
} from "../values/json.ts";
import { compare } from "../values/compare.ts";
import { join } from "../values/text.ts";
import { fn, type JmesFunction, keysOf, type Reference } from "./functions.ts";

function only<T extends Json>(type: string, list: Json[]): T[] {
  const odd = list.find((item) => typeName(item) !== type);
  if (odd !== undefined) throw new Error(`expected a list of ${type}s, found ${typeName(odd)}`);
  return list as T[];
}

function sorted(list: Json[], by: Reference = (item) => item): Json[] {
  spend(list.length * 10);
  const keys = list.map((item) => by(item));
  const checked = only<string>(typeof keys[0] === "string" ? "string" : "number", keys);
  return checked
    .map((key, index) => ({ key, item: list[index] ?? null }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ item }) => item);
}

/** The functions of the JMESPath specification, but for `sum`, which policies know in a wider form. */
export const STANDARD: Record<string, JmesFunction> = {
  abs: fn(["number"], Math.abs),
  avg: fn(["array"], (list) =>
    list.length > 0 ? only<number>("number", list).reduce((a, b) => a + b) / list.length : null,
  ),
  ceil: fn(["number"], Math.ceil),
  contains: fn(["string|array", "any"], (subject, sought) =>
    typeof subject === "string"
      ? typeof sought === "string" && subject.includes(sought)
      : subject.some((item) => equal(item, sought)),
  ),
  ends_with: fn(["string", "string"], (text, suffix) => text.endsWith(suffix)),
  floor: fn(["number"], Math.floor),
  join: fn(["string", "array"], (separator, list) => join(only<string>("string", list), separator)),
  keys: fn(["object"], keysOf),
  length: fn(["any"], (value) => {
    if (typeof value === "string") return Array.from(value).length;
    if (Array.isArray(value)) return value.length;
    if (isMap(value)) return keysOf(value).length;
    throw new Error(`${typeName(value)} has no length()`);
  }),
  map: fn(["expression", "array"], (each, list) => list.map((item) => each(item))),
  max: fn(["array"], (list) => sorted(list).at(-1) ?? null),
  max_by: fn(["array", "expression"], (list, by) => sorted(list.toReversed(), by).at(-1) ?? null),
  merge: {
    parameters: ["object"],
    variadic: true,
    call: (maps) =>
      Object.fromEntries(
        (maps as JsonMap[]).flatMap((map) => keysOf(map).map((key) => [key, map[key] ?? null])),
      ),
  },
  min: fn(["array"], (list) => sorted(list)[0] ?? null),
  min_by: fn(["array", "expression"], (list, by) => sorted(list, by)[0] ?? null),
  not_null: {
    parameters: ["any"],
    variadic: true,
    call: (values) => (values as Json[]).find((value) => value !== null) ?? null,
  },
  reverse: fn(["string|array"], (value) =>
    typeof value === "string" ? Array.from(value).reverse().join("") : value.toReversed(),
  ),
  sort: fn(["array"], (list) => sorted(list)),
  sort_by: fn(["array", "expression"], sorted),
  starts_with: fn(["string", "string"], (text, prefix) => text.startsWith(prefix)),
  to_array: fn(["any"], (value) => (Array.isArray(value) ? value : [value])),
  to_number: fn(["any"], (value) => toNumber(value) ?? null),
  to_string: fn(["any"], toText),
  type: fn(["any"], typeName),
  values: fn(["object"], (map) => keysOf(map).map((key) => map[key] ?? null)),
};
