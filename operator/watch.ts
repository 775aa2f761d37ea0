import type { Reader, Selector } from "./client.ts";
import { SetupError } from "./errors.ts";
import { isSecret } from "./kinds.ts";
import { isRecord, type KubeObject, LAST_APPLIED, type OwnerReference } from "./object.ts";
import type { Resource } from "./resource.ts";

/** What predicates and mappers see of an object. It is all that Redis holds of it. */
export interface Seen<Fields = unknown> {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  labels: Record<string, string>;
  owners: Pick<OwnerReference, "apiVersion" | "kind" | "name" | "uid">[];
  /** Whether it has a deletion timestamp. */
  deleting: boolean;
  /** Changes when any annotation does. */
  annotationsDigest: string;
  /** The parts of the object that the watch declares in `fields`. */
  fields: Fields;
}

/** Decides whether an update matters. Creations and deletions always do. */
export type Predicate<Fields = unknown> = (before: Seen<Fields>, after: Seen<Fields>) => boolean;

/** None, one or many keys. An object's key is `namespace/name`; see `keyOf`. */
export type Keys = string | readonly string[] | undefined;

/** Picks fields, as in `{ spec: { nodeName: true } }`. It reaches into each item of an array. */
export type Selection<T> = T extends readonly (infer Item)[]
  ? Selection<Item>
  : T extends object
    ? { [K in keyof T]?: true | Selection<NonNullable<T[K]>> }
    : never;

/** The part of `T` that a {@link Selection} picks. */
export type Picked<T, S> = S extends true
  ? T
  : T extends readonly (infer Item)[]
    ? Picked<Item, S>[]
    : { -readonly [K in keyof S & keyof T]?: Picked<NonNullable<T[K]>, S[K]> };

/** A {@link Selection} with its types erased. */
export interface FieldTree {
  [field: string]: true | FieldTree;
}

/** Which objects to watch, and which of their updates matter. */
export interface WatchFilter<T, S> extends Omit<Selector, "fieldSelector"> {
  /** Only the object of this name. */
  name?: string;
  /** Fields that `when` and `map` need. Without any outside `metadata`, no body is transferred. */
  fields?: S & Selection<T>;
  /** Default: `specChanged` for custom resources, `anyChange` for Kubernetes' own kinds. */
  when?: Predicate<Picked<T, S>>;
}

/** How an object becomes keys. It is asked about the old and the new object. */
type Mapper<Fields> =
  | {
      /** Pure and quick: it runs in the bridge. */
      map(object: Seen<Fields>, kind: Resource): Keys;
      lookup?: never;
    }
  | {
      /** For mappers that must read the cluster. It runs as a job, retried until it succeeds. */
      lookup(object: Seen<Fields>, client: Reader): Promise<Keys>;
      map?: never;
    };

/** The options of a watch, with their types erased. */
export interface WatchRule extends Omit<Selector, "fieldSelector"> {
  name?: string;
  fields?: FieldTree;
  when?: Predicate;
  map?: (object: Seen, kind: Resource) => Keys;
  lookup?: (object: Seen, client: Reader) => Promise<Keys>;
}

/** A kind to watch, and the keys that its changes wake. */
export interface Watch extends WatchRule {
  kind: Resource;
}

/** Keeps a Secret's values out of Redis, whatever a watch asks for. */
export function checkFields(kind: Resource, fields: FieldTree | undefined): void {
  if (!isSecret(kind) || !fields) return;
  const { metadata, type: _type, immutable: _immutable, ...rest } = fields;
  const annotations = isRecord(metadata) ? metadata.annotations : metadata;
  if (Object.keys(rest).length > 0 || annotations === true || annotations?.[LAST_APPLIED]) {
    throw new SetupError(
      "A watch on Secrets may declare only `type`, `immutable` and named metadata fields, because " +
        "declared fields are stored in Redis. Read the values in the reconcile instead.",
    );
  }
}

/**
 * Wakes keys when objects of another kind change.
 *
 * @example
 * watch(ConfigMap, { labels: "site", map: sameLabel("site") })
 */
export function watch<T extends KubeObject, const S = Record<never, never>>(
  kind: Resource<T>,
  options: WatchFilter<T, S> & Mapper<Picked<T, S>>,
): Watch {
  const rule = options as WatchRule;
  checkFields(kind, rule.fields);
  return { ...rule, kind };
}
