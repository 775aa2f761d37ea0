import { messageOf } from "../../../operator/index.ts";
import type { Chance } from "../jmespath/functions.ts";
import { Abort, spend } from "../values/budget.ts";
import { isMap, type Json, type JsonMap } from "../values/json.ts";
import type { Policy, Requester } from "./model.ts";

/** Something that a rule needs to know from the cluster. */
export type Query =
  | {
      /** A list of objects: with a `name`, of one or none. */
      type: "objects";
      apiVersion: string;
      /** A kind or a plural. */
      kind: string;
      /** Empty for every namespace. */
      namespace: string;
      name?: string;
      /** Refuse a kind that has no namespaces. */
      confined?: boolean;
    }
  | { type: "path"; path: string }
  /** A SubjectAccessReview. */
  | { type: "access"; spec: JsonMap }
  /** A GET from another server or, with a body, a POST. */
  | {
      type: "service";
      url: string;
      body?: Json;
      headers?: Record<string, string>;
      caBundle?: string;
    }
  | { type: "namespace"; name: string }
  | { type: "roles"; requester: Requester };

/** All that evaluation can learn beyond the subject. It answers at once or throws. */
export interface World extends Chance {
  read(query: Query): Json;
}

type Fetch = (query: Query) => Promise<Json>;

/** A rule waits for one read at a time, so this is the most reads that it gets. */
const MAX_ROUNDS = 64;
const MAX_WAIT_MS = 8000;
/** Rounds repeat work, so a costly policy gets fewer of them. */
const MAX_BUSY_MS = 1000;

/**
 * Lets synchronous rules use a slow cluster. A read that has no answer yet ends its rule; `settle`
 * then fetches what was asked for, and evaluates again. Most requests read nothing, and run once.
 */
export class ReplayWorld implements World {
  readonly #fetch: Fetch;
  #answers: Map<string, { query: Query; value?: Json; error?: string }> | undefined;
  #wanted: Map<string, Query> | undefined;
  #now: number | undefined;
  #draws: number[] | undefined;
  #drawn = 0;

  constructor(fetch: Fetch) {
    this.#fetch = fetch;
  }

  // Every round must see the same time and dice, or it would ask for different things.
  readonly now = (): number => (this.#now ??= Date.now());
  readonly random = (): number => {
    this.#draws ??= [];
    return (this.#draws[this.#drawn++] ??= secureRandom());
  };

  /** Whether what was evaluated would come out differently another time. */
  get drewRandom(): boolean {
    return this.#draws !== undefined;
  }

  /** Everything that has been read, and whether it failed. */
  get reads(): { query: Query; error?: string }[] {
    return [...(this.#answers?.values() ?? [])];
  }

  read(query: Query): Json {
    const id = JSON.stringify(query);
    const answer = this.#answers?.get(id);
    if (answer?.error !== undefined) throw new Error(answer.error);
    if (answer) return answer.value ?? null;
    this.#wanted ??= new Map();
    this.#wanted.set(id, query);
    throw new Abort(`it needs over ${MAX_ROUNDS} reads from the cluster, or they took too long`);
  }

  async settle<T>(evaluate: () => T): Promise<T> {
    const [startedAt, drawn] = [performance.now(), this.#drawn];
    let waitedMs = 0;
    for (let round = 0; ; round++) {
      this.#drawn = drawn;
      const result = evaluate();
      const wanted = this.#wanted;
      this.#wanted = undefined;
      if (!wanted) return result;
      const askedAt = performance.now();
      const busyMs = askedAt - startedAt - waitedMs;
      if (round === MAX_ROUNDS || waitedMs > MAX_WAIT_MS || (round > 3 && busyMs > MAX_BUSY_MS))
        return result;
      await Promise.all([...wanted].map(([id, query]) => this.#answer(id, query)));
      waitedMs += performance.now() - askedAt;
    }
  }

  async #answer(id: string, query: Query): Promise<void> {
    const answer = await this.#fetch(query).then(
      (value) => ({ query, value }),
      (error: unknown) => ({ query, error: messageOf(error) }),
    );
    this.#answers ??= new Map();
    this.#answers.set(id, answer);
  }
}

/** Policies make passwords with `random()`. */
function secureRandom(): number {
  return (crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) / 2 ** 32;
}

function outside(policy: Policy, what: string): Error {
  // An Abort, so that a `default` cannot hide the attempt.
  return new Abort(`a ${policy.kind} is confined to the namespace ${policy.namespace}: ${what}`);
}

/** The one gate for every read, clone, target and generated object. Pass it substituted values. */
export function confine<Q extends Query>(policy: Policy, query: Q): Q {
  spend(50);
  const home = policy.namespace;
  if (query.type === "objects" && home !== undefined) {
    if ((query.namespace || home) !== home)
      throw outside(policy, `it cannot reach ${query.kind} in ${query.namespace}`);
    return { ...query, namespace: home, confined: true };
  }
  if (home !== undefined && (query.type === "service" || query.type === "access"))
    throw outside(policy, "it cannot call other servers or review access");
  if (query.type !== "path") return query;
  if (!/^\/(?![/\\])/.test(query.path)) throw new Error(`"${query.path}" must begin with one /`);
  const { pathname, search } = new URL(query.path, "https://cluster.invalid");
  // Only objects and their lists: a subresource such as `proxy` leads elsewhere.
  const inside = /^\/(?:api|apis\/[^/%]+)\/[^/%]+\/namespaces\/([^/%]+)\/[^/%]+(?:\/[^/%]+)?\/?$/;
  if (home !== undefined && inside.exec(pathname)?.[1] !== home)
    throw outside(policy, `it cannot read ${pathname}`);
  const parameters = new URLSearchParams(search);
  if (parameters.has("watch") || parameters.has("follow") || /\/v\w+\/watch\//.test(pathname))
    throw new Error(`"${query.path}" is a stream, which a policy cannot read`);
  return { ...query, path: pathname + search };
}

/** Objects of one kind, read on a policy's behalf. */
export function readObjects(
  world: World,
  policy: Policy,
  where: Omit<Extract<Query, { type: "objects" }>, "type" | "confined">,
): JsonMap[] {
  const found = world.read(confine(policy, { type: "objects", ...where }));
  const objects = Array.isArray(found) ? found.filter(isMap) : [];
  spend(objects.length);
  return objects;
}
