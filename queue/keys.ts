import { createHash } from "node:crypto";

/** Raise it only together with a migration: stored state must open in every later release. */
const FORMAT = "v1";

/** The set of every prefix in use, so that the CLI finds an operator without a scan. */
export const PREFIXES_KEY = "kubeloop:operators";

/** The cluster's identity is hashed, because it is also the default key for digests. */
export function prefixFor(operator: string, clusterIdentity: string): string {
  const cluster = createHash("sha256").update(clusterIdentity).digest("hex").slice(0, 8);
  return `kubeloop:${FORMAT}:${operator}:${cluster}`;
}

export function parsePrefix(prefix: string): { operator: string; cluster: string } | undefined {
  const [, format, operator, cluster] = prefix.split(":");
  return format === FORMAT && operator && cluster ? { operator, cluster } : undefined;
}

/** Every key of one operator on one cluster. Users' text comes last, so it cannot pose as another key. */
export class Keys {
  readonly prefix: string;
  /** BullMQ's own prefix. */
  readonly queues: string;
  /** Hash: worker id to its presence. */
  readonly workers: string;
  /** Hash: controller to its description. */
  readonly catalog: string;
  /** Hash: controller to the build and time of its last resync. */
  readonly resyncs: string;

  constructor(prefix: string) {
    this.prefix = prefix;
    this.queues = `${prefix}:q`;
    this.workers = `${prefix}:workers`;
    this.catalog = `${prefix}:catalog`;
    this.resyncs = `${prefix}:resyncs`;
  }

  /**
   * One controller's books.
   * - `records`, hash: key to its failure count, next run and recent runs.
   * - `running`, hash: key to the run that holds it.
   * - `failing`, sorted set: keys by the time of their last failure.
   * - `expiry`, sorted set: keys by when their record may go.
   * - `rates`, hash: runs for each period and outcome.
   */
  book(name: "records" | "running" | "failing" | "expiry" | "rates", controller: string): string {
    return `${this.prefix}:${name}:${controller}`;
  }

  /**
   * One watch.
   * - `lease`, string: the holder's token.
   * - `watch`, hash: checkpoint, definition and status.
   * - `index`, hash: object key to what was last seen of it.
   */
  watch(name: "lease" | "watch" | "index", id: string): string {
    return `${this.prefix}:${name}:${id}`;
  }

  /** One JSON value: a key's `state`, a `shared` cell, a `gate`'s record or a watch's dynamic `kinds`. */
  cell(family: "state" | "shared" | "gate" | "kinds", name: string, id = ""): string {
    return `${this.prefix}:${family}:${encodeURIComponent(name)}:${id}`;
  }

  /** A key that expires by itself: a version that we `made`, a recent `event`, a rate `limit`. */
  brief(family: "made" | "event" | "limit" | "invoked", id: string): string {
    return `${this.prefix}:${family}:${id}`;
  }
}
