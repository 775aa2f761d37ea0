import type * as z from "zod";
import { type Duration, toMs } from "./duration.ts";
import { type KubeObject, keyOf } from "./object.ts";

/**
 * A failure that retrying cannot cure, such as a spec that contradicts itself. The key waits for
 * its next change, and the object gets a Warning Event with this message.
 */
export class TerminalError extends Error {
  override name = "TerminalError";
}

/** A failure that knows when to try again. The delay replaces the backoff for this attempt. */
export class RetryError extends Error {
  override name = "RetryError";
  readonly retryAfterMs: number;

  constructor(message: string, options: ErrorOptions & { after: Duration }) {
    super(message, options);
    this.retryAfterMs = toMs(options.after);
  }
}

/** The API server refused a request. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly status: number;
  /** The machine-readable reason, such as `AlreadyExists`. Empty when the server gave none. */
  readonly reason: string;
  /** From `Retry-After`. The next attempt waits at least this long. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, status: number, reason = "", retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
  }
}

function titleOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${keyOf(metadata)}`;
}

/** `ctx.own` found an object of that name which belongs to something else, and left it alone. */
export class OwnershipError extends Error {
  override name = "OwnershipError";

  constructor(found: KubeObject, claimant: KubeObject) {
    const owners = (found.metadata.ownerReferences ?? []).map(({ kind, name, uid }) => {
      const namesake = kind === claimant.kind && name === claimant.metadata.name;
      return namesake ? `an earlier ${kind} ${name} (UID ${uid})` : `${kind} ${name}`;
    });
    const outcome =
      owners.length > 0
        ? ` but by ${owners.join(" and ")}, so it was left alone. Use another name, or have its owner give it up.`
        : ", so it was left alone. Delete it, or use another name.";
    super(`${titleOf(found)} exists and is not owned by ${titleOf(claimant)}${outcome}`);
  }
}

/** The state changed since it was read, or this run no longer holds its key. Let the run fail. */
export class StateConflictError extends Error {
  override name = "StateConflictError";
}

/** A mistake in a definition, a setting or the environment. Commands print it without a stack. */
export class SetupError extends Error {
  override name = "SetupError";
}

/** True when the API server answered with one of these HTTP statuses. */
export function isApiError(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/**
 * For `.catch`: a 404 from the API server becomes `undefined`, and everything else stays an error.
 *
 * @example
 * const gardens = (await ctx.client.list(Garden).catch(ignoreNotFound)) ?? [];
 */
export function ignoreNotFound(error: unknown): undefined {
  if (isApiError(error, 404)) return undefined;
  throw error;
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

const MAX_ISSUES = 10;

/** A schema failure on one line, each problem with its path: `spec.ports[0].name: Required`. */
export function describeIssues(error: z.ZodError, root = ""): string {
  const lines = error.issues.slice(0, MAX_ISSUES).map((issue) => {
    const steps = issue.path.map((step) =>
      typeof step === "number" ? `[${step}]` : `.${String(step)}`,
    );
    const path = (root + steps.join("")).replace(/^\./, "");
    return path ? `${path}: ${issue.message}` : issue.message;
  });
  const more = error.issues.length - lines.length;
  return lines.join("; ") + (more > 0 ? `; and ${more} more` : "");
}
