import type { Redis } from "ioredis";
import { parseJson } from "../operator/json.ts";
import type { Keys } from "./keys.ts";
import { parseClaimToken, RATE_PERIOD_MS, RATE_PERIODS } from "./ledger.ts";
import { decodeRecord, type RunEntry } from "./records.ts";
import { scanHash } from "./script.ts";
import { type Indexed, storedSeen } from "./seen.ts";

/** A key, and how its last run went. */
export interface KeySummary {
  controller: string;
  key: string;
  last?: RunEntry;
}

/** Runs that ended in one period. */
export interface RatePoint {
  at: number;
  ok: number;
  failed: number;
}

/** A search reads one hash in steps this large, and gives up after this many. */
const SCAN_STEP = 5000;
const SCAN_STEPS = 100;

/** The reading side of the ledger. Nothing here looks beyond one controller's own keys. */
export class History {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  /** Newest first. */
  async runs(controller: string, key: string): Promise<RunEntry[]> {
    return (
      decodeRecord(await this.#redis.hget(this.#keys.book("records", controller), key))?.runs ?? []
    );
  }

  /** The run that last took the key and has not finished. Its worker may have died. */
  async holder(
    controller: string,
    key: string,
  ): Promise<{ worker: string; startedAt: number } | undefined> {
    const token = await this.#redis.hget(this.#keys.book("running", controller), key);
    return token ? parseClaimToken(token) : undefined;
  }

  failingCount(controller: string): Promise<number> {
    return this.#redis.zcard(this.#keys.book("failing", controller));
  }

  /** Keys whose last run failed, the most recent failure first. */
  async failing(controller: string, offset: number, count: number): Promise<KeySummary[]> {
    const keys = await this.#redis.zrevrange(
      this.#keys.book("failing", controller),
      offset,
      offset + count - 1,
    );
    const records =
      keys.length > 0
        ? await this.#redis.hmget(this.#keys.book("records", controller), ...keys)
        : [];
    return keys.map((key, position) => ({
      controller,
      key,
      last: decodeRecord(records[position])?.runs[0],
    }));
  }

  /** Oldest first, up to now. */
  async rates(controller: string): Promise<RatePoint[]> {
    const counts = await this.#redis.hgetall(this.#keys.book("rates", controller));
    const first = Math.floor(Date.now() / RATE_PERIOD_MS) - RATE_PERIODS + 1;
    return Array.from({ length: RATE_PERIODS }, (_, step) => ({
      at: (first + step) * RATE_PERIOD_MS,
      ok: Number(counts[`${first + step}:ok`] ?? 0),
      failed: Number(counts[`${first + step}:failed`] ?? 0),
    }));
  }

  /** Every key whose last run found it still there, in pages. */
  async *liveKeys(controller: string): AsyncGenerator<string[]> {
    for await (const pairs of scanHash(this.#redis, this.#keys.book("records", controller))) {
      yield pairs
        .filter(([, record]) => decodeRecord(record)?.runs[0]?.outcome !== "gone")
        .map(([key]) => key);
    }
  }

  /** Keys that contain `text`. */
  async searchKeys(controller: string, text: string, most: number): Promise<KeySummary[]> {
    const found = await this.#search(this.#keys.book("records", controller), text, most);
    return found.map(([key, record]) => ({ controller, key, last: decodeRecord(record)?.runs[0] }));
  }

  /** Objects of one watch whose key contains `text`. */
  async searchIndex(watch: string, text: string, most: number): Promise<Indexed[]> {
    const found = await this.#search(this.#keys.watch("index", watch), text, most);
    return found.flatMap(([, entry]) => parseJson(storedSeen, entry) ?? []);
  }

  async #search(
    hash: string,
    text: string,
    most: number,
  ): Promise<[field: string, value: string][]> {
    const pattern = `*${text.replace(/[\\*?[\]]/g, "\\$&")}*`;
    const found = new Map<string, string>();
    const exact = await this.#redis.hget(hash, text);
    if (exact) found.set(text, exact);
    let steps = 0;
    for await (const pairs of scanHash(this.#redis, hash, pattern, SCAN_STEP)) {
      for (const [field, value] of pairs) found.set(field, value);
      if (found.size >= most || ++steps === SCAN_STEPS) break;
    }
    // The shortest match is the closest.
    return [...found].sort(([a], [b]) => a.length - b.length || a.localeCompare(b)).slice(0, most);
  }
}
