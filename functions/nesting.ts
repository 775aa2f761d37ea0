import { MAX_NESTING } from "../operator/object.ts";

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** Parsing megabytes of brackets would take a hundred times their size in memory. */
export function nestsTooDeeply(json: string): boolean {
  // Counting is several times faster than following the quotes, and clears nearly every body.
  if (json.length <= MAX_NESTING || countOf("{", json) + countOf("[", json) <= MAX_NESTING)
    return false;
  let [depth, quoted] = [0, false];
  for (let at = 0; at < json.length && depth <= MAX_NESTING; at++) {
    const character = json[at];
    if (character === '"') quoted = !quoted;
    else if (character === "\\") at++;
    else if (!quoted && (character === "[" || character === "{")) depth++;
    else if (!quoted && (character === "]" || character === "}")) depth--;
  }
  return depth > MAX_NESTING;
}
