import { type Job as BullJob, DelayedError, UnrecoverableError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { backoffMs } from "../operator/duration.ts";
import { describeIssues } from "../operator/errors.ts";
import { type Job, job as jobSchema } from "./jobs.ts";
import { Lock, LockLostError } from "./lock.ts";

const checkedJob = z.compile(jobSchema);

export interface ConsumerOptions {
  connection: Redis;
  prefix: string;
  queue: string;
  concurrency: number;
  /** A dead worker's jobs run again within one and a half times this. */
  lockMs: number;
  /** Throw `LockLostError` to have the job repeated as if this worker had died. */
  handle(job: Job, lock: Lock, queuedAt: number): Promise<void>;
  onError(error: Error): void;
}

/** Takes the jobs of one queue, and keeps each one's lock for as long as it runs. */
export class Consumer {
  readonly #options: ConsumerOptions;
  readonly #worker: Worker;
  readonly #active = new Set<Lock>();
  readonly #ticker: NodeJS.Timeout;
  /** When a job last began or ended here. */
  busyAt = Date.now();

  constructor(options: ConsumerOptions) {
    const { connection, prefix, queue, concurrency, lockMs } = options;
    this.#options = options;
    this.#worker = new Worker(queue, (job) => this.#process(job), {
      connection,
      prefix,
      concurrency,
      lockDuration: lockMs,
      skipLockRenewal: true,
      stalledInterval: Math.ceil(lockMs / 4),
      // With any real limit, a key that was unlucky twice would never be reconciled again.
      maxStalledCount: 1_000_000_000,
      drainDelay: 10,
      runRetryDelay: 500,
      skipVersionCheck: true,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 200, age: 24 * 3600 },
      settings: { backoffStrategy: (attempts) => backoffMs(attempts, 50, 30_000) },
    });
    this.#worker.on("error", (error) => options.onError(error));
    this.#ticker = setInterval(() => this.#tick(), Math.min(250, lockMs / 10));
  }

  get activeCount(): number {
    return this.#active.size;
  }

  /** False if BullMQ's loop has ended, which only a restart cures. */
  get alive(): boolean {
    return this.#worker.isRunning();
  }

  /** Takes no more jobs, gives those under way `graceMs` to finish, and then aborts them. */
  async stop(graceMs: number): Promise<void> {
    const timers: NodeJS.Timeout[] = [];
    const abortAll = (): void => {
      for (const lock of this.#active) lock.abort(new Error("The worker is shutting down"));
    };
    // With Redis away, closing would wait for it. What is left behind stalls, and so repeats.
    const givenUp = new Promise<void>((resolve) => {
      const unreachable = (): boolean => this.#options.connection.status !== "ready";
      timers.push(setTimeout(abortAll, graceMs), setTimeout(resolve, graceMs + 2000));
      timers.push(setInterval(() => unreachable() && this.#active.size === 0 && resolve(), 100));
    });
    await Promise.race([this.#worker.close(), givenUp]);
    for (const timer of [...timers, this.#ticker]) clearTimeout(timer);
  }

  async #process(bull: BullJob): Promise<void> {
    const job = checkedJob.safeParse(bull.data);
    if (!job.success)
      throw new UnrecoverableError(`Not a kubeloop job: ${describeIssues(job.error)}`);
    const { lockMs, connection } = this.#options;
    const extend = async (): Promise<boolean> => {
      // This connection would hold the command back until Redis returns, and the run with it.
      if (connection.status !== "ready") throw new Error("Redis is unreachable");
      return (await bull.extendLock(bull.token ?? "", lockMs)) > 0;
    };
    // processedOn is this process's clock when it asked for the job, so it errs on the early side.
    const lock = new Lock(
      `${bull.id}.${bull.attemptsStarted}`,
      bull.processedOn ?? 0,
      lockMs,
      extend,
    );
    this.#active.add(lock);
    try {
      lock.check();
      await this.#options.handle(job.data, lock, bull.timestamp);
    } catch (error) {
      if (!(error instanceof LockLostError)) throw error;
      this.#options.onError(error);
      // This tells BullMQ that the job has been moved. It has not, so it stays until it stalls.
      throw new DelayedError();
    } finally {
      this.#active.delete(lock);
      lock.release();
      this.busyAt = Date.now();
    }
  }

  #tick(): void {
    for (const lock of this.#active) {
      lock.renew(this.#options.lockMs / 8)?.catch((error: Error) => this.#options.onError(error));
    }
  }
}
