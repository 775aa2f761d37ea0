import { Redis, type RedisOptions } from "ioredis";

export interface RedisTarget {
  /** `redis://`, `rediss://`, or `redis+sentinel://[user:password@]host:port,host:port/master`. */
  url: string;
  /** PEM of the authority that signed the server's certificate, if it is a private one. */
  ca?: string;
}

const SENTINEL = /^(rediss?)\+sentinel:\/\/(?:([^:@]*):([^@]*)@)?([^/]+)\/([^/]+)$/;

/**
 * Sends all the commands of one turn of the event loop in one write. Under load, the system call
 * for each was a third of a worker's time. Order and failure are as before, unlike with a pipeline.
 */
function batchWrites(redis: Redis): Redis {
  return redis.on("connect", () => {
    const { stream } = redis;
    const write = stream.write.bind(stream);
    stream.write = (chunk: string | Uint8Array) => {
      if (!stream.writableCorked) {
        stream.cork();
        setImmediate(() => stream.uncork());
      }
      return write(chunk);
    };
  });
}

function create({ url, ca }: RedisTarget, mode: RedisOptions): Redis {
  const tls = url.startsWith("rediss") ? { ca } : undefined;
  const options = {
    ...mode,
    tls,
    retryStrategy: (attempt: number) => Math.min(attempt * 50, 1000),
    // A demoted primary still answers. Only a new connection finds its successor.
    reconnectOnError: (error: Error) => error.message.includes("READONLY"),
    keepAlive: 10_000,
    disconnectTimeout: 100,
  };
  const [, scheme, user, secret, hosts = "", name] = SENTINEL.exec(url) ?? [];
  if (!scheme) return new Redis(url, options);
  const username = user ? decodeURIComponent(user) : undefined;
  const password = secret ? decodeURIComponent(secret) : undefined;
  const sentinels = hosts.split(",").map((address) => {
    const { hostname, port } = new URL(`redis://${address}`);
    return { host: hostname, port: Number(port || 26379) };
  });
  return new Redis({
    ...options,
    sentinels,
    name,
    username,
    password,
    sentinelUsername: username,
    sentinelPassword: password,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
    sentinelRetryStrategy: options.retryStrategy,
    failoverDetector: true,
  });
}

/**
 * A connection whose commands either happen now or fail. None is held back or sent twice, so a
 * write that was decided before an outage cannot land after it.
 */
export function promptConnection(target: RedisTarget): Redis {
  return batchWrites(
    create(target, {
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: 5000,
      socketTimeout: 10_000,
    }),
  );
}

/** A connection that waits out an outage, as BullMQ's workers need. They block for 10 s at most. */
export function patientConnection(target: RedisTarget): Redis {
  return batchWrites(create(target, { maxRetriesPerRequest: null, socketTimeout: 20_000 }));
}

/** The URL without its credentials. */
export function displayUrl({ url }: RedisTarget): string {
  return url.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
}

/** Resolves once the connection is usable, or rejects with the last error after `timeoutMs`. */
export function whenReady(redis: Redis, timeoutMs: number): Promise<void> {
  if (redis.status === "ready") return Promise.resolve();
  return new Promise((resolve, reject) => {
    let cause: unknown = new Error("no answer");
    const remember = (error: unknown): void => {
      cause = error;
    };
    const settle = (): void => {
      clearTimeout(timer);
      redis.off("error", remember).off("ready", settle);
      if (redis.status === "ready") resolve();
      else reject(cause);
    };
    const timer = setTimeout(settle, timeoutMs);
    redis.on("error", remember).on("ready", settle);
  });
}
