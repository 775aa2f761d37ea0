import { once } from "node:events";
import type { Redis } from "ioredis";
import * as z from "zod";
import type { Logger } from "../operator/context.ts";
import { messageOf, SetupError } from "../operator/errors.ts";
import type { Cell, RateLimit, SharedState } from "../operator/state.ts";
import { type CellOptions, openCell } from "./cells.ts";
import {
  displayUrl,
  patientConnection,
  promptConnection,
  type RedisTarget,
  whenReady,
} from "./connection.ts";
import { Consumer, type ConsumerOptions } from "./consumer.ts";
import { misconfiguration, reach, readInfo, troubleWith } from "./fitness.ts";
import { type GateRecord, gateRecord, type StoredKind, storedKind } from "./gates.ts";
import { History } from "./history.ts";
import { Keys } from "./keys.ts";
import { Ledger } from "./ledger.ts";
import { Presence } from "./presence.ts";
import { Queues } from "./queues.ts";
import { NOW, script } from "./script.ts";
import { WatchIndex } from "./watch-index.ts";

/** KEYS: limit. ARGV: ms per turn, burst. Books the next turn, and returns the ms until it comes. */
const bookTurn = script(
  "BookTurn",
  z.number(),
  `${NOW}
local full = math.max(tonumber(redis.call("GET", KEYS[1]) or 0), now) + ARGV[1]
redis.call("SET", KEYS[1], string.format("%.3f", full), "PX", math.ceil(full - now))
return math.max(0, math.ceil(full - now - ARGV[1] * ARGV[2]))`,
);

/** Each queue and each watch listens to the connection. BullMQ would count up from 0, for unlimited. */
const MAX_LISTENERS = 10_000;

const storedKinds = z.array(storedKind);

/** All that one operator keeps in Redis for one cluster. */
export class Store {
  readonly keys: Keys;
  readonly queues: Queues;
  readonly ledger: Ledger;
  readonly history: History;
  readonly presence: Presence;
  /** For this folder's modules. */
  readonly redis: Redis;
  readonly #target: RedisTarget;
  #patient: Redis | undefined;
  #replicationId: string | undefined;

  /** Starts connecting, and does not wait. */
  constructor(target: RedisTarget, prefix: string) {
    this.#target = target;
    this.redis = promptConnection(target).setMaxListeners(MAX_LISTENERS);
    this.keys = new Keys(prefix);
    this.queues = new Queues(this.redis, this.keys);
    this.ledger = new Ledger(this.redis, this.keys);
    this.history = new History(this.redis, this.keys);
    this.presence = new Presence(this.redis, this.keys);
    // Each command reports its own failure.
    this.redis.on("error", () => {});
    this.redis.on("ready", () => {
      this.#replicationId = undefined;
    });
  }

  /** From here on, logs each outage once, and its end. */
  logOutages(log: Logger): void {
    let down = false;
    this.redis.on("error", (error) => {
      if (!down) log.warn(`Redis is unreachable: ${messageOf(error)}`);
      down = true;
    });
    this.redis.on("ready", () => {
      if (down) log.info("Redis is back");
      down = false;
    });
  }

  get connected(): boolean {
    return this.redis.status === "ready";
  }

  /** @throws SetupError if Redis is unreachable or unfit. */
  async check(): Promise<void> {
    const problem = misconfiguration(await reach(this.redis, this.#target));
    if (problem) throw new SetupError(`Redis at ${displayUrl(this.#target)} ${problem}`);
  }

  /** Why Redis cannot be relied on now, although it answers. */
  async trouble(): Promise<string | undefined> {
    return troubleWith(await readInfo(this.redis));
  }

  /** A failure in words. During an outage, ioredis speaks only of its own options. */
  explain(error: unknown): string {
    return !this.connected && /enableOfflineQueue|max retries/.test(messageOf(error))
      ? "Redis is unreachable"
      : messageOf(error);
  }

  ready(timeoutMs: number): Promise<void> {
    return whenReady(this.redis, timeoutMs);
  }

  /** After a freeze, replaces the connection if it has died. It gives up quietly after `timeoutMs`. */
  async revive(timeoutMs: number): Promise<void> {
    if (this.connected) {
      const silent = AbortSignal.timeout(timeoutMs / 2);
      const answered = await Promise.race([
        this.redis.ping().catch(() => {}),
        once(silent, "abort"),
      ]);
      if (answered === "PONG") return;
      const { stream } = this.redis;
      if (!stream.closed) await once(stream.destroy(), "close").catch(() => {});
    }
    await this.ready(timeoutMs).catch(() => {});
  }

  /** Calls `listener` whenever the connection drops, until the returned function is called. */
  onDisconnect(listener: () => void): () => void {
    this.redis.on("close", listener);
    return () => this.redis.off("close", listener);
  }

  /** Changes when Redis may have lost writes, as in a failover or a restart. */
  async replicationId(): Promise<string> {
    this.#replicationId ??= (await readInfo(this.redis)).master_replid;
    return this.#replicationId;
  }

  consume(options: Omit<ConsumerOptions, "connection" | "prefix">): Consumer {
    // Its outages are the other connection's too, and are reported there.
    this.#patient ??= patientConnection(this.#target)
      .setMaxListeners(MAX_LISTENERS)
      .on("error", () => {});
    return new Consumer({ ...options, connection: this.#patient, prefix: this.keys.queues });
  }

  /** Closes the consumers' connection, once every one of them has stopped. */
  stopConsuming(): void {
    this.#patient?.disconnect();
    this.#patient = undefined;
  }

  index(watchId: string): WatchIndex {
    return new WatchIndex(this.redis, this.keys, watchId);
  }

  state<T>(controller: string, key: string, schema: z.ZodType<T>, options: CellOptions): Cell<T> {
    return openCell(
      this.redis,
      this.keys,
      this.keys.cell("state", controller, key),
      schema,
      options,
    );
  }

  shared<T>(
    { name, schema, expireAfterMs }: SharedState<T>,
    id: string | undefined,
    options?: CellOptions,
  ): Cell<T> {
    return openCell(this.redis, this.keys, this.keys.cell("shared", name, id), schema, {
      ...options,
      expireAfterMs,
    });
  }

  gate(name: string, options?: CellOptions): Cell<GateRecord> {
    return openCell(this.redis, this.keys, this.keys.cell("gate", name), gateRecord, options);
  }

  dynamicKinds(controller: string, options?: CellOptions): Cell<StoredKind[]> {
    return openCell(
      this.redis,
      this.keys,
      this.keys.cell("kinds", controller),
      storedKinds,
      options,
    );
  }

  /** Takes a turn in a shared rate limit, and returns how long to wait for it. */
  bookTurn({ name, perSecond, burst }: RateLimit): Promise<number> {
    return bookTurn(this.redis, [this.keys.brief("limit", name)], [1000 / perSecond, burst]);
  }

  /** Sets a mark that expires. False if it was there already. */
  async mark(
    family: "made" | "event" | "invoked",
    id: string,
    lifetimeMs: number,
  ): Promise<boolean> {
    return (await this.redis.set(this.keys.brief(family, id), "", "PX", lifetimeMs, "NX")) !== null;
  }

  async unmark(family: "invoked", id: string): Promise<void> {
    await this.redis.del(this.keys.brief(family, id));
  }

  async isMarked(family: "made", id: string): Promise<boolean> {
    return (await this.redis.exists(this.keys.brief(family, id))) === 1;
  }

  async close(): Promise<void> {
    await this.queues.close();
    this.redis.disconnect();
    this.stopConsuming();
  }
}
