import type { Controller } from "../../operator/controller.ts";
import { backoffMs, span, toMs } from "../../operator/duration.ts";
import {
  ApiError,
  messageOf,
  OwnershipError,
  RetryError,
  TerminalError,
} from "../../operator/errors.ts";
import type { Result } from "../../operator/result.ts";
import type { JobOf } from "../../queue/jobs.ts";
import { claimToken } from "../../queue/ledger.ts";
import { type Lock, LockLostError } from "../../queue/lock.ts";
import { isFailure, type KeyRecord, type Outcome, type RunEntry } from "../../queue/records.ts";
import { isRegistered } from "../active-watches.ts";
import { explain } from "../explain.ts";
import type { Runtime } from "../runtime.ts";
import { type Run, RunContext } from "./context.ts";
import { runGate } from "./gate-pass.ts";
import { type Findings, runObject } from "./object-run.ts";

/** How long the record of a deleted object stays, and that of a key which nothing wakes any more. */
const GONE_RECORD_MS = 3600_000;
const IDLE_RECORD_MS = 24 * 3600_000;

interface Decision {
  outcome: Outcome;
  failures: number;
  delayMs?: number;
}

/** Without Redis a run can neither start nor be sure of its successor, so its job must repeat. */
function repeatLater(cause: unknown): never {
  throw cause instanceof LockLostError
    ? cause
    : new LockLostError(`The run will be repeated, since Redis failed: ${messageOf(cause)}`, {
        cause,
      });
}

async function dispatch(
  run: Run,
  earlier: Promise<KeyRecord | undefined>,
  findings: Findings,
): Promise<Result> {
  const { runtime, controller } = run;
  if (controller.gate && !(await isRegistered(runtime, controller).catch(repeatLater))) {
    findings.gated = true;
    return;
  }
  if (controller.type === "object") return runObject(run, controller, earlier, findings);
  await earlier;
  run.lock.check();
  const ctx = new RunContext(run);
  return controller.type === "gate"
    ? runGate(runtime, controller, ctx)
    : controller.reconcile(ctx.key, ctx);
}

/** A run that ignores its signal keeps the key a while longer, and is then left behind, unable to write. */
async function untilAbandoned({ lock, runtime }: Run, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  try {
    const result = await new Promise<Result>((resolve, reject) => {
      lock.onAbort = () => {
        timer = setTimeout(reject, runtime.settings.lockDuration);
      };
      work.then(resolve, reject);
    });
    lock.check();
    if (result && typeof result !== "object")
      throw new TypeError(
        `A run returned ${JSON.stringify(result)}. Return nothing, or requeueAfter(...)`,
      );
    return result;
  } catch (error) {
    throw lock.reason ?? error;
  } finally {
    lock.onAbort = undefined;
    clearTimeout(timer);
  }
}

function afterSuccess(result: Result, { gone, gated }: Findings): Decision {
  const delayMs = result?.requeueAfterMs;
  return {
    outcome: delayMs !== undefined ? "requeue" : gone ? "gone" : gated ? "gated" : "ok",
    failures: 0,
    delayMs,
  };
}

function afterFailure({ backoff }: Controller, error: unknown, failures: number): Decision {
  const attempt = failures % (backoff?.attempts ?? Infinity);
  if (error instanceof TerminalError || attempt === 0) return { outcome: "terminal", failures };
  if (error instanceof RetryError)
    return { outcome: "error", failures, delayMs: error.retryAfterMs };
  const asked = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
  // The object in the way is not ours, so no watch will say when it has gone.
  const mostMs = Math.min(
    toMs(backoff?.max ?? 300_000),
    error instanceof OwnershipError ? 30_000 : Infinity,
  );
  const delayMs = backoffMs(attempt, toMs(backoff?.base ?? 5), mostMs);
  return { outcome: "error", failures, delayMs: Math.max(asked, delayMs) };
}

/** The fenced write comes first, so a run that has lost its key cannot touch its successor's timer. */
async function settle(
  run: Run,
  entry: RunEntry,
  earlier: KeyRecord | undefined,
  findings: Findings,
): Promise<void> {
  const {
    runtime: { store },
    controller,
    claim,
  } = run;
  const now = Date.now();
  const gone = entry.outcome === "gone";
  // A key that failed for good with no object behind it, as a mapper's mistake does, will never be woken.
  const stray = entry.outcome === "terminal" && controller.type === "object" && !findings.uid;
  const idle =
    ["ok", "gated"].includes(entry.outcome) && (controller.type !== "object" || findings.leaving);
  const { uid, applied, wrote, echoes } = findings;
  const record = { uid, applied, wrote, echoes, runs: [entry, ...(earlier?.runs ?? [])] };
  const held = await store.ledger.finish(claim, {
    record: (gone || findings.gated) && !earlier ? undefined : record,
    expiresAt: gone || stray ? now + GONE_RECORD_MS : idle ? now + IDLE_RECORD_MS : undefined,
    dropState: gone,
  });
  if (!held) throw new LockLostError("Another run has taken the key");
  if (entry.nextAt !== undefined)
    await store.queues.setTimer(controller.name, claim.key, entry.nextAt - Date.now());
  else if ((earlier?.runs[0]?.nextAt ?? 0) > now)
    await store.queues.cancelTimer(controller.name, claim.key);
}

function report({ runtime, claim, lock }: Run, entry: RunEntry, error: unknown): void {
  const { log, settings } = runtime;
  const { outcome, cause, durationMs, failures, nextAt } = entry;
  const level = isFailure(outcome) ? "error" : settings.logRuns ? "info" : "debug";
  if (!log.isLevelEnabled(level)) return;
  const next =
    nextAt === undefined ? "" : `, next in ${span(nextAt - entry.startedAt - durationMs)}`;
  const summary = `${outcome} in ${durationMs} ms (${cause})${next}${entry.error ? `: ${entry.error}` : ""}`;
  // An error's other properties can hold the request that failed, with its credentials.
  const unexpected =
    error instanceof Error &&
    !(
      error instanceof TerminalError ||
      error instanceof ApiError ||
      error instanceof RetryError ||
      error instanceof OwnershipError
    );
  const stack = unexpected ? error.stack : undefined;
  log[level](
    {
      controller: claim.controller,
      key: claim.key,
      run: lock.id,
      outcome,
      cause,
      durationMs,
      failures,
      stack,
    },
    summary,
  );
}

/**
 * Runs one key, records how it went, and sets or cancels its timer. A failure is rethrown so that
 * the job stays in the queue for inspection; the timer, not BullMQ, retries it.
 */
export async function runKey(
  runtime: Runtime,
  controller: Controller,
  { key, cause }: JobOf<"run">,
  lock: Lock,
  queuedAt: number,
): Promise<void> {
  const { store, instance, observer } = runtime;
  const startedAt = Date.now();
  const claim = {
    controller: controller.name,
    key,
    token: claimToken(lock.id, instance, startedAt),
  };
  const run: Run = { runtime, controller, claim, cause, lock };
  lock.limit(toMs(controller.timeout ?? 300_000));

  const beginning = store.ledger.begin(claim).catch(repeatLater);
  const findings: Findings = {};
  const [began, ran] = await Promise.allSettled([
    beginning,
    untilAbandoned(run, dispatch(run, beginning, findings)),
  ]);
  if (began.status === "rejected") throw began.reason;
  const earlier = began.value;
  const error: unknown = ran.status === "rejected" ? ran.reason : undefined;
  if (error instanceof LockLostError) throw error;

  // A run that failed before it could read its object knows nothing new about it.
  if (findings.gone === undefined) findings.uid = earlier?.uid;
  const failuresBefore = findings.uid === earlier?.uid ? (earlier?.runs[0]?.failures ?? 0) : 0;
  const { outcome, failures, delayMs } =
    ran.status === "fulfilled"
      ? afterSuccess(ran.value, findings)
      : afterFailure(controller, error, failuresBefore + 1);
  const endedAt = Date.now();
  const entry: RunEntry = {
    startedAt,
    durationMs: endedAt - startedAt,
    cause,
    worker: instance,
    outcome,
    failures,
    nextAt: delayMs === undefined ? undefined : endedAt + delayMs,
    error: ran.status === "rejected" ? explain(error, "controller") : undefined,
  };
  await settle(run, entry, earlier, findings).catch(repeatLater);
  observer.ran?.(controller.name, outcome, Math.max(0, startedAt - queuedAt), entry.durationMs);
  report(run, entry, error);
  if (ran.status === "rejected")
    throw Object.assign(new Error(entry.error?.slice(0, 2000)), {
      stack: error instanceof Error ? error.stack?.slice(0, 4000) : "",
    });
}
