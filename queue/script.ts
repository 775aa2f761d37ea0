import type { Redis } from "ioredis";
import type * as z from "zod";

type Argument = string | number;

/** A Lua script with a checked result. ioredis sends its text once for each connection. */
export function script<T>(
  name: string,
  result: z.ZodType<T>,
  lua: string,
): (redis: Redis, keys: string[], args: Argument[]) => Promise<T> {
  const command = `kubeloop${name}`;
  return async (redis, keys, args) => {
    const commands = redis as unknown as Record<string, (args: Argument[]) => Promise<unknown>>;
    if (!commands[command]) redis.defineCommand(command, { lua });
    return result.parse(await commands[command]?.([keys.length, ...keys, ...args]));
  };
}

/** Lua that sets `now` to the server's time in milliseconds: the one clock that all share. */
export const NOW = `local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/** The fields of one hash that match, with their values, a step at a time. A field may come twice. */
export async function* scanHash(
  redis: Redis,
  key: string,
  pattern = "*",
  step = 500,
): AsyncGenerator<[field: string, value: string][]> {
  let cursor = "0";
  do {
    const [next, flat] = await redis.hscan(key, cursor, "MATCH", pattern, "COUNT", step);
    cursor = next;
    yield Array.from({ length: flat.length / 2 }, (_, at) => [
      flat[at * 2] ?? "",
      flat[at * 2 + 1] ?? "",
    ]);
  } while (cursor !== "0");
}
