import { visit } from "jsonc-parser";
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
  const result: Json[] = [];
  const open: (Json[] | JsonObject)[] = [result];
  let property = "";
  const add = (value: Json): void => {
    const parent = open.at(-1);
    if (parent instanceof Map) parent.set(property, value);
    else parent?.push(value);
  };
  const begin = (container: Json[] | JsonObject): void => {
    if (open.length > maxDepth) throw tooDeep(key);
    add(container);
    open.push(container);
  };
  try {
    visit(text, {
      onObjectBegin: () => begin(new Map()),
      onArrayBegin: () => begin([]),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty: (name) => void (property = name),
      onLiteralValue: (value: Json | number, at, length) =>
        add(typeof value === "number" ? new NumberText(text.slice(at, at + length)) : value),
      onError: () => {
        throw new SyntaxError();
      },
    });
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
  return result[0];
}

/** Compact JSON with sorted keys, so that the same input gives the same bytes. */
export function printJson(value: Json): string {
  if (value instanceof NumberText) return value.text;
  if (Array.isArray(value)) return `[${value.map(printJson).join()}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const members = sorted(value).map(([key, item]) => `${JSON.stringify(key)}:${printJson(item)}`);
  return `{${members.join()}}`;
}
