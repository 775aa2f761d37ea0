import { spend } from "./budget.ts";

export function hasWildcard(pattern: string): boolean {
  return pattern.includes("*") || pattern.includes("?");
}

/** `*` is any run of characters and `?` is one. It backtracks only to the last star. */
export function wildcard(pattern: string, text: string): boolean {
  if (pattern === text || pattern === "*") return true;
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    const char = pattern[p];
    if (char === "*") {
      star = p++;
      if (p === pattern.length) return true;
      resume = t;
    } else if (char === "?" || char === text[t]) {
      t += char === "?" && (text.codePointAt(t) ?? 0) > 0xffff ? 2 : 1;
      p++;
    } else if (star < 0) {
      return false;
    } else {
      spend((t - resume + 1) / 8);
      p = star + 1;
      t = ++resume;
    }
  }
  spend(1 + (t >> 3));
  while (pattern[p] === "*") p++;
  return p === pattern.length;
}

export function anyWildcard(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => wildcard(pattern, text));
}
