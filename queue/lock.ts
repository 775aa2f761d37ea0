import { messageOf } from "../operator/errors.ts";

/** The run no longer holds its key. Its job is left to stall, and so to repeat. */
export class LockLostError extends Error {
  override name = "LockLostError";
}

/** Clocks differ a little in rate, and a write needs time to arrive. */
const USABLE_SHARE = 0.9;
/** Redis can lose a lock at any moment, so a write needs proof of it that is no older than this. */
const FRESH_MS = 100;

/**
 * A job's claim on its key, judged by the local clock. BullMQ neither stops a processor that lost
 * its lock nor speaks up while Redis is unreachable, so the claim lapses unless it is renewed.
 */
export class Lock {
  /** Unique to one attempt at one job. */
  readonly id: string;

  /** Called once, when the run is aborted. */
  onAbort: (() => void) | undefined;
  readonly #durationMs: number;
  readonly #extend: () => Promise<boolean>;
  /** When the last successful claim or renewal was sent. */
  #renewedAt: number;
  #renewing: Promise<void> | undefined;
  #deadline = Infinity;
  #timeoutMs = 0;
  #reason: Error | undefined;
  #controller: AbortController | undefined;

  /** `extend` asks Redis for another `durationMs`, and says whether the lock was still there. */
  constructor(id: string, claimedAt: number, durationMs: number, extend: () => Promise<boolean>) {
    this.id = id;
    this.#renewedAt = claimedAt;
    this.#extend = extend;
    this.#durationMs = durationMs;
  }

  /** Made on first use, since most runs never ask for it. */
  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.#reason) this.#controller.abort(this.#reason);
    }
    return this.#controller.signal;
  }

  /** Why the run must stop, if it must. It reads the clock, so it is right even just after a thaw. */
  get reason(): Error | undefined {
    if (this.#reason) return this.#reason;
    const now = Date.now();
    if (now > this.#renewedAt + this.#durationMs * USABLE_SHARE) {
      this.abort(new LockLostError("The run could not renew its lock in time"));
    } else if (now > this.#deadline) {
      this.abort(new Error(`The run passed its timeout of ${this.#timeoutMs} ms`));
    }
    return this.#reason;
  }

  /** Throws unless the run may still write. */
  readonly check = (): void => {
    const { reason } = this;
    if (reason) throw reason;
  };

  /** Asks Redis again, unless it has only just answered. `check` then gives the verdict. */
  confirm(): Promise<void> | undefined {
    return this.renew(FRESH_MS)?.catch((error: unknown) => {
      this.abort(new LockLostError(`The run could not confirm its lock: ${messageOf(error)}`));
    });
  }

  /** Extends the lock if that was last done more than `ageMs` ago. A run that only timed out keeps it. */
  renew(ageMs: number): Promise<void> | undefined {
    const sentAt = Date.now();
    if (this.reason instanceof LockLostError || this.#reason === RUN_IS_OVER) return undefined;
    if (sentAt - this.#renewedAt <= ageMs) return undefined;
    this.#renewing ??= this.#extend()
      .then((held) => {
        if (held) this.#renewedAt = sentAt;
        else this.abort(new LockLostError("Redis no longer has this run's lock"));
      })
      .finally(() => {
        this.#renewing = undefined;
      });
    return this.#renewing;
  }

  limit(timeoutMs: number): void {
    this.#timeoutMs = timeoutMs;
    this.#deadline = Date.now() + timeoutMs;
  }

  /** Ends the claim when the run is over, so that work it left behind cannot write. */
  release(): void {
    this.onAbort = undefined;
    this.abort(RUN_IS_OVER);
  }

  abort(reason: Error): void {
    if (this.#reason) return;
    this.#reason = reason;
    this.#controller?.abort(reason);
    this.onAbort?.();
  }
}

const RUN_IS_OVER = new Error("The run is over. Await every write before the reconcile returns");
