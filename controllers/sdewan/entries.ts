/** Reads the resources of one CNF, and works out the object that each one stands for. */
import {
  type Context,
  ignoreNotFound,
  keyOf,
  mapConcurrently,
  messageOf,
  Secret,
  secretText,
  TerminalError,
} from "../../operator/index.ts";
import { selectedIps } from "./applications.ts";
import { KEYS_FROM, missingKeys, problemWith } from "./check.ts";
import { CERTIFICATE_FIELDS, type Collection, idOf, type Wire } from "./collections.ts";
import { cnfKey, selectorOf } from "./keys.ts";
import { type Lookups, ROWS, type Row, SdewanApplication, type Synced } from "./kinds.ts";
import type { Settings } from "./settings.ts";

/** One resource, for the length of one run. */
export interface Entry {
  readonly row: Row;
  readonly collection: Collection;
  object: Synced;
  readonly name: string;
  /** Of its object on the CNF. */
  readonly id: string;
  /** Its kind, namespace and name, for messages. */
  readonly title: string;
  /**
   * It carries our finalizer, which goes on just before the first write. So this is the lasting
   * proof that the object of its name on the CNF is ours to replace and to delete.
   */
  claimed: boolean;
  readonly deleting: boolean;
  /** What the pods should hold. Without it, what they hold is left alone. */
  wire?: Wire;
  /** Stands for its certificates, which cannot be read back. */
  digest?: string;
  /** Why it is not in sync, or cannot go yet. */
  readonly problems: string[];
  /** Whether a problem may pass without any change that we watch. */
  retry?: boolean;
}

/** Records a problem that trying again may cure. */
export function setBack(entry: Entry, problem: string): void {
  entry.problems.push(problem);
  entry.retry = true;
}

/** Does a step for each entry, a few at a time. One that fails, fails alone. */
export async function forEach(
  entries: readonly Entry[],
  step: (entry: Entry) => Promise<unknown>,
): Promise<void> {
  await mapConcurrently(entries, (entry) =>
    step(entry).catch((error: unknown) => {
      if (error instanceof TerminalError) entry.problems.push(error.message);
      else setBack(entry, messageOf(error));
    }),
  );
}

/** Every resource of the run's CNF that is live, or that waits for us to let it go. */
export async function readEntries(ctx: Context, settings: Settings): Promise<Entry[]> {
  const lists = ROWS.map(async (row) => {
    // Older installations lack the CRDs of the newer kinds.
    const objects = await ctx.client.list(row.kind, selectorOf(ctx.key)).catch(ignoreNotFound);
    return (objects ?? []).map((object): Entry => {
      const { metadata } = object;
      return {
        row,
        collection: row.collection,
        object,
        name: metadata.name,
        id: idOf(row.collection, metadata.name),
        title: `${row.kind.kind} ${keyOf(metadata)}`,
        claimed: metadata.finalizers?.includes(row.finalizer) ?? false,
        deleting: metadata.deletionTimestamp !== undefined,
        problems: [],
      };
    });
  });
  return (await Promise.all(lists))
    .flat()
    .filter(({ object }) => cnfKey(settings, object.metadata) === ctx.key)
    .filter(({ claimed, deleting }) => claimed || !deleting);
}

/** Fills in the keys that the spec leaves out, from the Secret that the resource names. */
async function withKeys({ client }: Context, row: Row, object: Synced): Promise<Synced> {
  const { namespace, annotations } = object.metadata;
  const name = annotations?.[KEYS_FROM];
  if (!name) return object;
  const secret = await client.get(Secret, { namespace, name });
  const keys = missingKeys(object.spec).map((field) => {
    const text = secretText(secret, field)?.trim();
    if (!text) throw new Error(`The Secret ${name} must exist and have the key ${field}`);
    return [field, CERTIFICATE_FIELDS.includes(field) ? secret?.data?.[field] : text] as const;
  });
  return row.kind.parse({
    ...object,
    spec: { ...object.spec, ...Object.fromEntries(keys) },
  } as Synced);
}

/** Sets `wire`, after every check that admission makes: a resource may never have met admission. */
export async function convert(
  ctx: Context,
  settings: Settings,
  entry: Entry,
  interfaceOf: Lookups["interfaceOf"],
): Promise<void> {
  const { row, name, title, object: stored } = entry;
  const object = row.kind.parse(stored);
  const problem = problemWith(row, object, settings);
  if (problem) throw new TerminalError(`${title} is invalid: ${problem}`);
  const { spec } = await withKeys(ctx, row, object);
  const podIps = row.kind === SdewanApplication ? await selectedIps(ctx.client, object) : [];
  entry.wire = row.toWire(name, spec, { interfaceOf, podIps });
  const certificates = CERTIFICATE_FIELDS.map((field) => spec[field] ?? "");
  if (certificates.some(Boolean)) entry.digest = ctx.digest(JSON.stringify(certificates));
}
