import type * as z from "zod";
import { type Duration, toMs } from "./duration.ts";
import { StateConflictError } from "./errors.ts";

/**
 * One JSON value in Redis. Redis is disposable, so be ready to find it empty, and never store a
 * secret in it.
 */
export interface Cell<T> {
  /** `undefined` when nothing is stored, or what is stored no longer fits the schema. */
  get(): Promise<T | undefined>;
  /**
   * Stores a value of up to 4 MiB, or clears the cell given `undefined`. After a `get` or a `set`
   * it is a compare-and-set against that value.
   * @throws StateConflictError if another writer came between, or this run lost its lock.
   */
  set(value: T | undefined): Promise<void>;
  /** Stores what `change` makes of the present value, and asks it again if another writer came between. */
  update(change: (value: T | undefined) => T | undefined): Promise<void>;
}

/** Each lost race is another writer's win, so this is how many may race. */
const MAX_RACES = 100;

/** Completes a cell from its two basic steps. */
export function cellOf<T>(steps: Pick<Cell<T>, "get" | "set">): Cell<T> {
  return {
    ...steps,
    async update(change) {
      for (let races = 1; ; races++) {
        try {
          return await steps.set(change(await steps.get()));
        } catch (error) {
          if (!(error instanceof StateConflictError) || races === MAX_RACES) throw error;
        }
      }
    },
  };
}

/** A family of cells that any controller or webhook of the operator can reach. */
export interface SharedState<T> {
  name: string;
  schema: z.ZodType<T>;
  expireAfterMs?: number;
}

/** Declares state for `ctx.shared`. With `expireAfter`, a cell goes that long after its last write. */
export function defineState<T>(
  name: string,
  schema: z.ZodType<T>,
  options: { expireAfter?: Duration } = {},
): SharedState<T> {
  const { expireAfter } = options;
  return { name, schema, expireAfterMs: expireAfter === undefined ? undefined : toMs(expireAfter) };
}

/** A token bucket that all workers share. Limits with one name are one bucket. */
export interface RateLimit {
  name: string;
  perSecond: number;
  /** How many calls may go at once after a quiet spell. */
  burst: number;
}
