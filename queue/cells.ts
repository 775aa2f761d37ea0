import { createHash } from "node:crypto";
import type { Redis } from "ioredis";
import * as z from "zod";
import { describeIssues, StateConflictError } from "../operator/errors.ts";
import { parseJson } from "../operator/json.ts";
import { type Cell, cellOf } from "../operator/state.ts";
import type { Keys } from "./keys.ts";
import type { Claim } from "./ledger.ts";
import { script } from "./script.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/**
 * KEYS: cell, running. ARGV: SHA-1 of the expected text or "", new text or "", lifetime or "", and
 * the writer's key and token or "". Returns 1, 0 if the value changed, or -1 if the writer lost its key.
 */
const compareAndSet = script(
  "SetCell",
  z.number(),
  `
if ARGV[5] ~= "" and redis.call("HGET", KEYS[2], ARGV[4]) ~= ARGV[5] then return -1 end
if ARGV[1] ~= "" and redis.sha1hex(redis.call("GET", KEYS[1]) or "") ~= ARGV[1] then return 0 end
if ARGV[2] == "" then redis.call("DEL", KEYS[1])
elseif ARGV[3] == "" then redis.call("SET", KEYS[1], ARGV[2])
else redis.call("SET", KEYS[1], ARGV[2], "PX", ARGV[3]) end
return 1`,
);

export interface CellOptions {
  /** The run that writes. Once another run has its key, writes are refused. */
  claim?: Claim;
  /** Called before each write. It stops the write by throwing. */
  guard?: () => void;
  /** A value stored for another owner, such as an earlier object of the same name, reads as none. */
  owner?: string;
  expireAfterMs?: number;
}

const envelope = z.object({ owner: z.string().optional(), value: z.unknown() });

/** A JSON value at one key. */
export function openCell<T>(
  redis: Redis,
  keys: Keys,
  key: string,
  schema: z.ZodType<T>,
  options: CellOptions = {},
): Cell<T> {
  const { claim, guard, owner, expireAfterMs } = options;
  const name = key.slice(keys.prefix.length + 1);
  let known: string | undefined;
  return cellOf({
    async get() {
      known = (await redis.get(key)) ?? "";
      const stored = parseJson(envelope, known);
      return stored && stored.owner === owner ? schema.safeParse(stored.value).data : undefined;
    },
    async set(value) {
      guard?.();
      const text = value === undefined ? "" : JSON.stringify({ owner, value });
      if (Buffer.byteLength(text) > MAX_BYTES) {
        throw new RangeError(
          `The value for ${name} is over 4 MiB. Store references or digests instead.`,
        );
      }
      // What could not be read back would be lost without a word.
      const problem = text && schema.safeParse(parseJson(envelope, text)?.value).error;
      if (problem)
        throw new TypeError(
          `The value for ${name} does not fit its schema as JSON: ${describeIssues(problem)}`,
        );
      const expected = known === undefined ? "" : createHash("sha1").update(known).digest("hex");
      const running = keys.book("running", claim?.controller ?? "");
      const outcome = await compareAndSet(
        redis,
        [key, running],
        [expected, text, expireAfterMs ?? "", claim?.key ?? "", claim?.token ?? ""],
      );
      if (outcome === 0) throw new StateConflictError(`${name} changed since it was read`);
      if (outcome < 0)
        throw new StateConflictError(`${name} was not written: this run no longer holds its key`);
      known = text;
    },
  });
}
