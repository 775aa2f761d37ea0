import * as z from "zod";
import type { Seen } from "../operator/watch.ts";

/** {@link Seen} as Redis holds it. Empty fields are left out, since there is one for every object. */
export const storedSeen = z.object({
  name: z.string(),
  namespace: z.string().optional(),
  uid: z.string(),
  resourceVersion: z.string(),
  generation: z.number().optional(),
  labels: z.record(z.string(), z.string()).default(() => ({})),
  owners: z
    .array(
      z.object({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() }),
    )
    .default(() => []),
  deleting: z.boolean().default(false),
  annotationsDigest: z.string().default(""),
  fields: z.unknown().default(() => ({})),
  /** The keys that it maps to, so that `kubeloop why` can go from an object to its work. */
  wakes: z.array(z.string()).optional(),
});

export type Indexed = Seen & { wakes?: string[] };

function unlessEmpty<T>(value: T): T | undefined {
  return Object.keys(value ?? {}).length > 0 ? value : undefined;
}

export function encodeSeen(seen: Indexed): string {
  return JSON.stringify({
    ...seen,
    labels: unlessEmpty(seen.labels),
    owners: unlessEmpty(seen.owners),
    fields: unlessEmpty(seen.fields),
    wakes: unlessEmpty(seen.wakes),
    deleting: seen.deleting || undefined,
    annotationsDigest: seen.annotationsDigest || undefined,
  });
}
