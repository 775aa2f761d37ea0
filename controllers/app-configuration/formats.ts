import { parse, type ScalarTag, stringify } from "yaml";
import { type Json, type JsonObject, NumberText, parseJson, printJson, sorted } from "./json.ts";
import type { DataOptions } from "./provider.ts";
import { lookUp, nest } from "./tree.ts";

/** A setting's text, and what it means if its content type is JSON. */
export interface Value {
  text: string | null;
  json?: Json;
}
export type Values = ReadonlyMap<string, Value>;
type Data = Record<string, string>;

const numberText: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value) => value instanceof NumberText,
  test: /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/,
  resolve: (text) => new NumberText(text),
  stringify: ({ value }) => (value as NumberText).text,
};

function printYaml(document: JsonObject): string {
  return stringify(document, {
    customTags: (tags) => [numberText, ...tags],
    // Many readers still take a bare `on` or `1:30` for a boolean or a number.
    compat: "yaml-1.1",
    sortMapEntries: true,
    aliasDuplicateObjects: false,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
}

function parseYaml(text: string): unknown {
  return parse(text, {
    customTags: (tags) => [numberText, ...tags],
    mapAsMap: true,
    uniqueKeys: false,
  });
}

const ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\f": "f" };
const UNESCAPES = new Map(Object.entries(ESCAPES).map(([char, letter]) => [letter, char]));

function escapeChar(char: string): string {
  if (/[ -~]/.test(char)) return `\\${char}`;
  return `\\${ESCAPES[char] ?? `u${char.charCodeAt(0).toString(16).padStart(4, "0")}`}`;
}

function unescaped(text: string): string {
  return text.replace(/\\(u[\da-f]{4}|.)/g, (_, code: string) =>
    code.length > 1
      ? String.fromCharCode(Number.parseInt(code.slice(1), 16))
      : (UNESCAPES.get(code) ?? code),
  );
}

/** In ASCII, which Java reads alike as ISO 8859-1 and as UTF-8. */
function printProperties(entries: [string, string][]): string {
  const lines = sorted(entries).map(
    ([key, text]) =>
      `${key.replace(/[\\=:#!]|[^!-~]/g, escapeChar)}=${text.replace(/^ |\\|[^ -~]/g, escapeChar)}`,
  );
  return lines.join("\n");
}

function parseProperties(text: string): JsonObject {
  const lines = [...text.matchAll(/^((?:\\.|[^\\=\n])*)=(.*)$/gm)];
  return new Map(lines.map(([, key = "", value = ""]) => [unescaped(key), unescaped(value)]));
}

/** The root of a `json` or `yaml` file. */
export function toDocument(values: Values, { separator }: DataOptions): JsonObject {
  const flat: JsonObject = new Map();
  for (const [key, { text, json = text }] of values) flat.set(key, json);
  return separator ? nest(flat, separator) : flat;
}

/** The `data` that holds one `json` or `yaml` file. */
export function encodeFile(document: JsonObject, { type, key = "" }: DataOptions): Data {
  return { [key]: type === "yaml" ? printYaml(document) : printJson(document) };
}

/** Reads back the file in a `data` that this module made. */
export function decodeFile(data: Data, { type, key = "" }: DataOptions): JsonObject {
  const text = Object.hasOwn(data, key) ? (data[key] ?? "") : "";
  if (type === "properties") return parseProperties(text);
  const document = type === "yaml" ? parseYaml(text) : parseJson(text, key, Infinity);
  return document instanceof Map ? (document as JsonObject) : new Map();
}

/** The `data` of a ConfigMap or, before base64, of a Secret. */
export function toData(values: Values, options: DataOptions = { type: "default" }): Data {
  const { type, key: file = "" } = options;
  if (values.size === 0) return {};
  if (type === "json" || type === "yaml") return encodeFile(toDocument(values, options), options);
  const entries = [...values].flatMap(([key, { text }]): [string, string][] =>
    text === null ? [] : [[key, text]],
  );
  return type === "default" ? Object.fromEntries(entries) : { [file]: printProperties(entries) };
}

/** The reverse of {@link toData}, for plain strings: finds the text that a key was given. */
export function textsIn(
  data: Data,
  options: DataOptions = { type: "default" },
): (key: string) => string | undefined {
  const { type, separator } = options;
  const document = type === "default" ? new Map(Object.entries(data)) : decodeFile(data, options);
  return (key) => {
    const found = lookUp(document, separator ? key.split(separator) : [key]);
    return typeof found === "string" ? found : undefined;
  };
}
