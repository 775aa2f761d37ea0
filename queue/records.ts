import * as z from "zod";
import { parseJson } from "../operator/json.ts";
import { CAUSES, type Cause } from "../operator/result.ts";

const OUTCOMES = ["ok", "requeue", "gone", "gated", "error", "terminal"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One finished run. Times are milliseconds since the epoch. */
export interface RunEntry {
  startedAt: number;
  durationMs: number;
  cause: Cause;
  worker: string;
  outcome: Outcome;
  /** Failures in a row, this one included. */
  failures: number;
  /** When the timer that it set is due. */
  nextAt?: number;
  error?: string;
}

/** What is remembered of one key. */
export interface KeyRecord {
  /** The object that the newest run saw. A new one inherits no failures. */
  uid?: string;
  /** For each owned object, its version and a digest of what was applied to reach it. */
  applied?: Record<string, string>;
  /** The version that the newest run's status write made. */
  wrote?: string;
  /** How many runs in a row were woken by the last one's status write, and wrote again. */
  echoes?: number;
  /** Newest first. */
  runs: RunEntry[];
}

const MAX_RUNS = 8;
const MAX_ERROR_LENGTH = 2000;

/** Runs are stored as tuples, because field names would be most of a record. */
const stored = z.object({
  uid: z.string().optional(),
  applied: z.record(z.string(), z.string()).optional(),
  wrote: z.string().optional(),
  echoes: z.number().optional(),
  runs: z.array(
    z
      .tuple([
        z.number(),
        z.number(),
        z.enum(CAUSES),
        z.string(),
        z.enum(OUTCOMES),
        z.number(),
        z.number(),
        z.string(),
      ])
      .transform(
        ([startedAt, durationMs, cause, worker, outcome, failures, nextAt, error]): RunEntry => ({
          startedAt,
          durationMs,
          cause,
          worker,
          outcome,
          failures,
          nextAt: nextAt || undefined,
          error: error || undefined,
        }),
      ),
  ),
});

export function decodeRecord(text: string | null | undefined): KeyRecord | undefined {
  return parseJson(stored, text);
}

export function encodeRecord({ runs, ...rest }: KeyRecord): string {
  const tuples = runs
    .slice(0, MAX_RUNS)
    .map((run) => [
      run.startedAt,
      run.durationMs,
      run.cause,
      run.worker,
      run.outcome,
      run.failures,
      run.nextAt ?? 0,
      run.error?.slice(0, MAX_ERROR_LENGTH) ?? "",
    ]);
  return JSON.stringify({ ...rest, runs: tuples });
}

export function isFailure(outcome: Outcome): boolean {
  return outcome === "error" || outcome === "terminal";
}
