import { createHash } from "node:crypto";
import { spend, spendText } from "./budget.ts";

/** At most `limit` parts, the last holding the rest. A negative limit is none. */
export function split(text: string, separator: string, limit = -1): string[] {
  if (limit === 0) return [];
  const parts = separator ? text.split(separator) : Array.from(text);
  spend(parts.length);
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

export function join(parts: readonly string[], separator: string): string {
  spend(parts.length);
  spendText(parts.reduce((total, part) => total + part.length + separator.length, 0));
  return parts.join(separator);
}

/** Replaces literal text `count` times, or everywhere if that is negative. */
export function replace(text: string, old: string, replacement: string, count = -1): string {
  const parts = old ? split(text, old) : ["", ...split(text, ""), ""];
  if (count < 0 || count >= parts.length - 1) return join(parts, replacement);
  return join(parts.slice(0, count + 1), replacement) + old + join(parts.slice(count + 1), old);
}

/** Cuts from both ends the characters that `unwanted` picks. */
export function trim(text: string, unwanted: (char: string) => boolean): string {
  const chars = split(text, "");
  const kept = (char: string): boolean => !unwanted(char);
  return chars.slice(Math.max(chars.findIndex(kept), 0), chars.findLastIndex(kept) + 1).join("");
}

export function decodeBase64(text: string): Buffer {
  if (!/^[A-Za-z0-9+/\r\n]*={0,2}\s*$/.test(text)) throw new Error("the text is not base64");
  return Buffer.from(text, "base64");
}

export function hash(algorithm: string, text: string): string {
  spend(50);
  return createHash(algorithm).update(text).digest("hex");
}

/** The namespace and name in a service account's user name. Both are empty for other users. */
export function serviceAccountOf(username: string): { namespace: string; name: string } {
  const [, namespace = "", name = ""] = /^system:serviceaccount:([^:]+):(.+)$/.exec(username) ?? [];
  return { namespace, name };
}
