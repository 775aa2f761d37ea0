import type { Reader, Selector } from "../operator/client.ts";
import { ignoreNotFound } from "../operator/errors.ts";
import type { KubeObject, ObjectRef } from "../operator/object.ts";
import type { Resource } from "../operator/resource.ts";
import type { Api } from "./api.ts";
import { allKinds, kindsIn } from "./discovery.ts";
import { listPages, type Source, storedObject, typed } from "./list-watch.ts";
import { metadataAs, objectPath } from "./paths.ts";

async function collect<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[] = [];
  for await (const page of pages) all.push(...page);
  return all;
}

/** One object, if it exists and the labels select it. The API server is the judge of its own selector syntax. */
export async function readSelected(
  reader: Reader,
  { kind, selector: { labels }, metadataOnly }: Source,
  ref: ObjectRef,
): Promise<KubeObject | undefined> {
  if (!labels) return metadataOnly ? reader.getMetadata(kind, ref) : reader.get(kind, ref);
  const one = { namespace: ref.namespace, labels, fieldSelector: { "metadata.name": ref.name } };
  const listing = metadataOnly ? reader.listMetadata(kind, one) : reader.list(kind, one);
  return (await listing.catch(ignoreNotFound))?.[0];
}

/** The read half of the client. */
export class KubeReader implements Reader {
  protected readonly api: Api;

  constructor(api: Api) {
    this.api = api;
  }

  get<T extends KubeObject>(kind: Resource<T>, ref: ObjectRef): Promise<T | undefined> {
    return this.#read(kind, ref, undefined);
  }

  getMetadata(kind: Resource, ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.#read(kind, ref, metadataAs("PartialObjectMetadata"));
  }

  list<T extends KubeObject>(kind: Resource<T>, selector?: Selector): Promise<T[]> {
    return collect(this.pages(kind, selector));
  }

  listMetadata(kind: Resource, selector?: Selector): Promise<KubeObject[]> {
    return collect(this.metadataPages(kind, selector));
  }

  pages<T extends KubeObject>(kind: Resource<T>, selector: Selector = {}): AsyncIterable<T[]> {
    return this.#pages({ kind, selector, metadataOnly: false });
  }

  metadataPages(kind: Resource, selector: Selector = {}): AsyncIterable<KubeObject[]> {
    return this.#pages({ kind, selector, metadataOnly: true });
  }

  async serves(kind: Resource): Promise<boolean> {
    return (await kindsIn(this.api, kind.apiVersion)).some(({ plural }) => plural === kind.plural);
  }

  discover(apiVersion?: string): Promise<Resource[]> {
    return apiVersion === undefined ? allKinds(this.api) : kindsIn(this.api, apiVersion);
  }

  getPath(path: string, { maxBytes }: { maxBytes?: number } = {}): Promise<unknown> {
    return this.api.request({
      method: "GET",
      path: path.startsWith("/") ? path : `/${path}`,
      maxBytes,
    });
  }

  reviewAccess(spec: object): Promise<unknown> {
    const apiVersion = "authorization.k8s.io/v1";
    const body = { apiVersion, kind: "SubjectAccessReview", spec };
    return this.api.request({
      method: "POST",
      path: `/apis/${apiVersion}/subjectaccessreviews`,
      body,
    });
  }

  async #read<T extends KubeObject>(
    kind: Resource,
    ref: ObjectRef,
    accept: string | undefined,
  ): Promise<T | undefined> {
    const path = objectPath(kind, ref);
    const body = await this.api.request({ method: "GET", path, accept }).catch(ignoreNotFound);
    return body === undefined ? undefined : typed<T>(kind, storedObject.parse(body));
  }

  async *#pages<T>(source: Source): AsyncGenerator<T[]> {
    for await (const page of listPages(this.api, source)) yield page.items as T[];
  }
}
