import type { Resource } from "./resource.ts";

type Named = Pick<Resource, "group" | "version" | "kind" | "plural" | "shortNames">;

/** Every spelling that kubectl takes for a kind, in lower case. */
export function spellingsOf({ group, version, kind, plural, shortNames }: Named): string[] {
  const bare = [kind.toLowerCase(), plural, ...shortNames];
  return group
    ? bare.flatMap((name) => [name, `${name}.${group}`, `${name}.${version}.${group}`])
    : bare;
}

/** Why a key cannot name an object of this kind, if it cannot. */
export function keyProblem(
  { kind, scope }: Pick<Resource, "kind" | "scope">,
  key: string,
): string | undefined {
  const form = scope === "Cluster" ? "name" : "namespace/name";
  const parts = key.split("/");
  const fits =
    parts.length === form.split("/").length &&
    parts.every((part) => /^(?!\.\.?$)[^%]+$/.test(part));
  return fits
    ? undefined
    : `${JSON.stringify(key)} cannot be the key of a ${kind}, which has the form ${form}`;
}

export function isKind(kind: Named, typed: string): boolean {
  return spellingsOf(kind).includes(typed.toLowerCase());
}
