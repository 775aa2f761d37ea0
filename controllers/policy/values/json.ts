import { parse } from "yaml";
import { Abort, MAX_BYTES, MAX_DEPTH, spend, spendText } from "./budget.ts";

export type Json = null | boolean | number | string | Json[] | JsonMap;
export interface JsonMap {
  [key: string]: Json;
}

export function isMap(value: unknown): value is JsonMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A map's own entry. Keys come from users, and must never reach a prototype. */
export function own(map: unknown, key: string): Json | undefined {
  return isMap(map) && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Like {@link own} for a key known in advance, which seldom needs the slow check. */
export function getter(key: string): (map: JsonMap) => Json | undefined {
  return key in Object.prototype ? (map) => own(map, key) : (map) => map[key];
}

export function put<T>(map: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") map[key] = value;
  else
    Object.defineProperty(map, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
}

export function at(value: unknown, ...path: readonly string[]): Json | undefined {
  let found = value as Json | undefined;
  for (const key of path) found = own(found, key);
  return found;
}

export function textAt(value: unknown, ...path: readonly string[]): string {
  const found = at(value, ...path);
  return typeof found === "string" ? found : "";
}

export function mapAt(value: unknown, ...path: readonly string[]): JsonMap {
  const found = at(value, ...path);
  return isMap(found) ? found : {};
}

export function listAt(value: unknown, ...path: readonly string[]): Json[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** Wraps a value in one map for each key. */
export function nest(path: readonly string[], value: Json): Json {
  return path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
}

/** Maps merge by key; anything else in `over` replaces. */
export function overlay(base: Json | undefined, over: Json): Json {
  if (!isMap(base) || !isMap(over)) return over;
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) put(merged, key, overlay(own(base, key), value));
  return merged;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  spend(1);
  if (a === b) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  spend(keys.length);
  return keys.length === Object.keys(b).length && keys.every((key) => equal(a[key], own(b, key)));
}

/** Refuses a value that is too large or too deep. Parts that are shared count each time. */
export function bounded<T extends Json>(value: T): T {
  let bytes = 0;
  const visit = (item: Json | undefined, depth: number): void => {
    spend(1);
    bytes += typeof item === "string" ? item.length + 2 : 4;
    if (bytes > MAX_BYTES) throw new Abort("a value is over the limit of 2 MiB");
    if (typeof item !== "object" || item === null) return;
    if (depth >= MAX_DEPTH) throw new Abort(`a value is nested over ${MAX_DEPTH} levels deep`);
    if (Array.isArray(item)) for (const child of item) visit(child, depth + 1);
    else
      for (const key of Object.keys(item)) {
        bytes += key.length;
        visit(item[key], depth + 1);
      }
  };
  visit(value, 0);
  spendText(bytes);
  return value;
}

/** A string as it is, and anything else as compact JSON. */
export function toText(value: Json): string {
  if (typeof value === "string") return value;
  return typeof value === "object" ? JSON.stringify(bounded(value)) : String(value);
}

/** A number, or text that is one. */
export function toNumber(value: Json): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && value.trim() && Number.isFinite(+value) ? +value : undefined;
}

export function typeName(value: Json | undefined): string {
  if (value === null || value === undefined) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export function parseJson(text: string): Json {
  spendText(text.length);
  return bounded(JSON.parse(text) as Json);
}

export function parseYaml(text: string): Json {
  // The parser takes microseconds for each character.
  spend(200 + text.length * 20);
  return bounded((parse(text, { logLevel: "error", uniqueKeys: false }) ?? null) as Json);
}
