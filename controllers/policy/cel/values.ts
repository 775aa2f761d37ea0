import { spend, spendText } from "../values/budget.ts";
import { bounded, type Json, own, put } from "../values/json.ts";
import { compare } from "../values/compare.ts";

/**
 * A CEL value. JSON is one as it stands, so objects are never converted: a whole number is an `int`
 * and any other a `double`. An `int` too large for a number is a bigint. The rest are boxed.
 */
export type Value = null | boolean | number | bigint | string | Value[] | Fields | Box;
export interface Fields {
  [key: string]: Value;
}

/** A value that JSON has no form for. Boxes of one type are equal when their `id`s are. */
export class Box<T = unknown> {
  readonly type: string;
  readonly value: T;
  readonly id: unknown;

  constructor(type: string, value: T, id: unknown = value) {
    this.type = type;
    this.value = value;
    this.id = id;
  }
}

export const OPTIONAL = "optional_type";
export const TIMESTAMP = "google.protobuf.Timestamp";
export const DURATION = "google.protobuf.Duration";

export function isFields(value: Value | undefined): value is Fields {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Box)
  );
}

export function typeOf(value: Value): string {
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") return Number.isSafeInteger(value) ? "int" : "double";
  if (value === null) return "null_type";
  return Array.isArray(value) ? "list" : value instanceof Box ? value.type : "map";
}

export function noOverload(name: string, ...args: Value[]): Error {
  return new Error(`no such overload: ${name}(${args.map(typeOf).join(", ")})`);
}

export function int(value: bigint): Value {
  if (BigInt.asIntN(64, value) !== value) throw new Error("integer overflow");
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function uint(value: bigint): Value {
  if (BigInt.asUintN(64, value) !== value) throw new Error("unsigned integer overflow");
  return new Box("uint", value);
}

export function double(value: number): Value {
  return Number.isSafeInteger(value) ? new Box("double", value) : value;
}

export function bytes(value: Buffer): Value {
  spendText(value.length);
  return new Box("bytes", value, value.toString("latin1"));
}

/** `undefined` makes the empty one. */
export function optional(value: Value | undefined): Value {
  return new Box(OPTIONAL, value);
}

export function isOptional(value: Value | undefined): value is Box<Value | undefined> {
  return value instanceof Box && value.type === OPTIONAL;
}

export function numberOf(value: Value): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  const numeric = value instanceof Box && (value.type === "double" || value.type === "uint");
  return numeric ? (value.value as number | bigint) : undefined;
}

/** A map with keys that are not all strings, held by {@link keyId}. */
type Entries = Map<string, [Value, Value]>;

function keyId(key: Value): string {
  const number = numberOf(key);
  return number === undefined
    ? `${typeOf(key)} ${typeof key === "object" ? "" : key}`
    : `${number}`;
}

export function mapOf(entries: [Value, Value][]): Value {
  spend(entries.length * 3);
  const byId: Entries = new Map(entries.map((entry) => [keyId(entry[0]), entry]));
  if (byId.size < entries.length) throw new Error("a map has a repeated key");
  const odd = entries.find(([key]) => !/^(string|u?int|bool)$/.test(typeOf(key)));
  if (odd) throw new Error(`a map key cannot be a ${typeOf(odd[0])}`);
  if (entries.some(([key]) => typeof key !== "string")) return new Box("map", byId);
  const fields: Fields = {};
  for (const [key, value] of entries) put(fields, key as string, value);
  return fields;
}

export function entriesOf(map: Value): [Value, Value][] {
  const entries =
    map instanceof Box ? [...(map.value as Entries).values()] : Object.entries(map as Fields);
  spend(entries.length);
  return entries;
}

/** The entry of a map. Only own keys count, so none reaches a prototype. */
export function lookUp(map: Value, key: Value): Value | undefined {
  if (map instanceof Box) return (map.value as Entries).get(keyId(key))?.[1];
  return typeof key === "string" ? own(map, key) : undefined;
}

function compareNumbers(a: Value, b: Value, x: number | bigint, y: number | bigint): number {
  const [p, q] = typeOf(a) === "double" || typeOf(b) === "double" ? [Number(x), Number(y)] : [x, y];
  return Number.isNaN(p) || Number.isNaN(q) ? NaN : compare(p, q);
}

/** Numbers compare across their types; other unlike types are unequal. */
export function equals(a: Value, b: Value): boolean {
  if (typeof a === "string") {
    if (a.length > 256) spendText(a.length);
    return a === b;
  }
  if (typeof a === "boolean" || a === null || (typeof a === "number" && typeof b === "number"))
    return a === b;
  spend(2);
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined) return y !== undefined && compareNumbers(a, b, x, y) === 0;
  if (typeOf(a) !== typeOf(b)) return false;
  if (Array.isArray(a)) {
    const other = b as Value[];
    spend(a.length);
    return (
      a.length === other.length && a.every((item, index) => equals(item, other[index] ?? null))
    );
  }
  if (isOptional(a) && isOptional(b) && a.value !== undefined && b.value !== undefined)
    return equals(a.value, b.value);
  if (typeOf(a) !== "map") return (a as Box).id === (b as Box).id;
  const entries = entriesOf(a);
  return (
    entries.length === entriesOf(b).length &&
    entries.every(([key, value]) => {
      const other = lookUp(b, key);
      return other !== undefined && equals(value, other);
    })
  );
}

export function contains(list: readonly Value[], sought: Value): boolean {
  spend(list.length);
  if (typeof sought === "string" && sought.length <= 256) return list.includes(sought);
  return list.some((item) => equals(sought, item));
}

const ORDERED = new Set(["string", "bool", "bytes", TIMESTAMP, DURATION]);

/** Negative, zero or positive; NaN if either is. */
export function order(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return a === b ? 0 : a - b;
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return compareNumbers(a, b, x, y);
  if (typeOf(a) !== typeOf(b) || !ORDERED.has(typeOf(a))) throw noOverload("compare", a, b);
  if (typeof a === "string") spendText(a.length);
  const [p, q] = [a, b].map((value) => (value instanceof Box ? value.id : value));
  return compare(p as string, q as string);
}

function convert(value: Value): Json {
  spend(2);
  if (typeof value === "bigint") throw new Error(`${value} is too large for JSON`);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(convert);
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item)]));
  if (isOptional(value)) return convert(value.value ?? null);
  if (value.type === "bytes") return (value.value as Buffer).toString("base64");
  if (numberOf(value) !== undefined) return Number(value.value);
  throw new Error(`a ${value.type} cannot go into an object; convert it with string()`);
}

export function toJson(value: Value): Json {
  return bounded(convert(value));
}
