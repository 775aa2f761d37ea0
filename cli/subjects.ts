import { closest, distance } from "fastest-levenshtein";
import { SetupError } from "../operator/errors.ts";
import { isKind, spellingsOf } from "../operator/kind-names.ts";
import { keyOf, type ObjectRef } from "../operator/object.ts";
import type { StoredKind } from "../queue/gates.ts";
import type { ControllerInfo } from "../queue/presence.ts";
import type { Store } from "../queue/store.ts";

/** What a person named on the command line, as the keys that do its work. */
export interface Subject {
  keys: { info: ControllerInfo; key: string }[];
  /** Set when it is an object that only wakes other keys. */
  object?: { kind: StoredKind; ref: ObjectRef };
  /** Controllers in which a `lookup` finds more of its keys. */
  lookups: string[];
}

function unknownName(typed: string, catalog: readonly ControllerInfo[]): SetupError {
  const kinds = catalog.flatMap(({ watches }) => watches.map(({ kind }) => kind));
  const names = [...kinds.flatMap(spellingsOf), ...catalog.map(({ name }) => name)];
  const known = [...new Set(kinds.map(({ kind }) => kind))].join(", ");
  const nearest = names.length > 0 ? closest(typed.toLowerCase(), names) : "";
  const near = nearest && distance(typed.toLowerCase(), nearest) <= typed.length / 2;
  const guess = near ? ` Did you mean "${nearest}"?` : "";
  return new SetupError(
    `"${typed}" is not a kind or a controller of this operator.${guess}\nKinds: ${known}\nControllers: ${catalog.map(({ name }) => name).join(", ")}`,
  );
}

/** The controller of this name, or those that reconcile this kind, or else those that watch it. */
export function controllersFor(
  catalog: readonly ControllerInfo[],
  typed: string,
): ControllerInfo[] {
  const found = [
    catalog.filter((info) => info.name === typed),
    catalog.filter((info) => info.for && isKind(info.for, typed)),
    catalog.filter(({ watches }) => watches.some(({ kind }) => isKind(kind, typed))),
  ].find((matches) => matches.length > 0);
  if (!found) throw unknownName(typed, catalog);
  return found;
}

/** Resolves `kind/name`, or `controller/key`. */
export async function findSubject(
  store: Store,
  typed: string,
  name: string,
  namespace: string,
): Promise<Subject> {
  const catalog = await store.presence.catalog();
  const refIn = (kind: StoredKind): ObjectRef =>
    kind.scope === "Cluster" ? { name } : { namespace, name };
  const own = catalog.flatMap((info) => {
    if (!(info.for && isKind(info.for, typed)) && info.name !== typed) return [];
    return { info, key: info.for && !name.includes("/") ? keyOf(refIn(info.for)) : name };
  });
  if (own.length > 0) return { keys: own, lookups: [] };

  const subject: Subject = { keys: [], lookups: [] };
  for (const info of controllersFor(catalog, typed)) {
    const keys = new Set<string>();
    for (const { id, kind, lookup } of info.watches.filter((watch) => isKind(watch.kind, typed))) {
      subject.object = { kind, ref: refIn(kind) };
      const [seen] = await store.index(id).read([keyOf(subject.object.ref)]);
      for (const key of seen?.wakes ?? []) keys.add(key);
      if (seen && lookup) subject.lookups.push(info.name);
    }
    // Behind a closed gate nothing is watched, but the controller's fixed keys can still say so.
    for (const key of keys.size === 0 && info.gate ? info.keys : keys)
      subject.keys.push({ info, key });
  }
  return subject;
}

/** What a person must be told of the keys that cannot be shown. */
export function lookupWords({ lookups }: Subject): string {
  if (lookups.length === 0) return "";
  return `A lookup finds the keys that it wakes in ${lookups.join(" and ")}, and they are not recorded. Name one of them instead, or see the failing ones in \`kubeloop status\`.`;
}
