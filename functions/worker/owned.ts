import type { KubeClient } from "../../kube/client.ts";
import type { ObjectController } from "../../operator/controller.ts";
import { isApiError, OwnershipError, SetupError, TerminalError } from "../../operator/errors.ts";
import { isSecret } from "../../operator/kinds.ts";
import {
  CONTROLLER_LABEL,
  isOwnedBy,
  isRecord,
  type KubeObject,
  keyOf,
  OWNER_LABEL,
} from "../../operator/object.ts";
import { qualifiedName, type Resource } from "../../operator/resource.ts";
import type { Runtime } from "../runtime.ts";

/** Long enough for a bridge that runs once a minute to find it. */
const MADE_MS = 150_000;
const CONFLICT_RETRIES = 8;
/** No stored object has this version, so an apply that names it can only create. */
const MUST_NOT_EXIST = "1";

type Body = KubeObject & Record<string, unknown>;

/** Names a version that one of our writes made, so that its echo wakes nothing. */
export function madeId(controller: string, uid: string, version: string): string {
  return `${controller}:${uid}:${version}`;
}

/** Server-side apply does not track `stringData`, so a key dropped from it would stay for good. */
function withoutStringData({ stringData, ...secret }: Body): Body {
  if (!isRecord(stringData)) return secret;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString("base64"),
  ]);
  return {
    ...secret,
    data: { ...(secret.data as object), ...(Object.fromEntries(encoded) as object) },
  };
}

/** A merge patch that removes what others added to these maps, if they added anything. */
function surplus(stored: Body, desired: Body, maps: readonly string[]): object | undefined {
  const patches = maps.flatMap((field) => {
    const extra = Object.keys(stored[field] ?? {}).filter(
      (key) => !Object.hasOwn(desired[field] ?? {}, key),
    );
    return extra.length > 0
      ? [[field, Object.fromEntries(extra.map((key) => [key, null]))] as const]
      : [];
  });
  return patches.length > 0 ? Object.fromEntries(patches) : undefined;
}

/** The objects that one owner keeps in being, for the length of one run. */
export class Children {
  /** For each child that this run asked for: its version, and a digest of what was asked. */
  readonly applied: Record<string, string> = {};
  readonly #runtime: Runtime;
  readonly #controller: ObjectController;
  readonly #client: KubeClient;
  readonly #owner: KubeObject;
  readonly #earlier: Record<string, string>;

  constructor(
    runtime: Runtime,
    controller: ObjectController,
    client: KubeClient,
    owner: KubeObject,
    earlier: Record<string, string> = {},
  ) {
    this.#runtime = runtime;
    this.#controller = controller;
    this.#client = client;
    this.#owner = owner;
    this.#earlier = earlier;
  }

  async own(kind: Resource, draft: unknown, exact: readonly string[] = []): Promise<KubeObject> {
    const desired = this.#desired(kind, draft as Body);
    const id = this.#idOf(kind, desired);
    const digest = this.#runtime.digest(JSON.stringify([desired, exact])).slice(0, 12);
    // Counts as wanted even if the write fails, so that a later prune spares it.
    this.applied[id] = "";
    for (let attempt = 0; ; attempt++) {
      try {
        const live = await this.#client.get(kind, desired.metadata);
        if (live && !isOwnedBy(live, this.#owner)) throw new OwnershipError(live, this.#owner);
        const untouched =
          live && this.#earlier[id] === `${live.metadata.resourceVersion} ${digest}`;
        const stored = untouched ? live : await this.#write(kind, live, desired, exact);
        this.applied[id] = `${stored.metadata.resourceVersion} ${digest}`;
        return stored;
      } catch (error) {
        if (!isApiError(error, 409) || attempt === CONFLICT_RETRIES) throw error;
      }
    }
  }

  /** Guarded by the object's version, so it cannot displace an owner that came meanwhile. */
  async adopt(kind: Resource, object: KubeObject): Promise<void> {
    if (object.metadata.ownerReferences?.length) return;
    const { labels, ownerReferences } = this.#desired(kind, object as Body).metadata;
    await this.#client.patch(kind, object, { metadata: { labels, ownerReferences } });
  }

  async prune(keep: (object: KubeObject) => boolean = () => false): Promise<void> {
    const { namespace, uid } = this.#owner.metadata;
    const labels = { [CONTROLLER_LABEL]: this.#controller.name, [OWNER_LABEL]: uid };
    for (const kind of this.#controller.owns ?? []) {
      for (const child of await this.#client.listMetadata(kind, { namespace, labels })) {
        const wanted = this.#idOf(kind, child) in this.applied || keep(child);
        if (!wanted && isOwnedBy(child, this.#owner) && !child.metadata.deletionTimestamp)
          await this.#client.delete(kind, child);
      }
    }
  }

  /** Each write names the version that it replaces, so a new version in the answer is provably ours. */
  async #write(
    kind: Resource,
    live: KubeObject | undefined,
    desired: Body,
    exact: readonly string[],
  ): Promise<KubeObject> {
    const resourceVersion = live?.metadata.resourceVersion ?? MUST_NOT_EXIST;
    const applied = await this.#client.apply(kind, {
      ...desired,
      metadata: { ...desired.metadata, resourceVersion },
    });
    if (applied.metadata.resourceVersion !== resourceVersion) await this.#markMade(applied);
    const patch = surplus(applied as Body, desired, exact);
    if (!patch) return applied;
    const trimmed = await this.#client.patch(kind, applied, patch);
    await this.#markMade(trimmed);
    return trimmed;
  }

  async #markMade({ metadata }: KubeObject): Promise<void> {
    await this.#runtime.store.mark(
      "made",
      madeId(this.#controller.name, metadata.uid, metadata.resourceVersion),
      MADE_MS,
    );
  }

  #idOf(kind: Resource, child: KubeObject): string {
    return `${qualifiedName(kind)}/${this.#owner.metadata.namespace ? child.metadata.name : keyOf(child.metadata)}`;
  }

  #desired(kind: Resource, draft: Body): Body {
    const { name: controller, owns = [] } = this.#controller;
    const { apiVersion, kind: ownerKind, metadata: owner } = this.#owner;
    if (!owns.some((declared) => qualifiedName(declared) === qualifiedName(kind))) {
      throw new SetupError(
        `Add ${kind.kind} to \`owns\` of the controller "${controller}" to use it in ctx.own.`,
      );
    }
    const namespace =
      kind.scope === "Namespaced" ? (draft.metadata.namespace ?? owner.namespace) : undefined;
    if (owner.namespace && namespace !== owner.namespace) {
      throw new TerminalError(
        `${ownerKind} ${keyOf(owner)} cannot own ${kind.kind} ${draft.metadata.name} outside its namespace. Use ctx.client and a finalizer.`,
      );
    }
    const metadata = {
      ...draft.metadata,
      namespace,
      labels: {
        ...draft.metadata.labels,
        [CONTROLLER_LABEL]: controller,
        [OWNER_LABEL]: owner.uid,
      },
      ownerReferences: [
        {
          apiVersion,
          kind: ownerKind,
          name: owner.name,
          uid: owner.uid,
          controller: true,
          blockOwnerDeletion: true,
        },
      ],
    };
    return { ...(isSecret(kind) ? withoutStringData(draft) : draft), metadata };
  }
}
