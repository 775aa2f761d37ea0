import { isDeepStrictEqual } from "node:util";
import type { Client, Target } from "../operator/client.ts";
import { ApiError, ignoreNotFound, isApiError } from "../operator/errors.ts";
import { isSecret } from "../operator/kinds.ts";
import { isRecord, type KubeObject, type ObjectMeta, type ObjectRef } from "../operator/object.ts";
import type { Resource } from "../operator/resource.ts";
import type { Api, Guard, Request } from "./api.ts";
import { storedObject, typed } from "./list-watch.ts";
import { homePath, metadataAs, objectPath } from "./paths.ts";
import { KubeReader } from "./reader.ts";
import { nextStatus, type Status } from "./status.ts";

const MERGE_PATCH = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";
const CONFLICT_RETRIES = 8;

function refOfTarget(target: Target): ObjectRef {
  return "metadata" in target ? target.metadata : target;
}

function guardsOf(target: Target): Pick<ObjectMeta, "uid" | "resourceVersion"> | undefined {
  if (!("metadata" in target)) return undefined;
  return { uid: target.metadata.uid, resourceVersion: target.metadata.resourceVersion };
}

function withType(kind: Resource, object: unknown): KubeObject {
  return { ...(object as KubeObject), apiVersion: kind.apiVersion, kind: kind.kind };
}

/** The server quotes the input that it refuses, so its words about a Secret are cut of all quotes. */
function withoutValues(error: unknown): never {
  if (!isApiError(error, 400, 422, 500)) throw error;
  const message = error.message.replace(
    /(Invalid value|got|unmarshal|decoding|[{&]).*/s,
    "$1 (withheld: it may quote the Secret)",
  );
  throw new ApiError(message, error.status, error.reason);
}

/** The client that reconciles get. It is cheap: each run has its own, with its own guard. */
export class KubeClient extends KubeReader implements Client {
  readonly #manager: string;
  readonly #guard: Guard | undefined;

  constructor(api: Api, fieldManager: string, guard?: Guard) {
    super(api);
    this.#manager = `?fieldManager=${fieldManager}`;
    this.#guard = guard;
  }

  async create<T extends KubeObject>(kind: Resource<T>, object: unknown): Promise<T> {
    const body = withType(kind, object);
    return this.#write(kind, {
      method: "POST",
      path: homePath(kind, body.metadata) + this.#manager,
      body,
    });
  }

  async apply<T extends KubeObject>(kind: Resource<T>, object: unknown): Promise<T> {
    const body = withType(kind, object);
    const path = `${objectPath(kind, body.metadata)}${this.#manager}&force=true`;
    return this.#write(kind, {
      method: "PATCH",
      path,
      body,
      contentType: "application/apply-patch+yaml",
    });
  }

  async update<T extends KubeObject>(kind: Resource<T>, object: T): Promise<T> {
    const path = objectPath(kind, object.metadata) + this.#manager;
    return this.#write(kind, { method: "PUT", path, body: withType(kind, object) });
  }

  async patch<T extends KubeObject>(
    kind: Resource<T>,
    target: Target,
    patch: unknown,
    options: { subresource?: string } = {},
  ): Promise<T> {
    const path = objectPath(kind, refOfTarget(target), options.subresource) + this.#manager;
    // A version is never reused, so it also tells an object from its replacement.
    const resourceVersion = guardsOf(target)?.resourceVersion;
    if (Array.isArray(patch)) {
      const guard = { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion };
      const body: unknown[] = resourceVersion ? [guard, ...(patch as unknown[])] : patch;
      return this.#write(kind, { method: "PATCH", path, body, contentType: JSON_PATCH });
    }
    const fields = patch as { metadata?: object };
    const body = resourceVersion
      ? { ...fields, metadata: { ...fields.metadata, resourceVersion } }
      : fields;
    return this.#write(kind, { method: "PATCH", path, body, contentType: MERGE_PATCH });
  }

  async delete(kind: Resource, target: Target): Promise<boolean> {
    const path = objectPath(kind, refOfTarget(target));
    const body = { propagationPolicy: "Background", preconditions: guardsOf(target) };
    const answer = await this.api
      .request({ method: "DELETE", path, body, guard: this.#guard })
      .catch(ignoreNotFound);
    return answer !== undefined;
  }

  async createSubresource(
    kind: Resource,
    ref: ObjectRef,
    name: string,
    body: object,
  ): Promise<unknown> {
    return this.api.request({
      method: "POST",
      path: objectPath(kind, ref, name),
      body,
      guard: this.#guard,
    });
  }

  updateStatus<T extends KubeObject>(
    kind: Resource<T>,
    object: T,
    update: object,
  ): Promise<T | undefined> {
    return this.writeStatus(kind, object, update, object.metadata.generation);
  }

  /** `updateStatus`, for a copy that is newer than the `generation` that the status describes. */
  writeStatus<T extends KubeObject>(
    kind: Resource<T>,
    object: T,
    update: object,
    generation: number | undefined,
  ): Promise<T | undefined> {
    const reread = (): Promise<T | undefined> => this.get(kind, object.metadata);
    return this.#untilNoConflict(object, reread, async (current) => {
      const stored = "status" in current && isRecord(current.status) ? current.status : {};
      const status = nextStatus(kind, stored, update as Status, generation);
      if (isDeepStrictEqual(status, stored)) return current;
      if (!kind.crd)
        return this.patch(kind, current, [{ op: "add", path: "/status", value: status }], {
          subresource: "status",
        });
      // For a custom resource the server takes only the status from this, and works less than for a patch.
      const path = `${objectPath(kind, current.metadata, "status")}${this.#manager}&fieldValidation=Ignore`;
      const body = {
        ...current,
        metadata: { ...current.metadata, managedFields: undefined },
        status,
      };
      return this.#write<T>(kind, { method: "PUT", path, body });
    });
  }

  addFinalizer<T extends KubeObject>(
    kind: Resource,
    object: T,
    name: string,
  ): Promise<T | undefined> {
    // Whoever read only metadata must not be handed a body.
    const whole = Object.keys(object).length > 3;
    const reread = async (): Promise<T | undefined> =>
      (await (whole ? this.get(kind, object.metadata) : this.getMetadata(kind, object.metadata))) as
        | T
        | undefined;
    return this.#untilNoConflict(object, reread, async (current) => {
      const { finalizers = [], deletionTimestamp } = current.metadata;
      if (finalizers.includes(name)) return current;
      if (deletionTimestamp) return undefined;
      return this.#setFinalizers<T>(kind, current, [...finalizers, name], whole);
    });
  }

  async removeFinalizer(kind: Resource, object: KubeObject, name: string): Promise<void> {
    const reread = (): Promise<KubeObject | undefined> => this.getMetadata(kind, object.metadata);
    await this.#untilNoConflict(object, reread, async (current) => {
      const { finalizers = [] } = current.metadata;
      if (!finalizers.includes(name)) return current;
      return this.#setFinalizers(
        kind,
        current,
        finalizers.filter((other) => other !== name),
        false,
      );
    });
  }

  #setFinalizers<T extends KubeObject>(
    kind: Resource,
    { metadata }: KubeObject,
    finalizers: string[],
    whole: boolean,
  ): Promise<T> {
    return this.#write(kind, {
      method: "PATCH",
      path: objectPath(kind, metadata) + this.#manager,
      body: { metadata: { resourceVersion: metadata.resourceVersion, finalizers } },
      contentType: MERGE_PATCH,
      accept: whole ? undefined : metadataAs("PartialObjectMetadata"),
    });
  }

  /** Repeats a guarded write on a fresh copy, for as long as it is the same object. */
  async #untilNoConflict<T extends KubeObject>(
    object: T,
    reread: () => Promise<T | undefined>,
    write: (current: T) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    let current: T | undefined = object;
    for (let attempt = 0; current?.metadata.uid === object.metadata.uid; attempt++) {
      try {
        return await write(current);
      } catch (error) {
        if (!isApiError(error, 404, 409) || attempt === CONFLICT_RETRIES) throw error;
        current = await reread();
      }
    }
    return undefined;
  }

  async #write<T extends KubeObject>(kind: Resource, request: Request): Promise<T> {
    const sent = this.api.request({ ...request, guard: this.#guard });
    return typed<T>(
      kind,
      storedObject.parse(await (isSecret(kind) ? sent.catch(withoutValues) : sent)),
    );
  }
}
