import {
  Counter,
  collectDefaultMetrics,
  exponentialBuckets,
  Gauge,
  Histogram,
  Registry,
} from "prom-client";
import type { Outcome } from "../queue/records.ts";
import { isRegistered } from "./active-watches.ts";
import type { Observer } from "./observer.ts";
import type { Shared } from "./runtime.ts";
import { planWatches } from "./watches.ts";

type Reading = [labels: Record<string, string>, value: number | undefined];

const MOST_UNCOUNTED = 256;

const RESULTS: Record<Outcome, string> = {
  ok: "success",
  gone: "success",
  gated: "success",
  requeue: "requeue_after",
  error: "error",
  terminal: "error",
};

/**
 * Prometheus metrics, under controller-runtime's names where the meaning is the same. No label
 * names an object.
 */
export class Metrics implements Observer {
  readonly #registry = new Registry();
  readonly #seconds = exponentialBuckets(0.001, 2, 19);
  readonly #total = this.#counter(
    "controller_runtime_reconcile_total",
    "Runs by result.",
    "controller",
    "result",
  );
  readonly #errors = this.#counter(
    "controller_runtime_reconcile_errors_total",
    "Runs that failed.",
    "controller",
  );
  readonly #terminal = this.#counter(
    "controller_runtime_terminal_reconcile_errors_total",
    "Runs that failed for good.",
    "controller",
  );
  readonly #time = this.#histogram(
    "controller_runtime_reconcile_time_seconds",
    "How long runs take.",
    "controller",
  );
  readonly #work = this.#histogram(
    "workqueue_work_duration_seconds",
    "How long runs take.",
    "name",
    "controller",
  );
  readonly #queued = this.#histogram(
    "workqueue_queue_duration_seconds",
    "How long runs wait.",
    "name",
    "controller",
  );
  readonly #adds = this.#counter(
    "workqueue_adds_total",
    "Runs asked for by this process.",
    "name",
    "controller",
  );
  readonly #retries = this.#counter(
    "workqueue_retries_total",
    "Timers set for a retry or a requeue.",
    "name",
    "controller",
  );
  readonly #reviews = this.#counter(
    "controller_runtime_webhook_requests_total",
    "Reviews that got a verdict.",
    "webhook",
    "code",
  );
  readonly #latency = this.#histogram(
    "controller_runtime_webhook_latency_seconds",
    "How long reviews take.",
    "webhook",
  );
  readonly #hints = this.#counter(
    "kubeloop_hints_dropped_total",
    "Hints that Redis did not take in time.",
  );
  readonly #relists = this.#counter(
    "kubeloop_watch_relists_total",
    "Full lists of a watch.",
    "watch",
  );
  readonly #faults = this.#counter(
    "kubeloop_watch_faults_total",
    "Watches that ended badly.",
    "watch",
    "reason",
  );
  /** The durations of each webhook's latest reviews. Counting them in bulk keeps it off their path. */
  readonly #uncounted = new Map<string, number[]>();
  #expiry: Gauge | undefined;

  /** Adds the figures that are read when scraped. Those from Redis are the same in every process. */
  watch(shared: Shared, active: (controller: string) => number | undefined): void {
    const { operator, store, settings } = shared;
    const { controllers } = operator;
    collectDefaultMetrics({ register: this.#registry });
    store.queues.onRuns = (controller, count) =>
      count > 0 && this.#adds.inc({ name: controller, controller }, count);
    for (const { name: controller } of controllers) {
      for (const result of new Set(Object.values(RESULTS)))
        this.#total.inc({ controller, result }, 0);
      for (const counter of [this.#errors, this.#terminal]) counter.inc({ controller }, 0);
    }
    const perController = (
      name: string,
      help: string,
      read: (controller: string) => Promise<number> | number | undefined,
    ): void =>
      this.#gauge(name, help, ["name", "controller"], () =>
        controllers.map(
          async ({ name: controller }): Promise<Reading> => [
            { ...(name.startsWith("workqueue") && { name: controller }), controller },
            await read(controller),
          ],
        ),
      );
    perController(
      "workqueue_depth",
      "Jobs ready to run.",
      async (name) => (await store.queues.counts(name)).waiting,
    );
    perController("kubeloop_failing_keys", "Keys whose last run failed.", (name) =>
      store.history.failingCount(name),
    );
    perController("controller_runtime_active_workers", "Jobs running in this process.", active);
    perController(
      "controller_runtime_max_concurrent_reconciles",
      "The most jobs at once in this process.",
      (name) => (active(name) === undefined ? undefined : settings.concurrency),
    );
    const watches = controllers.flatMap((controller) => planWatches(controller));
    this.#gauge(
      "kubeloop_watch_age_seconds",
      "Time since a watch last heard from the API server.",
      ["watch"],
      () =>
        watches.map(async ({ id }): Promise<Reading> => {
          const { contactAt } = await store.index(id).status();
          return [{ watch: id }, contactAt ? (Date.now() - contactAt) / 1000 : undefined];
        }),
    );
    this.#gauge("kubeloop_watch_held", "1 while a bridge holds a watch.", ["watch"], () =>
      watches.map(
        async ({ id, controller }): Promise<Reading> => [
          { watch: id },
          (await isRegistered(shared, controller))
            ? Number(!!(await store.index(id).status()).holder)
            : undefined,
        ],
      ),
    );
    this.#gauge("kubeloop_workers", "Workers that are alive.", [], () => [
      store.presence.workers().then(({ length }) => [{}, length]),
    ]);
    this.#gauge(
      "kubeloop_redis_up",
      "1 while Redis is connected, has room and evicts nothing.",
      [],
      () => [
        store.trouble().then(
          (trouble) => [{}, Number(!trouble)],
          () => [{}, 0],
        ),
      ],
    );
  }

  ran(controller: string, outcome: Outcome, queuedMs: number, durationMs: number): void {
    const result = RESULTS[outcome];
    const queue = { name: controller, controller };
    this.#total.inc({ controller, result });
    this.#time.observe({ controller }, durationMs / 1000);
    this.#work.observe(queue, durationMs / 1000);
    this.#queued.observe(queue, queuedMs / 1000);
    if (result === "error") this.#errors.inc({ controller });
    if (outcome === "terminal") this.#terminal.inc({ controller });
    if (outcome === "error" || outcome === "requeue") this.#retries.inc(queue);
  }

  reviewed(webhook: string, durationMs: number): void {
    const durations = this.#uncounted.get(webhook);
    if (!durations) this.#uncounted.set(webhook, [durationMs]);
    else if (durations.push(durationMs) >= MOST_UNCOUNTED) this.#countReviews();
  }

  hintDropped(): void {
    this.#hints.inc();
  }

  watchRestarted(watch: string, reason: string): void {
    if (reason === "relist") this.#relists.inc({ watch });
    else this.#faults.inc({ watch, reason });
  }

  certificateLoaded(expiresAt: Date): void {
    const name = "kubeloop_certificate_expiry_timestamp_seconds";
    this.#expiry ??= new Gauge({
      name,
      help: "When admission's certificate expires.",
      registers: [this.#registry],
    });
    this.#expiry.set(expiresAt.getTime() / 1000);
  }

  async scrape(): Promise<{ type: string; text: string }> {
    this.#countReviews();
    return { type: this.#registry.contentType, text: await this.#registry.metrics() };
  }

  #countReviews(): void {
    for (const [webhook, durations] of this.#uncounted) {
      this.#reviews.inc({ webhook, code: "200" }, durations.length);
      const latency = this.#latency.labels({ webhook });
      for (const durationMs of durations) latency.observe(durationMs / 1000);
    }
    this.#uncounted.clear();
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.#registry] });
  }

  #histogram(name: string, help: string, ...labelNames: string[]): Histogram {
    return new Histogram({
      name,
      help,
      labelNames,
      buckets: this.#seconds,
      registers: [this.#registry],
    });
  }

  /** A reading that fails, as all do while Redis is away, is left out of the scrape. */
  #gauge(name: string, help: string, labelNames: string[], read: () => Promise<Reading>[]): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [],
      async collect() {
        const readings = await Promise.allSettled(read());
        gauge.reset();
        for (const reading of readings) {
          if (reading.status === "fulfilled" && reading.value[1] !== undefined)
            gauge.set(reading.value[0], reading.value[1]);
        }
      },
    });
    this.#registry.registerMetric(gauge);
  }
}
