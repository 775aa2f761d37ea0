import { StringDecoder } from "node:string_decoder";
import * as z from "zod";
import type { Selector } from "../operator/client.ts";
import { isRecord, type KubeObject } from "../operator/object.ts";
import { qualifiedName, type Resource } from "../operator/resource.ts";
import type { Api } from "./api.ts";
import { listPath, metadataAs } from "./paths.ts";
import { parseAnswer, statusError } from "./status-error.ts";

/** A set of objects to list or watch. */
export interface Source {
  kind: Resource;
  selector: Selector;
  metadataOnly: boolean;
}

/** Checks what the runtime relies on, without copying the object. */
export const storedObject: z.ZodType<KubeObject> = z.custom<KubeObject>(
  (value) => isRecord(value) && isRecord(value.metadata) && typeof value.metadata.name === "string",
  "the API server's answer is not a Kubernetes object",
);

/** List items lack their type, and metadata-only answers have the wrong one. */
export function typed<T extends KubeObject>(kind: Resource, object: KubeObject): T {
  object.apiVersion = kind.apiVersion;
  object.kind = kind.kind;
  return object as T;
}

const listBody = z.object({
  metadata: z.object({ resourceVersion: z.string().default(""), continue: z.string().optional() }),
  items: z.array(storedObject).nullish(),
});

export interface Page {
  items: KubeObject[];
  resourceVersion: string;
}

/** Lists one consistent snapshot, a page at a time. A 410 means that the snapshot expired midway. */
export async function* listPages(api: Api, source: Source, limit = 500): AsyncGenerator<Page> {
  const { kind, selector, metadataOnly } = source;
  let next: string | undefined;
  do {
    const path = listPath(kind, selector, {
      limit: String(limit),
      ...(next && { continue: next }),
    });
    const accept = metadataOnly ? metadataAs("PartialObjectMetadataList") : undefined;
    const { metadata, items } = listBody.parse(await api.request({ method: "GET", path, accept }));
    next = metadata.continue;
    yield {
      items: (items ?? []).map((item) => typed(kind, item)),
      resourceVersion: metadata.resourceVersion,
    };
  } while (next);
}

/** The version that the server is at now. */
export async function currentVersion(api: Api, { kind, selector }: Source): Promise<string> {
  // A label selector could make the server scan everything to fill a page of one.
  const source = { kind, selector: { ...selector, labels: undefined }, metadataOnly: true };
  const first = await listPages(api, source, 1).next();
  return first.done ? "" : first.value.resourceVersion;
}

/** Whether version `a` is later than `b`. Versions are decimal numbers of any length. */
export function isNewer(a: string, b: string): boolean {
  return a.length === b.length ? a > b : a.length > b.length;
}

export interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  /** A bookmark has only `metadata.resourceVersion`. */
  object: KubeObject;
}

const watchLine = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["ADDED", "MODIFIED", "DELETED"]), object: storedObject }),
  z.object({
    type: z.literal("BOOKMARK"),
    object: z.object({ metadata: z.object({ resourceVersion: z.string() }) }),
  }),
  z.object({ type: z.literal("ERROR"), object: z.unknown() }),
]);

export interface WatchOptions {
  resourceVersion: string;
  /** The server ends the watch after this long, so silence for much longer is a stall. */
  seconds: number;
  signal: AbortSignal;
}

/** Several times the largest object that etcd stores. */
const MAX_EVENT_LENGTH = 32 * 1024 * 1024;

/**
 * Watches from a version, and yields whatever has arrived as one batch; the first, empty batch says
 * that the watch is open. An error inside the stream, such as a 410, throws like any other.
 */
export async function* watchBatches(
  api: Api,
  source: Source,
  options: WatchOptions,
): AsyncGenerator<WatchEvent[]> {
  const { resourceVersion, seconds, signal } = options;
  const what = `watch ${qualifiedName(source.kind)}`;
  const query = {
    watch: "true",
    allowWatchBookmarks: "true",
    resourceVersion,
    timeoutSeconds: String(seconds),
  };
  const body = await api.stream(
    {
      method: "GET",
      path: listPath(source.kind, source.selector, query),
      accept: source.metadataOnly ? metadataAs("PartialObjectMetadata") : undefined,
      timeoutMs: seconds * 1200 + 2000,
    },
    signal,
  );
  yield [];
  const decoder = new StringDecoder();
  let partial = "";
  for await (const chunk of body) {
    const lines = decoder.write(chunk).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    if (partial.length > MAX_EVENT_LENGTH) throw new Error(`${what}: an event is over 32 MiB`);
    const events: WatchEvent[] = [];
    for (const line of lines) {
      if (!line) continue;
      const { type, object } = watchLine.parse(parseAnswer(what, line));
      if (type === "ERROR") {
        if (events.length > 0) yield events;
        throw statusError(what, 500, object);
      }
      events.push({ type, object: typed(source.kind, object as KubeObject) });
    }
    if (events.length > 0) yield events;
  }
}
