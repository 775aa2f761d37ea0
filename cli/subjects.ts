import { closest } from "fastest-levenshtein";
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
}

function unknownName(typed: string, catalog: readonly ControllerInfo[]): SetupError {
  const kinds = catalog.flatMap(({ watches }) => watches.map(({ kind }) => kind));
  const names = [...kinds.flatMap(spellingsOf), ...catalog.map(({ name }) => name)];
  const known = [...new Set(kinds.map(({ kind }) => kind))].join(", ");
  const guess = names.length > 0 ? ` Did you mean "${closest(typed.toLowerCase(), names)}"?` : "";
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
  if (own.length > 0) return { keys: own };

  const subject: Subject = { keys: [] };
  for (const info of controllersFor(catalog, typed)) {
    const keys = new Set<string>();
    for (const { id, kind } of info.watches.filter((watch) => isKind(watch.kind, typed))) {
      subject.object = { kind, ref: refIn(kind) };
      const [seen] = await store.index(id).read([keyOf(subject.object.ref)]);
      for (const key of seen?.wakes ?? []) keys.add(key);
    }
    // Behind a closed gate nothing is watched, but the controller's fixed keys can still say so.
    for (const key of keys.size === 0 && info.gate ? info.keys : keys)
      subject.keys.push({ info, key });
  }
  return subject;
}
