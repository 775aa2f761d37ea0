import { isRecord, type KubeObject, LAST_APPLIED } from "../operator/object.ts";
import type { FieldTree, Seen } from "../operator/watch.ts";

function pick(value: unknown, tree: FieldTree | true): unknown {
  if (tree === true) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, tree) ?? null);
  if (!isRecord(value)) return undefined;
  const picked = Object.entries(tree).map(
    ([field, below]) =>
      [field, Object.hasOwn(value, field) ? pick(value[field], below) : undefined] as const,
  );
  return Object.fromEntries(picked.filter(([, item]) => item !== undefined));
}

/** Reduces an object to what predicates and mappers may see, and so to what Redis may hold. */
export function toSeen(
  object: KubeObject,
  fields: FieldTree,
  digest: (value: string) => string,
): Seen {
  const { metadata } = object;
  const { [LAST_APPLIED]: _body, ...annotations } = metadata.annotations ?? {};
  const annotated = Object.keys(annotations).length > 0;
  return {
    name: metadata.name,
    namespace: metadata.namespace,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    generation: metadata.generation,
    labels: metadata.labels ?? {},
    owners: (metadata.ownerReferences ?? []).map(({ apiVersion, kind, name, uid }) => ({
      apiVersion,
      kind,
      name,
      uid,
    })),
    deleting: metadata.deletionTimestamp !== undefined,
    annotationsDigest: annotated ? digest(JSON.stringify(annotations)).slice(0, 12) : "",
    fields: pick(
      fields.metadata ? { ...object, metadata: { ...metadata, annotations } } : object,
      fields,
    ),
  };
}
