import { posix } from "node:path";
import ipaddr from "ipaddr.js";
import semver from "semver";
import { spend } from "../values/budget.ts";
import { decodeCertificate } from "../values/certificate.ts";
import { formatDuration, parseDuration } from "../values/duration.ts";
import { parseImage } from "../values/image.ts";
import { equal, isMap, own, parseJson, parseYaml, toText } from "../values/json.ts";
import { compare } from "../values/compare.ts";
import { randomMatch } from "../values/random.ts";
import { replaceAll, search } from "../values/regex.ts";
import { decodeBase64, hash, replace, split, trim } from "../values/text.ts";
import { formatTime, parseTime, type Time, toCron } from "../values/time.ts";
import { wildcard } from "../values/wildcard.ts";
import { fn, type JmesFunction, keysOf } from "./functions.ts";

const ONE = ["string"] as const;
const TWO = ["string", "string"] as const;
const THREE = ["string", "string", "string"] as const;
const REPLACING = ["string", "string|number", "string|number"] as const;

function timeOf(text: string, layout?: string): Time {
  spend(200);
  return parseTime(text, layout);
}

function durationMs(text: string): number {
  const nanos = parseDuration(text);
  if (nanos === undefined) throw new Error(`${JSON.stringify(text)} is not a duration like 1h30m`);
  return Number(nanos) / 1e6;
}

const utc = (ms: number): string => formatTime({ ms, offsetMinutes: 0 });
const between = (from: number, to: number): string =>
  formatDuration(BigInt(to - from) * 1_000_000n);

/** Terms are joined by spaces and `||`. The library lacks `!1.2.3`, so negation is done here. */
function inRange(version: string, range: string): boolean {
  spend(200 + range.length * 50);
  const holds = (term: string): boolean => {
    const parsed = new semver.Range(term.replace(/^(!=?|==)/, ""), { includePrerelease: true });
    return parsed.test(new semver.SemVer(version)) !== term.startsWith("!");
  };
  const alternatives = range.replace(/([<>=!]) +/g, "$1").split("||");
  return alternatives.some((terms) => terms.trim().split(/ +/).every(holds));
}

/** Names are not resolved, since evaluation does no I/O: only `localhost` counts as internal. */
function isExternal(url: string): boolean {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(host) ? ipaddr.process(host).range() === "unicast" : host !== "localhost";
}

/** The functions that Kyverno policies may call beyond the standard ones. */
export const CUSTOM: Record<string, JmesFunction> = {
  base64_decode: fn(ONE, (text) => decodeBase64(text).toString()),
  base64_encode: fn(ONE, (text) => Buffer.from(text).toString("base64")),
  compare: fn(TWO, (a, b) => compare(a, b)),
  equal_fold: fn(TWO, (a, b) => a.toLowerCase() === b.toLowerCase()),
  image_normalize: fn(ONE, (text) => parseImage(text).reference),
  is_external_url: fn(ONE, isExternal),
  items: fn(["any", "string", "string"], (collection, keyName, valueName) => {
    if (Array.isArray(collection))
      return collection.map((value, index) => ({ [keyName]: index, [valueName]: value }));
    if (!isMap(collection)) throw new Error("items() needs a map or a list");
    return keysOf(collection)
      .sort()
      .map((key) => ({ [keyName]: key, [valueName]: collection[key] ?? null }));
  }),
  label_match: fn(["object", "object"], (wanted, labels) =>
    keysOf(wanted).every((key) => equal(wanted[key], own(labels, key))),
  ),
  lookup: fn(["any", "string|number"], (collection, key) => {
    if (Array.isArray(collection) && typeof key === "number") return collection[key] ?? null;
    if (isMap(collection) && typeof key === "string") return own(collection, key) ?? null;
    throw new Error("lookup() needs a map and a string, or a list and a number");
  }),
  md5: fn(ONE, (text) => hash("md5", text)),
  object_from_lists: fn(["array", "array"], (keys, values) =>
    Object.fromEntries(keys.map((key, index) => [toText(key), values[index] ?? null])),
  ),
  parse_json: fn(ONE, parseJson),
  parse_yaml: fn(ONE, parseYaml),
  path_canonicalize: fn(ONE, (path) => posix.normalize(path).replace(/(?<=.)\/$/, "")),
  pattern_match: fn(["string", "string|number"], (pattern, text) => wildcard(pattern, `${text}`)),
  random: fn(ONE, (pattern, { random }) => randomMatch(pattern, random)),
  regex_match: fn(["string", "string|number"], (pattern, text) => search(pattern, `${text}`)),
  regex_replace_all: fn(REPLACING, (re, text, by) => replaceAll(re, `${text}`, `${by}`, false)),
  regex_replace_all_literal: fn(REPLACING, (re, text, by) =>
    replaceAll(re, `${text}`, `${by}`, true),
  ),
  replace: fn([...THREE, "number"], (text, old, by, count) => replace(text, old, by, count)),
  replace_all: fn(THREE, (text, old, by) => replace(text, old, by)),
  semver_compare: fn(TWO, inRange),
  sha1: fn(ONE, (text) => hash("sha1", text)),
  sha256: fn(ONE, (text) => hash("sha256", text)),
  split: fn(TWO, (text, separator) => split(text, separator)),
  time_add: fn(TWO, (text, duration) => {
    const time = timeOf(text);
    return formatTime({ ...time, ms: time.ms + durationMs(duration) });
  }),
  time_after: fn(TWO, (a, b) => timeOf(a).ms > timeOf(b).ms),
  time_before: fn(TWO, (a, b) => timeOf(a).ms < timeOf(b).ms),
  time_between: fn(
    THREE,
    (time, from, to) => timeOf(from).ms < timeOf(time).ms && timeOf(time).ms < timeOf(to).ms,
  ),
  time_diff: fn(TWO, (from, to) => between(timeOf(from).ms, timeOf(to).ms)),
  time_now: fn([], ({ now }) => utc(now())),
  time_now_utc: fn([], ({ now }) => utc(now())),
  time_parse: fn(TWO, (layout, text) =>
    // A layout that is one number means seconds since 1970.
    /^\d{9,}$/.test(layout) ? utc(Number(text) * 1000) : formatTime(timeOf(text, layout)),
  ),
  time_since: fn(THREE, (layout, from, to, { now }) =>
    between(timeOf(from, layout).ms, to ? timeOf(to, layout).ms : now()),
  ),
  time_to_cron: fn(ONE, (text) => toCron(timeOf(text))),
  time_truncate: fn(TWO, (text, duration) => {
    const [time, step] = [timeOf(text), durationMs(duration)];
    return formatTime({ ...time, ms: step > 0 ? Math.floor(time.ms / step) * step : time.ms });
  }),
  time_utc: fn(ONE, (text) => utc(timeOf(text).ms)),
  to_boolean: fn(ONE, (text) => {
    if (!/^(true|false)$/i.test(text)) throw new Error("to_boolean() needs true or false");
    return text.toLowerCase() === "true";
  }),
  to_lower: fn(ONE, (text) => text.toLowerCase()),
  to_upper: fn(ONE, (text) => text.toUpperCase()),
  trim: fn(TWO, (text, chars) => {
    const cut = new Set(chars);
    return trim(text, (char) => cut.has(char));
  }),
  trim_prefix: fn(TWO, (text, prefix) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
  truncate: fn(["string", "number"], (text, length) =>
    Array.from(text).slice(0, Math.max(length, 0)).join(""),
  ),
  x509_decode: fn(ONE, decodeCertificate),
};
