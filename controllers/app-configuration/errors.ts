/** How long a failed sync waits when nobody said otherwise. */
export const RETRY_MS = 30_000;

/** A failed sync. Its message goes into status, Events, logs and Redis, so it holds no value. */
export class SyncError extends Error {
  override name = "SyncError";
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** A failure of one server, which a replica might not share. */
export class UnavailableError extends SyncError {}

/** A key or a name as a message shows it: quoted, and of bounded length. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}...` : text);
}
