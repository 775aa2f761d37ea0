import type { KubeObject, ObjectRef, StatusUpdate } from "./object.ts";
import type { Resource } from "./resource.ts";

/** Narrows a list or a watch. */
export interface Selector {
  /** Default: every namespace. */
  namespace?: string;
  /** Labels that must all match, or a selector in kubectl's syntax: `"tier in (a,b),!legacy"`. */
  labels?: string | Record<string, string>;
  /** A field selector: `{ "spec.nodeName": node }`. */
  fieldSelector?: Record<string, string>;
}

/** A JSON merge patch of `T`: `null` removes a field, and an array replaces the stored one. */
export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

/** One RFC 6902 operation. */
export interface JsonPatchOperation {
  op: "add" | "remove" | "replace" | "move" | "copy" | "test";
  path: string;
  from?: string;
  value?: unknown;
}

/**
 * What a write is aimed at. Given an object that you read, the write is guarded: it fails with 409
 * if that object has changed or been replaced. Given only a name, it is not.
 */
export type Target = KubeObject | ObjectRef;

/**
 * Reads straight from the API server, so nothing is ever stale. Objects come back as stored; pass
 * one to `Kind.parse` to check it against its schema.
 */
export interface Reader {
  /** `undefined` when the object, or its whole kind, does not exist. Any other failure throws. */
  get<T extends KubeObject>(kind: Resource<T>, ref: ObjectRef): Promise<T | undefined>;
  /** Like `get`, but the body never leaves the API server. */
  getMetadata(kind: Resource, ref: ObjectRef): Promise<KubeObject | undefined>;
  /** Every match. Throws a 404 `ApiError` when the kind is not served. */
  list<T extends KubeObject>(kind: Resource<T>, selector?: Selector): Promise<T[]>;
  /** Like `list`, but the bodies never leave the API server. */
  listMetadata(kind: Resource, selector?: Selector): Promise<KubeObject[]>;
  /** Every match, 500 at a time, for lists too large to hold. */
  pages<T extends KubeObject>(kind: Resource<T>, selector?: Selector): AsyncIterable<T[]>;
  /** Like `pages`, but the bodies never leave the API server. */
  metadataPages(kind: Resource, selector?: Selector): AsyncIterable<KubeObject[]>;
  /** Whether discovery lists the kind right now. A failure throws; it never means "no". */
  serves(kind: Resource): Promise<boolean>;
  /** The kinds of one API version, or of every group's preferred version. Never cached. */
  discover(apiVersion?: string): Promise<Resource[]>;
  /** GETs any path of the API server and returns its JSON. It gives up on a body over `maxBytes`. */
  getPath(path: string, options?: { maxBytes?: number }): Promise<unknown>;
  /** Asks what someone may do, and returns the SubjectAccessReview. It needs `create` on those. */
  reviewAccess(spec: object): Promise<unknown>;
}

/** Reads and writes. Once a run has lost its lock or passed its deadline, every write throws. */
export interface Client extends Reader {
  create<T extends KubeObject, Input>(kind: Resource<T, Input>, object: NoInfer<Input>): Promise<T>;
  /** Server-side apply. Fields that this controller applied before and now omits are removed. */
  apply<T extends KubeObject, Input>(kind: Resource<T, Input>, object: NoInfer<Input>): Promise<T>;
  /** Replaces an object that you read and edited. Fails with 409 if it changed meanwhile. */
  update<T extends KubeObject>(kind: Resource<T>, object: NoInfer<T>): Promise<T>;
  /** Sends a merge patch or, given an array, a JSON patch. */
  patch<T extends KubeObject>(
    kind: Resource<T>,
    target: Target,
    patch: MergePatch<NoInfer<T>> | JsonPatchOperation[],
    options?: { subresource?: string },
  ): Promise<T>;
  /** Deletes in the background. False when it was already gone. */
  delete(kind: Resource, target: Target): Promise<boolean>;
  /** POSTs to a subresource, such as a ServiceAccount's `token` or a Pod's `eviction`. */
  createSubresource(kind: Resource, ref: ObjectRef, name: string, body: object): Promise<unknown>;
  /**
   * Writes status, unless it is already as given. Never writes to a replacement of the same name.
   * Returns the object as now stored, or `undefined` if it is gone.
   */
  updateStatus<T extends KubeObject>(
    kind: Resource<T>,
    object: NoInfer<T>,
    status: StatusUpdate<NoInfer<T>>,
  ): Promise<T | undefined>;
  /**
   * Adds a finalizer and leaves the others alone. Returns the object as now stored (metadata only,
   * if that is what you passed), or `undefined` if it is gone or began terminating without it.
   */
  addFinalizer<T extends KubeObject>(
    kind: Resource,
    object: T,
    name: string,
  ): Promise<T | undefined>;
  /** Removes one finalizer and leaves the others alone. An object that is gone counts as done. */
  removeFinalizer(kind: Resource, object: KubeObject, name: string): Promise<void>;
}
