import type { Redis } from "ioredis";
import * as z from "zod";
import { parseJson } from "../operator/json.ts";
import { storedKind } from "./gates.ts";
import { type Keys, PREFIXES_KEY } from "./keys.ts";
import { NOW, script } from "./script.ts";

const workerInfo = z.object({
  id: z.string(),
  build: z.string(),
  startedAt: z.number(),
  controllers: z.array(z.string()),
  running: z.number(),
});

export type WorkerInfo = z.output<typeof workerInfo>;

const controllerInfo = z.object({
  name: z.string(),
  type: z.enum(["object", "keyed", "gate"]),
  for: storedKind.optional(),
  gate: z.string().optional(),
  /** The keys that exist whatever the watches see. */
  keys: z.array(z.string()).readonly(),
  watches: z.array(
    z.object({
      id: z.string(),
      kind: storedKind,
      selector: z.string(),
      /** A `lookup` maps its objects, so the index cannot say what they wake. */
      lookup: z.boolean().optional(),
    }),
  ),
});

/** Enough of a controller for the dashboard and the CLI, which do not load the operator's code. */
export type ControllerInfo = z.output<typeof controllerInfo>;

const resyncMark = z.object({ logic: z.string(), at: z.number() });

/** When a controller was last resynced, and for which build on which Redis history. */
export type ResyncMark = z.output<typeof resyncMark>;

/** KEYS: workers. ARGV: optionally id, lifetime and info. Returns the info of every live worker. */
const beat = script(
  "Beat",
  z.array(z.string()),
  `${NOW}
if ARGV[1] then redis.call("HSET", KEYS[1], ARGV[1], string.format("%.0f %s", now + ARGV[2], ARGV[3])) end
local live, all = {}, redis.call("HGETALL", KEYS[1])
for i = 1, #all, 2 do
  local expires, info = string.match(all[i + 1], "^(%d+) (.*)$")
  if tonumber(expires) > now then live[#live + 1] = info else redis.call("HDEL", KEYS[1], all[i]) end
end
return live`,
);

/** Who is running this operator, and what it consists of. */
export class Presence {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  /** The live workers. Given `self`, it first marks that one as live for `lifetimeMs`. */
  async workers(self?: WorkerInfo, lifetimeMs = 0): Promise<WorkerInfo[]> {
    const args = self ? [self.id, lifetimeMs, JSON.stringify(self)] : [];
    const texts = await beat(this.#redis, [this.#keys.workers], args);
    return texts.flatMap((text) => parseJson(workerInfo, text) ?? []);
  }

  async leave(id: string): Promise<void> {
    await this.#redis.hdel(this.#keys.workers, id);
  }

  /** Describes these controllers, and forgets any that is not in `running`. */
  async publish(controllers: readonly ControllerInfo[], running: readonly string[]): Promise<void> {
    const { catalog, prefix } = this.#keys;
    const retired = (await this.#redis.hkeys(catalog)).filter((name) => !running.includes(name));
    await Promise.all([
      this.#redis.sadd(PREFIXES_KEY, prefix),
      ...controllers.map((info) => this.#redis.hset(catalog, info.name, JSON.stringify(info))),
      ...retired.map((name) => this.#redis.hdel(catalog, name)),
    ]);
  }

  async catalog(): Promise<ControllerInfo[]> {
    const texts = await this.#redis.hvals(this.#keys.catalog);
    return texts
      .flatMap((text) => parseJson(controllerInfo, text) ?? [])
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async resyncMarks(): Promise<Map<string, ResyncMark | undefined>> {
    const stored = Object.entries(await this.#redis.hgetall(this.#keys.resyncs));
    return new Map(stored.map(([name, text]) => [name, parseJson(resyncMark, text)]));
  }

  async markResync(controller: string, mark: ResyncMark): Promise<void> {
    await this.#redis.hset(this.#keys.resyncs, controller, JSON.stringify(mark));
  }
}
