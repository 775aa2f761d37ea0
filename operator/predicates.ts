import { isDeepStrictEqual } from "node:util";
import { groupVersionOf, keyOf } from "./object.ts";
import type { Resource } from "./resource.ts";
import type { Keys, Predicate, Seen } from "./watch.ts";

/** Every update, status included. */
export const anyChange: Predicate = () => true;

/** The generation moved, which for most kinds means the spec did. */
export const generationChanged: Predicate = (a, b) => a.generation !== b.generation;

export const labelsChanged: Predicate = (a, b) => !isDeepStrictEqual(a.labels, b.labels);

export const annotationsChanged: Predicate = (a, b) => a.annotationsDigest !== b.annotationsDigest;

/** Any of the fields that the watch declares changed. */
export const fieldsChanged: Predicate = (a, b) => !isDeepStrictEqual(a.fields, b.fields);

export const deletionStarted: Predicate = (a, b) => a.deleting !== b.deleting;

/** Passes when any of the predicates does. */
export function anyOf<Fields>(...predicates: Predicate<Fields>[]): Predicate<Fields> {
  return (before, after) => predicates.some((predicate) => predicate(before, after));
}

/** Spec, labels, annotations or the start of deletion, but not status. */
export const specChanged: Predicate = anyOf(
  generationChanged,
  deletionStarted,
  annotationsChanged,
  labelsChanged,
);

/** Maps an object to the one in its namespace that this label names. */
export function sameLabel(label: string): (object: Seen) => Keys {
  return ({ namespace, labels }) => {
    const name = labels[label];
    return name ? keyOf({ namespace, name }) : undefined;
  };
}

/** Maps an object to its owners of this kind. */
export function ownersOf(kind: Resource): (object: Pick<Seen, "namespace" | "owners">) => string[] {
  return ({ namespace, owners }) =>
    owners
      .filter(
        (owner) =>
          owner.kind === kind.kind && groupVersionOf(owner.apiVersion).group === kind.group,
      )
      .map(({ name }) => keyOf(kind.scope === "Cluster" ? { name } : { namespace, name }));
}
