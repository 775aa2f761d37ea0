import type { Resource } from "./resource.ts";

type Named = Pick<Resource, "group" | "version" | "kind" | "plural" | "shortNames">;

/** Every spelling that kubectl takes for a kind, in lower case. */
export function spellingsOf({ group, version, kind, plural, shortNames }: Named): string[] {
  const bare = [kind.toLowerCase(), plural, ...shortNames];
  return group
    ? bare.flatMap((name) => [name, `${name}.${group}`, `${name}.${version}.${group}`])
    : bare;
}

export function isKind(kind: Named, typed: string): boolean {
  return spellingsOf(kind).includes(typed.toLowerCase());
}
