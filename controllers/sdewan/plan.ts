/** Decides, for a CNF as a whole, which resource gets each name and what is written or removed. */
import { ORDER } from "./check.ts";
import { type Collection, idOf, referencesOf, storeKeysOf, type Wire } from "./collections.ts";
import type { Entry } from "./entries.ts";

export type Wanted = Entry & { wire: Wire };

export interface Plan {
  /** By the id of the object on the CNF. */
  owners: ReadonlyMap<string, Entry>;
  /** To be on every pod, in this order. */
  wanted: Wanted[];
  /** To be on no pod. */
  unwanted: Entry[];
}

type Rank = (entry: Entry) => string | number;

function sorted<E extends Entry>(entries: readonly E[], ...ranks: Rank[]): E[] {
  const ranked = entries.map((entry) => ({ entry, values: ranks.map((rank) => rank(entry)) }));
  ranked.sort(({ values: a }, { values: b }) => {
    const at = a.findIndex((value, position) => value !== b[position]);
    return at < 0 ? 0 : (a[at] ?? 0) < (b[at] ?? 0) ? -1 : 1;
  });
  return ranked.map(({ entry }) => entry);
}

const SENIORITY: Rank[] = [
  ({ claimed }) => (claimed ? 0 : 1),
  ({ deleting }) => (deleting ? 1 : 0),
  ({ object }) => object.metadata.creationTimestamp,
  ({ title }) => title,
];

/** An edit must not take a name from a resource that is already using it. */
const appliedFirst: Rank = ({ object: { status, metadata } }) =>
  status?.appliedGeneration === metadata.generation ? 0 : 1;

function hasWire(entry: Entry): entry is Wanted {
  return entry.wire !== undefined;
}

function conflict(entry: Entry, what: string, owner: Entry): void {
  if (!entry.deleting)
    entry.problems.push(`Conflict: ${owner.title} has the ${what} on this CNF. Use another name`);
}

/** A resource that loses its name never touches the object, even when it is deleted. */
function chooseOwners(entries: readonly Entry[]): Map<string, Entry> {
  const owners = new Map<string, Entry>();
  for (const entry of sorted(entries, ...SENIORITY)) {
    const owner = owners.get(entry.id);
    if (owner) conflict(entry, `${entry.collection.noun} ${entry.name}`, owner);
    else if (entry.claimed || entry.wire) owners.set(entry.id, entry);
  }
  return owners;
}

function withoutKeyClashes(entries: readonly Wanted[]): Wanted[] {
  const holders = new Map<string, Entry>();
  return sorted(entries, appliedFirst, ...SENIORITY).filter((entry) => {
    const keys = storeKeysOf(entry.collection, entry.wire);
    for (const key of keys) {
      const holder = holders.get(key);
      if (!holder) continue;
      conflict(entry, key, holder);
      return false;
    }
    for (const key of keys) holders.set(key, entry);
    return true;
  });
}

/** The ids of the objects that one object refers to. */
export function referredIds(collection: Collection, object: Wire): string[] {
  const target = collection.refers?.to;
  return target ? referencesOf(collection, object).map((name) => idOf(target, name)) : [];
}

/** Also records, on each entry that is left out or held back, the reason. */
export function planFor(entries: readonly Entry[]): Plan {
  const owners = chooseOwners(entries);
  const all = [...owners.values()];
  const wanted = withoutKeyClashes(all.filter(hasWire).filter(({ deleting }) => !deleting));
  const users = new Map(
    wanted.flatMap((user) => referredIds(user.collection, user.wire).map((id) => [id, user])),
  );
  const unwanted: Entry[] = [];
  for (const entry of all.filter(({ deleting }) => deleting)) {
    const user = users.get(entry.id);
    if (!user) {
      unwanted.push(entry);
      continue;
    }
    // While it is held, a new pod still needs it for the sake of its users.
    entry.problems.push(`It is used by ${user.title}. Delete or edit that first`);
    if (hasWire(entry)) wanted.push(entry);
  }
  const order: Rank = ({ object }) => Number(object.metadata.annotations?.[ORDER] ?? 0);
  return { owners, wanted: sorted(wanted, order, ({ name }) => name), unwanted };
}
