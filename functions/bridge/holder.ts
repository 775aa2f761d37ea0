import { once } from "node:events";
import { pause } from "../../kube/timing.ts";
import { GATE_KEY } from "../../operator/assemble.ts";
import { backoffMs } from "../../operator/duration.ts";
import { ApiError, isApiError } from "../../operator/errors.ts";
import { qualifiedName } from "../../operator/resource.ts";
import { type Lease, LeaseLostError } from "../../queue/watch-index.ts";
import type { Runtime } from "../runtime.ts";
import type { WatchPlan } from "../watches.ts";
import { Session } from "./session.ts";

/** A watch that ends sooner than this did not really work, however cleanly it closed. */
const HEALTHY_MS = 900;

/** Competes for one watch's lease, and runs the watch whenever it has it. */
export class Holder {
  /** False until the watch is open here, or known to be held elsewhere or waiting for its CRD. */
  settled = false;
  /** Why the watch does not work, if it does not. */
  problem: string | undefined;
  readonly #runtime: Runtime;
  readonly #plan: WatchPlan;
  #session: AbortController | undefined;
  #failures = 0;
  #openedAt = 0;
  #standingBy = false;
  #reported: string | undefined;
  /** A bridge that starts takes over at once: the holder may well be its own dead predecessor. */
  #force = true;

  constructor(runtime: Runtime, plan: WatchPlan) {
    this.#runtime = runtime;
    this.#plan = plan;
  }

  /** Ends the present session, if any, and so frees the lease for another bridge. */
  interrupt(reason: Error): void {
    this.#session?.abort(reason);
  }

  /** Keeps at it until the signal fires. It stands back while `fit` says no. */
  async run(signal: AbortSignal, fit: () => boolean): Promise<void> {
    const { leaseDuration, watchTimeout } = this.#runtime.settings;
    while (!signal.aborted) {
      const startedAt = Date.now();
      let waitMs = leaseDuration / 6;
      try {
        if (fit()) await this.hold(signal, Math.ceil(watchTimeout / 1000), Infinity);
      } catch (error) {
        if (this.#openedAt >= startedAt && Date.now() - this.#openedAt > HEALTHY_MS)
          this.#failures = 0;
        const most = isApiError(error, 404) ? 2000 : 10_000;
        const asked = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
        waitMs = Math.max(asked, backoffMs(++this.#failures, 50, most));
      }
      await pause(waitMs, signal);
    }
  }

  /** Takes the lease if it is to be had, and follows the watch for `rounds` requests of `seconds` each. */
  async hold(signal: AbortSignal, seconds: number, rounds: number): Promise<void> {
    const { store, settings, instance } = this.#runtime;
    const { id, definition } = this.#plan;
    const lease = await store.index(id).acquire({
      holder: instance,
      definition,
      leaseMs: settings.leaseDuration,
      force: this.#force,
    });
    this.#force = false;
    if (lease && this.#standingBy) this.#runtime.log.info({ watch: id }, "Taking the watch over");
    this.#standingBy = !lease;
    if (!lease) return this.#working();

    const controller = new AbortController();
    this.#session = controller;
    const session = new Session(this.#runtime, this.#plan, lease, controller);
    const stopGuarding = this.#guard(lease, session, signal);
    let problem: string | undefined;
    try {
      // A list cannot be aborted, but the lease must not wait for one that hangs.
      await Promise.race([
        once(controller.signal, "abort"),
        signal.aborted || this.#follow(session, seconds, rounds),
      ]);
      controller.signal.throwIfAborted();
    } catch (thrown) {
      const error: unknown = controller.signal.aborted ? controller.signal.reason : thrown;
      if (signal.aborted || error instanceof LeaseLostError) return;
      problem = await this.#report(error);
      throw error;
    } finally {
      stopGuarding();
      controller.abort();
      await lease.release({ contactAt: session.contactAt, problem }).catch(() => {});
    }
  }

  async #follow(session: Session, seconds: number, rounds: number): Promise<void> {
    let quickEnds = 0;
    for (let round = 0; round < rounds; ) {
      const startedAt = Date.now();
      await session.follow(seconds, () => {
        this.#openedAt = Date.now();
        this.#working();
      });
      if (Date.now() - startedAt > HEALTHY_MS) {
        round++;
        quickEnds = 0;
        this.#failures = 0;
      } else if (++quickEnds > 1) {
        throw new Error("The API server keeps closing the watch at once");
      }
    }
  }

  /** Renews the lease, and ends the session on anything that casts doubt on it. */
  #guard(lease: Lease, session: Session, signal: AbortSignal): () => void {
    const { store, settings } = this.#runtime;
    const own = this.#session;
    const end = (reason: unknown): void => own?.abort(reason);
    const timer = setInterval(
      () => void lease.renew({ contactAt: session.contactAt }).catch(end),
      settings.leaseDuration / 3,
    );
    const unsubscribe = store.onDisconnect(() => {
      // The lease could not be given up, so it is our own that will be in the way.
      this.#force = true;
      end(new Error("The connection to Redis dropped"));
    });
    signal.addEventListener("abort", end);
    return () => {
      clearInterval(timer);
      unsubscribe();
      signal.removeEventListener("abort", end);
    };
  }

  #working(): void {
    this.settled = true;
    this.problem = undefined;
  }

  /** Says what went wrong, once for as long as it stays the same. */
  async #report(error: unknown): Promise<string> {
    const { log, observer, store } = this.#runtime;
    const { id, source, controller } = this.#plan;
    const missing = isApiError(error, 404);
    const stalled =
      error instanceof Error &&
      /^UND_ERR_(BODY|HEADERS)_TIMEOUT$/.test(String((error as NodeJS.ErrnoException).code));
    const reason = stalled ? "stall" : isApiError(error, 429) ? "throttled" : "error";
    const text = missing
      ? `Waiting for the CRD ${qualifiedName(source.kind)} (${source.kind.version})`
      : {
          stall: "The watch went silent",
          throttled: "The API server is throttling the watch",
          error: store.explain(error),
        }[reason];
    if (text !== this.#reported) log[missing ? "info" : "warn"]({ watch: id }, text);
    this.#reported = text;
    if (!missing) {
      observer.watchRestarted?.(id, reason);
      this.problem = `${id}: ${text}`;
      return text;
    }
    this.#working();
    // A gated controller goes back to waiting when one of its kinds goes away.
    if (controller.gate) await store.queues.wake(controller.gate.gate.name, [GATE_KEY], "watch");
    return text;
  }
}
