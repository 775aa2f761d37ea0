import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Cause } from "../operator/result.ts";
import { type Job, TRIAGE_QUEUE, timerId, toBullJob } from "./jobs.ts";
import type { Keys } from "./keys.ts";

export interface QueueCounts {
  /** Ready to run, resyncs included. */
  waiting: number;
  running: number;
  delayed: number;
  /** Delayed jobs whose time has come. Only a worker moves them on. */
  due: number;
}

/** The limits that hold across all workers. */
export interface SharedLimits {
  concurrency?: number;
  rate?: { max: number; perMs: number };
}

const BATCH = 500;

/** The producing side of the work queues: one queue for each controller. */
export class Queues {
  /** The kind that each controller reconciles, for naming its jobs. */
  readonly kinds = new Map<string, string>();
  /** How many jobs this process has added. */
  added = 0;
  /** Told of each batch of runs. */
  onRuns: ((controller: string, count: number) => void) | undefined;
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #queues = new Map<string, Queue<Job>>();

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  /** The BullMQ queue itself. Outside this folder it is for display only. */
  queue(name: string): Queue<Job> {
    let queue = this.#queues.get(name);
    if (!queue) {
      queue = new Queue<Job>(name, {
        connection: this.#redis,
        prefix: this.#keys.queues,
        // Either check, if it meets an outage, leaves the queue broken for good.
        skipWaitingForReady: true,
        skipVersionCheck: true,
        streams: { events: { maxLen: 10 } },
      });
      // The connection reports its own errors.
      queue.on("error", () => {});
      this.#queues.set(name, queue);
    }
    return queue;
  }

  async add(name: string, jobs: readonly Job[], delayMs?: number): Promise<void> {
    const queue = this.queue(name);
    const kind = this.kinds.get(name);
    for (let start = 0; start < jobs.length; start += BATCH) {
      const batch = jobs.slice(start, start + BATCH).map((job) => toBullJob(kind, job, delayMs));
      const [only, second] = batch;
      await (only && !second ? queue.add(only.name, only.data, only.opts) : queue.addBulk(batch));
      this.added += batch.length;
      this.onRuns?.(name, batch.filter(({ data }) => data.type === "run").length);
    }
  }

  /** Runs each key next: at once if it is idle, or once more if it is running. */
  wake(controller: string, keys: readonly string[], cause: Cause): Promise<void> {
    return this.add(
      controller,
      keys.map((key) => ({ type: "run", key, cause })),
    );
  }

  /** Wakes every key of a controller, behind any real change. */
  resync(controller: string): Promise<void> {
    return this.add(controller, [{ type: "sweep" }]);
  }

  /** Sets a key's one timer, replacing any other. */
  setTimer(controller: string, key: string, delayMs: number): Promise<void> {
    return this.add(controller, [{ type: "timer", key }], Math.max(1, delayMs));
  }

  /** A timer that has just fired is left: it costs one spare run. */
  async cancelTimer(controller: string, key: string): Promise<void> {
    const queue = this.queue(controller);
    const id = await queue.getDeduplicationJobId(timerId(key));
    if (id) await queue.remove(id);
  }

  /** Whether a run of this key is waiting or under way. */
  async hasRun(controller: string, key: string): Promise<boolean> {
    return (await this.queue(controller).getDeduplicationJobId(`run:${key}`)) !== null;
  }

  /** `withinMs` also counts as due whatever will be by then. */
  async counts(name: string, withinMs = 0): Promise<QueueCounts> {
    const queue = this.queue(name);
    const [counts, due] = await Promise.all([
      queue.getJobCounts("waiting", "prioritized", "active", "delayed"),
      queue.getDelayedCount(Date.now() + withinMs),
    ]);
    const { waiting = 0, prioritized = 0, active = 0, delayed = 0 } = counts;
    return { waiting: waiting + prioritized, running: active, delayed, due };
  }

  /** The jobs that need a worker now, or will within `withinMs`. A paused queue needs none. */
  async backlog(names: readonly string[], withinMs = 0): Promise<Omit<QueueCounts, "delayed">> {
    const total = { waiting: 0, running: 0, due: 0 };
    const add = async (name: string): Promise<void> => {
      const [counts, paused] = await Promise.all([
        this.counts(name, withinMs),
        this.isPaused(name),
      ]);
      if (paused) return;
      for (const state of ["waiting", "running", "due"] as const) total[state] += counts[state];
    };
    await Promise.all([...names, TRIAGE_QUEUE].map(add));
    return total;
  }

  async setLimits(name: string, { concurrency, rate }: SharedLimits): Promise<void> {
    const queue = this.queue(name);
    await Promise.all([
      concurrency ? queue.setGlobalConcurrency(concurrency) : queue.removeGlobalConcurrency(),
      rate ? queue.setGlobalRateLimit(rate.max, rate.perMs) : queue.removeGlobalRateLimit(),
    ]);
  }

  /** A paused controller keeps collecting changes, and runs none. */
  setPaused(name: string, paused: boolean): Promise<void> {
    return paused ? this.queue(name).pause() : this.queue(name).resume();
  }

  isPaused(name: string): Promise<boolean> {
    return this.queue(name).isPaused();
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
  }
}
