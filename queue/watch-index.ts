import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import * as z from "zod";
import { parseJson } from "../operator/json.ts";
import type { Keys } from "./keys.ts";
import { scanHash, script } from "./script.ts";
import { encodeSeen, type Indexed, storedSeen } from "./seen.ts";

/** The index of a watch that no bridge has held for this long is dropped. */
const ABANDONED_MS = 7 * 24 * 3600_000;

/** Another bridge has the watch, or Redis lost the lease. Start again from what Redis holds. */
export class LeaseLostError extends Error {
  override name = "LeaseLostError";
}

const KEEP = `redis.call("PEXPIRE", KEYS[2], ${ABANDONED_MS}) redis.call("PEXPIRE", KEYS[3], ${ABANDONED_MS})`;
const HOLDS = `if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end`;

/**
 * KEYS, here and below: lease, watch, index.
 * ARGV: token, lease ms, holder, "1" to take it from a live holder. Returns checkpoint and definition.
 */
const acquire = script(
  "Acquire",
  z.array(z.string().nullable()).nullable(),
  `
if ARGV[4] ~= "1" and redis.call("EXISTS", KEYS[1]) == 1 then return false end
redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2])
redis.call("HSET", KEYS[2], "holder", ARGV[3])
${KEEP}
return redis.call("HMGET", KEYS[2], "checkpoint", "definition")`,
);

/** ARGV: token, lease ms or 0 to give it up, last contact, problem. */
const renew = script(
  "Renew",
  z.number(),
  `${HOLDS}
redis.call("PEXPIRE", KEYS[1], ARGV[2])
if ARGV[3] ~= "0" then redis.call("HSET", KEYS[2], "contactAt", ARGV[3]) end
redis.call("HSET", KEYS[2], "problem", ARGV[4])
${KEEP}
return 1`,
);

/** ARGV: token, checkpoint or "", definition, then pairs of key and entry, where "" deletes. */
const commit = script(
  "Commit",
  z.number(),
  `${HOLDS}
for i = 4, #ARGV, 2 do
  if ARGV[i + 1] == "" then redis.call("HDEL", KEYS[3], ARGV[i])
  else redis.call("HSET", KEYS[3], ARGV[i], ARGV[i + 1]) end
end
redis.call("HSET", KEYS[2], "checkpoint", ARGV[2], "definition", ARGV[3])
return 1`,
);

/** How a watch is doing, in its holder's words. */
export interface WatchReport {
  /** When the API server was last heard from, or 0 for not yet. */
  contactAt: number;
  problem?: string;
}

export interface WatchStatus extends WatchReport {
  /** Absent while no bridge holds the watch. */
  holder?: string;
  objects: number;
  checkpoint?: string;
}

/** The right to write one watch's index. Every write checks that it still holds. */
export interface Lease {
  /** The version to watch from. Absent if there is none, or the watch's definition has changed. */
  readonly checkpoint: string | undefined;
  /** Stores entries and checkpoint together. An `undefined` entry or checkpoint is removed. */
  commit(
    entries: ReadonlyMap<string, Indexed | undefined>,
    checkpoint: string | undefined,
  ): Promise<void>;
  renew(report: WatchReport): Promise<void>;
  release(report: WatchReport): Promise<void>;
}

export interface LeaseRequest {
  holder: string;
  definition: string;
  leaseMs: number;
  /** Take it even from a live holder. That is safe, since the old holder's commits then fail. */
  force: boolean;
}

/** What the bridge last saw of each object of one watch. */
export class WatchIndex {
  readonly #redis: Redis;
  readonly #keys: [lease: string, watch: string, index: string];

  constructor(redis: Redis, keys: Keys, id: string) {
    this.#redis = redis;
    this.#keys = [keys.watch("lease", id), keys.watch("watch", id), keys.watch("index", id)];
  }

  async read(keys: readonly string[]): Promise<(Indexed | undefined)[]> {
    if (keys.length === 0) return [];
    const texts = await this.#redis.hmget(this.#keys[2], ...keys);
    return texts.map((text) => parseJson(storedSeen, text));
  }

  /** Every key, in pages. A key may come twice. */
  async *keys(): AsyncGenerator<string[]> {
    for await (const pairs of scanHash(this.#redis, this.#keys[2])) yield pairs.map(([key]) => key);
  }

  async checkpoint(): Promise<string | undefined> {
    return (await this.#redis.hget(this.#keys[1], "checkpoint")) || undefined;
  }

  async status(): Promise<WatchStatus> {
    const [lease, watch, index] = this.#keys;
    const [held, fields, objects] = await Promise.all([
      this.#redis.exists(lease),
      this.#redis.hgetall(watch),
      this.#redis.hlen(index),
    ]);
    return {
      holder: held ? fields.holder : undefined,
      contactAt: Number(fields.contactAt ?? 0),
      problem: fields.problem || undefined,
      checkpoint: fields.checkpoint || undefined,
      objects,
    };
  }

  /** `undefined` while another bridge holds the lease. */
  async acquire({ holder, definition, leaseMs, force }: LeaseRequest): Promise<Lease | undefined> {
    const token = randomUUID();
    const stored = await acquire(this.#redis, this.#keys, [token, leaseMs, holder, force ? 1 : 0]);
    if (!stored) return undefined;
    const fenced = async (run: typeof commit, args: (string | number)[]): Promise<void> => {
      if ((await run(this.#redis, this.#keys, [token, ...args])) === 0)
        throw new LeaseLostError("The lease is no longer ours");
    };
    return {
      checkpoint: (stored[1] === definition && stored[0]) || undefined,
      commit: (entries, checkpoint) =>
        fenced(commit, [
          checkpoint ?? "",
          definition,
          ...[...entries].flatMap(([key, seen]) => [key, seen ? encodeSeen(seen) : ""]),
        ]),
      renew: ({ contactAt, problem }) => fenced(renew, [leaseMs, contactAt, problem ?? ""]),
      release: ({ contactAt, problem }) => fenced(renew, [0, contactAt, problem ?? ""]),
    };
  }
}
