import { spend } from "../../values/budget.ts";
import { findAll, regex, replaceAll, search } from "../../values/regex.ts";
import { decodeBase64, join, replace, split, trim } from "../../values/text.ts";
import { def, type Overload } from "../overloads.ts";
import { bytes, optional, type Value } from "../values.ts";
import { format } from "./format.ts";

/** CEL counts code points, where JavaScript counts halves of some. */
function slice(text: string, from: number, to?: number): string {
  const chars = split(text, "");
  const end = to ?? chars.length;
  if (from < 0 || from > end || end > chars.length)
    throw new Error(`index out of range: ${from} to ${end}`);
  return chars.slice(from, end).join("");
}

function find(
  method: "indexOf" | "lastIndexOf",
  text: string,
  sought: string,
  from?: number,
): number {
  const found = text[method](sought, from === undefined ? undefined : slice(text, 0, from).length);
  return found < 0 ? -1 : split(text.slice(0, found), "").length;
}

function strings(list: Value[]): string[] {
  if (list.every((item) => typeof item === "string")) return list;
  throw new Error("join() needs a list of strings");
}

function matches(text: string, pattern: string, group: string, limit = -1): string[] {
  const found: string[] = [];
  for (const match of findAll(pattern, text)) {
    if (found.length === limit) break;
    found.push(match.group(group));
  }
  return found;
}

/** A pattern's one group if it has one, or else the whole match. */
function extract(text: string, pattern: string, limit?: number): string[] {
  if (regex(pattern).groupCount() > 1) throw new Error("the pattern may have at most one group");
  return matches(text, pattern, String(regex(pattern).groupCount()), limit);
}

const ESCAPES = new Map(
  Array.from('\x07\b\f\n\r\t\v\\"', (char, index) => [char, `\\${'abfnrtv\\"'[index]}`]),
);

function recased(text: string, letters: RegExp, method: "toLowerCase" | "toUpperCase"): string {
  spend(text.length >> 1);
  return text.replace(letters, (run) => run[method]());
}

const TWO = ["string", "string"] as const;

export const STRINGS: Overload[] = [
  def(".startsWith", TWO, (text, prefix) => text.startsWith(prefix)),
  def(".endsWith", TWO, (text, suffix) => text.endsWith(suffix)),
  def(".contains", TWO, (text, part) => text.includes(part)),
  def(".matches matches", TWO, (text, pattern) => search(pattern, text)),
  def(".charAt", ["string", "index"], (text, index) => split(slice(text, index), "")[0] ?? ""),
  ...(["indexOf", "lastIndexOf"] as const).flatMap((name) => [
    def(`.${name}`, TWO, (text, sought) => find(name, text, sought)),
    def(`.${name}`, [...TWO, "index"], (text, sought, from) => find(name, text, sought, from)),
  ]),
  def(".lowerAscii", ["string"], (text) => recased(text, /[A-Z]+/g, "toLowerCase")),
  def(".upperAscii", ["string"], (text) => recased(text, /[a-z]+/g, "toUpperCase")),
  def(".replace", [...TWO, "string"], (text, old, by) => replace(text, old, by)),
  def(".replace", [...TWO, "string", "index"], (text, old, by, count) =>
    replace(text, old, by, count),
  ),
  def(".split", TWO, (text, separator) => split(text, separator)),
  def(".split", [...TWO, "index"], (text, separator, limit) => split(text, separator, limit)),
  def(".substring", ["string", "index"], (text, from) => slice(text, from)),
  def(".substring", ["string", "index", "index"], (text, from, to) => slice(text, from, to)),
  def(".trim", ["string"], (text) => trim(text, (char) => /\p{White_Space}/u.test(char))),
  def(".reverse", ["string"], (text) => split(text, "").reverse().join("")),
  def(".join", ["list"], (list) => join(strings(list), "")),
  def(".join", ["list", "string"], (list, separator) => join(strings(list), separator)),
  def(".format", ["string", "list"], format),
  def(
    "strings.quote",
    ["string"],
    (text) =>
      `"${join(
        split(text, "").map((char) => ESCAPES.get(char) ?? char),
        "",
      )}"`,
  ),
  def("base64.encode", ["bytes"], (buffer) => buffer.toString("base64")),
  def("base64.decode", ["string"], (text) => bytes(decodeBase64(text))),

  def(".find", TWO, (text, pattern) => matches(text, pattern, "0", 1)[0] ?? ""),
  def(".findAll", TWO, (text, pattern) => matches(text, pattern, "0")),
  def(".findAll", [...TWO, "index"], (text, pattern, limit) => matches(text, pattern, "0", limit)),
  def("regex.extract", TWO, (text, pattern) => optional(extract(text, pattern, 1)[0])),
  def("regex.extractAll", TWO, (text, pattern) => extract(text, pattern)),
  def("regex.replace", [...TWO, "string"], (text, pattern, by) => {
    const groups = by.replace(/\$|\\(\d)|\\\\/g, (found, digit?: string) =>
      digit ? `\${${digit}}` : found === "$" ? "$$" : "\\",
    );
    return replaceAll(pattern, text, groups, false);
  }),
].flat();
