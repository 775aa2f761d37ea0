import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { quote, SyncError } from "./errors.ts";

/** A number as it was written, so that no digit is lost. */
export class NumberText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Objects are Maps, in which `__proto__` and `0` are keys like any other. */
export type JsonObject = Map<string, Json>;
export type Json = null | boolean | string | NumberText | Json[] | JsonObject;

/** The most levels in one value, and in one key that a separator splits. */
export const MAX_DEPTH = 64;

export function tooDeep(key: string): SyncError {
  return new SyncError(
    `The setting ${quote(key)} nests over ${MAX_DEPTH} levels deep. Flatten it.`,
  );
}

export function sorted<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
}

/** Parses the value of the setting `key`, comments allowed. `undefined` when it is not JSON. */
export function parseJson(text: string, key: string, maxDepth = MAX_DEPTH): Json | undefined {
  const convert = (node: ValueNode, depth: number): Json => {
    if (node.type === "String" || node.type === "Boolean") return node.value;
    if (node.type === "Number")
      return new NumberText(text.slice(node.loc.start.offset, node.loc.end.offset));
    if (node.type !== "Array" && node.type !== "Object") return null;
    if (depth > maxDepth) throw tooDeep(key);
    if (node.type === "Array") return node.elements.map(({ value }) => convert(value, depth + 1));
    return new Map(
      node.members.map(({ name, value }) => [
        name.type === "String" ? name.value : name.name,
        convert(value, depth + 1),
      ]),
    );
  };
  let root: ValueNode;
  try {
    root = parse(text, { mode: "jsonc" }).body;
  } catch (error) {
    // The parser recurses, so extreme nesting ends in a full stack.
    if (error instanceof RangeError) throw tooDeep(key);
    return undefined;
  }
  return convert(root, 1);
}

/** Compact JSON with sorted keys, so that the same input gives the same bytes. */
export function printJson(value: Json): string {
  if (value instanceof NumberText) return value.text;
  if (Array.isArray(value)) return `[${value.map(printJson).join()}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const members = sorted(value).map(([key, item]) => `${JSON.stringify(key)}:${printJson(item)}`);
  return `{${members.join()}}`;
}
