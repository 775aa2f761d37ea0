import { posix } from "node:path";
import { spend } from "../values/budget.ts";
import { getter, isMap, type Json, type JsonMap, own, toText } from "../values/json.ts";
import { hasWildcard, wildcard } from "../values/wildcard.ts";
import { compileLeaf } from "./leaf.ts";

/** Why a value did not match. The path is filled in on the way up. */
interface Miss {
  type: "fail" | "forbidden" | "skip";
  path: string;
}

/** For each `()` and `^()` key that was looked for, whether it was ever found. */
type Sought = Map<string, boolean>;
type Matcher = (value: Json | undefined, sought?: Sought) => Miss | undefined;

/** `=(key)` is the anchor `=(` and the name `key`. A plain key has the anchor "". */
export function anchorOf(key: string): { anchor: string; name: string } {
  const [, anchor = "", name = key] = /^([+=X^<]?\()(.+)\)$/s.exec(key.trim()) ?? [];
  return { anchor, name };
}

/** Whether a key with one of these anchors lies anywhere inside. */
export function hasAnchor(value: Json, anchors: readonly string[]): boolean {
  spend(1);
  if (Array.isArray(value)) return value.some((item) => hasAnchor(item, anchors));
  if (!isMap(value)) return false;
  return Object.entries(value).some(
    ([key, item]) => anchors.includes(anchorOf(key).anchor) || hasAnchor(item, anchors),
  );
}

const LEADING = ["(", "=(", "X(", "^("];
const failure = (): Miss => ({ type: "fail", path: "" });

function under(step: string | number, miss: Miss): Miss {
  miss.path = `/${step}${miss.path}`;
  return miss;
}

function listMatcher(pattern: Json[]): Matcher {
  if (pattern[0] === undefined) return failure;
  const each = matcherOf(pattern[0]);
  return (list, sought) => {
    if (!Array.isArray(list)) return failure();
    let skipped: Miss | undefined;
    let passed = false;
    spend(list.length);
    for (let index = 0; index < list.length; index++) {
      const miss = each(list[index], sought);
      if (!miss) passed = true;
      else if (miss.type === "skip") skipped = under(index, miss);
      else return under(index, miss);
    }
    return passed ? undefined : skipped;
  };
}

/** What one key of a pattern asks of the value under it. */
function keyMatcher(anchor: string, pattern: Json, name: string, parent: string): Matcher {
  if (anchor === "X(")
    return (value) => (value === undefined ? undefined : { type: "forbidden", path: "" });
  if (anchor === "^(") {
    if (!Array.isArray(pattern)) throw new Error(`^(${name}) must hold a list`);
    const items = pattern.map((item) => matcherOf(item));
    return (list, sought) => {
      if (list === undefined) return undefined;
      const found = (item: Matcher): boolean =>
        Array.isArray(list) && list.some((element) => !item(element, sought));
      return items.every(found) ? undefined : failure();
    };
  }
  const inner = matcherOf(
    pattern,
    parent === "metadata" && /^(labels|annotations)$/.test(name),
    name,
  );
  if (anchor !== "(" && anchor !== "<(") return inner;
  return (value, sought) =>
    value === undefined || inner(value, sought) ? { type: "skip", path: "" } : undefined;
}

function orderedKeys(pattern: JsonMap): string[] {
  const rank = (key: string): number => {
    const { anchor } = anchorOf(key);
    if (LEADING.includes(anchor)) return 0;
    return anchor === "<(" || hasAnchor(pattern[key] ?? null, [...LEADING, "<("]) ? 1 : 2;
  };
  const keys = Object.keys(pattern).sort();
  const [leading = [], deep = [], plain = []] = [0, 1, 2].map((wanted) =>
    keys.filter((key) => rank(key) === wanted),
  );
  const global = (key: string): number => Number(anchorOf(key).anchor === "<(");
  return [...leading, ...deep.reverse().sort((a, b) => global(b) - global(a)), ...plain];
}

function wildcardGetter(name: string): (map: JsonMap) => Json | undefined {
  return (map) => {
    const keys = Object.keys(map);
    spend(keys.length * 2);
    return own(map, keys.filter((key) => wildcard(name, key)).sort()[0] ?? name);
  };
}

function mapMatcher(pattern: JsonMap, wildcardKeys: boolean, field: string): Matcher {
  const keys = orderedKeys(pattern).map((key) => {
    const { anchor, name } = anchorOf(key);
    if (anchor === "+(") throw new Error(`${key} belongs in a patch, not in a pattern`);
    return {
      key,
      name,
      get: wildcardKeys && hasWildcard(name) ? wildcardGetter(name) : getter(name),
      match: keyMatcher(anchor, pattern[key] ?? null, name, field),
      leading: LEADING.includes(anchor),
      optional: anchor !== "" && anchor !== "(",
      tracked: anchor === "(" || anchor === "^(",
      forgivable: anchor === "=(",
    };
  });
  return (map, sought) => {
    if (!isMap(map)) return failure();
    spend(keys.length);
    if (sought)
      for (const { key, get, tracked } of keys)
        if (tracked) sought.set(key, sought.get(key) === true || get(map) !== undefined);
    let deferred: Miss | undefined;
    let satisfied = false;
    for (const key of keys) {
      if (deferred && !satisfied && !key.leading) break;
      const value = key.get(map);
      const miss = value === undefined && key.optional ? undefined : key.match(value, sought);
      if (!miss) satisfied ||= key.leading;
      else if (miss.type === "skip" && key.forgivable) deferred = under(key.name, miss);
      else return under(key.name, miss);
    }
    return satisfied ? undefined : deferred;
  };
}

/** Compiles a pattern that has no variables left. */
export function matcherOf(pattern: Json, wildcardKeys = false, field = ""): Matcher {
  spend(20);
  if (Array.isArray(pattern)) return listMatcher(pattern);
  if (isMap(pattern)) return mapMatcher(pattern, wildcardKeys, field);
  if (pattern === "*")
    return (value) => (value === undefined || value === null ? failure() : undefined);
  const holds = compileLeaf(pattern);
  return (value) => {
    if (!Array.isArray(value)) return holds(value) ? undefined : failure();
    spend(value.length);
    return value.every(holds) ? undefined : failure();
  };
}

/** Replaces each `$(./../x)` with the leaf of the same pattern that it points to. */
function resolveReferences(value: Json, root: Json, path: string): Json {
  if (Array.isArray(value))
    return value.map((item, index) => resolveReferences(item, root, `${path}/${index}`));
  if (isMap(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        resolveReferences(item, root, `${path}/${encodeURIComponent(anchorOf(key).name)}`),
      ]),
    );
  if (typeof value !== "string") return value;
  const child = (parent: Json | undefined, step: string): Json | undefined =>
    Object.entries(parent ?? {}).find(
      ([key]) => anchorOf(key).name === decodeURIComponent(step),
    )?.[1];
  const reference = /(\\?)\$\(([<>!]?=?)([./][^()$]*)\)/g;
  return value.replace(reference, (whole, escaped: string, operator: string, to: string) => {
    if (escaped) return whole.slice(1);
    const found = posix.resolve(path, to).split("/").slice(1).reduce(child, root);
    if (found === undefined) throw new Error(`${whole} points to nothing in the pattern`);
    return operator + toText(found);
  });
}

export function withReferences(pattern: Json): Json {
  return resolveReferences(pattern, pattern, "");
}

/** What a pattern makes of a value: nothing if it matches. */
export type Verdict = { status: "fail" | "skip" | "error"; path: string } | undefined;

export function compilePattern(pattern: Json): (value: Json) => Verdict {
  const match = matcherOf(pattern);
  const tracks = hasAnchor(pattern, ["(", "^("]);
  return (value) => {
    const miss = match(value);
    if (!miss) return undefined;
    const path = `${miss.path}/`;
    if (miss.type === "skip") return { status: "skip", path };
    const sought: Sought = new Map();
    if (tracks && miss.type === "fail") match(value, sought);
    return { status: [...sought.values()].includes(false) ? "error" : "fail", path };
  };
}
