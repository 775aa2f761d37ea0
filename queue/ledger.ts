import type { Redis } from "ioredis";
import * as z from "zod";
import type { Keys } from "./keys.ts";
import { decodeRecord, encodeRecord, isFailure, type KeyRecord } from "./records.ts";
import { script } from "./script.ts";

/** The run that holds a key. Its `token` fences every write that the run makes to Redis. */
export interface Claim {
  controller: string;
  key: string;
  token: string;
}

/** Throughput is counted in periods this long, and this many are kept. */
export const RATE_PERIOD_MS = 10_000;
export const RATE_PERIODS = 90;

/** KEYS: running, records. ARGV: key, token. Returns the record, if there is one. */
const begin = script(
  "Begin",
  z.string().nullable(),
  `
redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
return redis.call("HGET", KEYS[2], ARGV[1])`,
);

/**
 * KEYS: running, records, failing, expiry, rates, state.
 * ARGV: key, token, record or "", failed at or "", expires at or "", "1" to drop the state, period.
 * Returns 0, having changed nothing, if another run has the key.
 */
const finish = script(
  "Finish",
  z.number(),
  `
local key = ARGV[1]
if redis.call("HGET", KEYS[1], key) ~= ARGV[2] then return 0 end
redis.call("HDEL", KEYS[1], key)
if ARGV[6] == "1" then redis.call("DEL", KEYS[6]) end
if ARGV[3] == "" then return 1 end
redis.call("HSET", KEYS[2], key, ARGV[3])
if ARGV[4] == "" then redis.call("ZREM", KEYS[3], key) else redis.call("ZADD", KEYS[3], ARGV[4], key) end
if ARGV[5] == "" then redis.call("ZREM", KEYS[4], key) else redis.call("ZADD", KEYS[4], ARGV[5], key) end
if redis.call("HINCRBY", KEYS[5], ARGV[7] .. (ARGV[4] == "" and ":ok" or ":failed"), 1) == 1 then
  for _, field in ipairs(redis.call("HKEYS", KEYS[5])) do
    if tonumber(string.match(field, "%d+")) <= ARGV[7] - ${RATE_PERIODS} then redis.call("HDEL", KEYS[5], field) end
  end
  redis.call("PEXPIRE", KEYS[5], ${RATE_PERIOD_MS * RATE_PERIODS})
end
return 1`,
);

/** KEYS: expiry, records, failing. ARGV: now, most. Returns how many records it dropped. */
const expire = script(
  "Expire",
  z.number(),
  `
local keys = redis.call("ZRANGEBYSCORE", KEYS[1], 0, ARGV[1], "LIMIT", 0, ARGV[2])
if #keys == 0 then return 0 end
redis.call("HDEL", KEYS[2], unpack(keys))
redis.call("ZREM", KEYS[3], unpack(keys))
return redis.call("ZREM", KEYS[1], unpack(keys))`,
);

export interface Ending {
  /** Leave it out to give the key up and record nothing. */
  record?: KeyRecord;
  expiresAt?: number;
  dropState?: boolean;
}

/** The writing side of each key's record: who runs it now, and how its last runs went. */
export class Ledger {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  /** Takes the key from any earlier run, whose writes are refused from here on. */
  async begin({ controller, key, token }: Claim): Promise<KeyRecord | undefined> {
    const keys = [this.#keys.book("running", controller), this.#keys.book("records", controller)];
    return decodeRecord(await begin(this.#redis, keys, [key, token]));
  }

  /** False if the run no longer holds the key. */
  async finish(
    { controller, key, token }: Claim,
    { record, expiresAt, dropState }: Ending,
  ): Promise<boolean> {
    const books = (["running", "records", "failing", "expiry", "rates"] as const).map((name) =>
      this.#keys.book(name, controller),
    );
    const last = record?.runs[0];
    const now = Date.now();
    const held = await finish(
      this.#redis,
      [...books, this.#keys.cell("state", controller, key)],
      [
        key,
        token,
        record ? encodeRecord(record) : "",
        last && isFailure(last.outcome) ? now : "",
        expiresAt ?? "",
        dropState ? 1 : 0,
        Math.floor(now / RATE_PERIOD_MS),
      ],
    );
    return held === 1;
  }

  async isRunning(controller: string, key: string): Promise<boolean> {
    return (await this.#redis.hexists(this.#keys.book("running", controller), key)) === 1;
  }

  /** Drops the records whose time is up, in steps that keep Redis responsive. */
  async expire(controller: string): Promise<void> {
    const keys = (["expiry", "records", "failing"] as const).map((name) =>
      this.#keys.book(name, controller),
    );
    const step = 1000;
    while ((await expire(this.#redis, keys, [Date.now(), step])) === step);
  }
}

/** A token also tells a person who runs the key, and since when. */
export function claimToken(runId: string, worker: string, startedAt: number): string {
  return `${startedAt} ${runId} ${worker}`;
}

export function parseClaimToken(token: string): { worker: string; startedAt: number } {
  const [startedAt, , ...worker] = token.split(" ");
  return { worker: worker.join(" "), startedAt: Number(startedAt) };
}
