import * as z from "zod";
import {
  type AdmissionContext,
  type Context,
  defineState,
  ignoreNotFound,
  type KubeObject,
  messageOf,
  type Reader,
  type Resource,
} from "../../../operator/index.ts";
import { compileException, compilePolicy, isException } from "../compile.ts";
import type { Exception, Policy } from "../engine/model.ts";
import { PolicySet } from "../engine/policy-set.ts";
import { ReplayWorld } from "../engine/world.ts";
import { anyWildcard } from "../values/wildcard.ts";
import { Discovery } from "./discovery.ts";
import { fetchFrom } from "./fetch.ts";
import type { Address } from "./keys.ts";
import { asJson, DOCUMENT_KINDS, POLICY_KINDS, type StoredPolicy } from "./kinds.ts";
import { Access, type Settings } from "./settings.ts";

export type Compiled = { policy?: Policy; exception?: Exception; error?: string };

/** Changes whenever the policies do, so that a worker can tell that its copy is current. */
export const REVISION = defineState("policy-revision", z.string());

/** Tells apart what compiles differently: the spec, and the annotations. */
export function versionOf({ metadata }: KubeObject): string {
  return JSON.stringify([metadata.uid, metadata.generation, metadata.annotations]);
}

/** What one process keeps between requests: compiled policies, and what it may do with them. */
export class Library {
  readonly discovery = new Discovery();
  readonly access: Access;
  readonly #settings: Settings;
  readonly #kinds: typeof POLICY_KINDS;
  #compiled = new Map<string, Compiled>();
  #admitting: { lists: (readonly KubeObject[])[]; set: PolicySet } | undefined;
  #working: { revision: string; set: Promise<PolicySet> } | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.access = new Access(settings);
    this.#kinds = settings.exceptionNamespaces.length > 0 ? DOCUMENT_KINDS : POLICY_KINDS;
  }

  /** Whether a document counts at all. */
  honours(object: KubeObject): boolean {
    return (
      !isException(asJson(object)) ||
      anyWildcard(this.#settings.exceptionNamespaces, object.metadata.namespace ?? "")
    );
  }

  compile(object: KubeObject): Compiled {
    const document = asJson(object);
    try {
      return isException(document)
        ? { exception: compileException(document) }
        : { policy: compilePolicy(document) };
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  /** Compiles the documents that have changed. An invalid one is left out; its status says why. */
  setOf(objects: readonly KubeObject[]): PolicySet {
    const earlier = this.#compiled;
    const honoured = objects.filter((object) => this.honours(object));
    this.#compiled = new Map(
      honoured.map((one) => [versionOf(one), earlier.get(versionOf(one)) ?? this.compile(one)]),
    );
    const all = [...this.#compiled.values()];
    return new PolicySet(
      all.flatMap(({ policy }) => policy ?? []),
      all.flatMap(({ exception }) => exception ?? []),
    );
  }

  /** From copies that the API server keeps current. It throws rather than answer from old ones. */
  async forAdmission({ cached }: AdmissionContext): Promise<PolicySet> {
    const lists = await Promise.all(this.#kinds.map((kind) => cached(kind)));
    const held = this.#admitting;
    if (held && lists.every((list, index) => list === held.lists[index])) return held.set;
    this.#admitting = { lists, set: this.setOf(lists.flat()) };
    return this.#admitting.set;
  }

  /** Every stored policy and exception, read just now. */
  async documents(client: Reader): Promise<StoredPolicy[]> {
    const lists = this.#kinds.map(
      async (kind) => (await client.list(kind).catch(ignoreNotFound)) ?? [],
    );
    return (await Promise.all(lists)).flat();
  }

  async live(client: Reader): Promise<PolicySet> {
    return this.setOf(await this.documents(client));
  }

  /** May lag a change by a moment. Every key is run again once the revision has moved. */
  async forWorker({ client, shared }: Pick<Context, "client" | "shared">): Promise<PolicySet> {
    const revision = await shared(REVISION).get();
    if (revision === undefined) return this.live(client);
    if (this.#working?.revision !== revision) this.#working = { revision, set: this.live(client) };
    return this.#working.set.catch((error: unknown) => {
      this.#working = undefined;
      throw error;
    });
  }

  /** The kind at an address, if it is served and we may read it, and the object, if it exists. */
  async read(client: Reader, address: Address): Promise<{ kind?: Resource; object?: KubeObject }> {
    const kind = await this.discovery.find(client, address.apiVersion, address.kind);
    if (!kind || !this.access.may("read", kind)) return {};
    return { kind, object: await client.get(kind, address) };
  }

  world(source: Parameters<typeof fetchFrom>[0]): ReplayWorld {
    return new ReplayWorld((query) => fetchFrom(source, this, query));
  }
}
