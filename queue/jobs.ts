import { randomBytes } from "node:crypto";
import type { JobsOptions } from "bullmq";
import * as z from "zod";
import { CAUSES } from "../operator/result.ts";
import { storedSeen } from "./seen.ts";

/**
 * Only a `run` reconciles. Every other job exists to add runs, so that nothing which is delayed or
 * has low priority ever holds a key's deduplication id, where it would swallow a fresh change.
 */
export const job = z.discriminatedUnion("type", [
  z.object({ type: z.literal("run"), key: z.string(), cause: z.enum(CAUSES) }),
  z.object({ type: z.literal("timer"), key: z.string() }),
  z.object({ type: z.literal("resync"), key: z.string() }),
  /** Lists a controller's keys, and adds a resync for each. */
  z.object({ type: z.literal("sweep") }),
  /** Runs a mapper that reads the cluster. */
  z.object({
    type: z.literal("lookup"),
    watch: z.string(),
    route: z.int(),
    object: storedSeen,
    resync: z.boolean(),
  }),
  /** Admission saw a write that may be stored soon. `after` is the version that it replaces. */
  z.object({
    type: z.literal("hint"),
    watch: z.string(),
    key: z.string(),
    uid: z.string(),
    after: z.string().optional(),
    /** Keys to wake if the object turns out to be gone, and the index never knew it. */
    owners: z.array(z.string()).optional(),
    at: z.number(),
  }),
  /** An owned object reached a version. It wakes the owner's `key`, unless we made that version. */
  z.object({
    type: z.literal("owned"),
    controller: z.string(),
    key: z.string(),
    uid: z.string(),
    version: z.string(),
  }),
]);

export type Job = z.output<typeof job>;
export type JobOf<Type extends Job["type"]> = Extract<Job, { type: Type }>;

/**
 * The queue for hints and owned-object checks. They wait briefly on other parties, so they must not
 * use up a controller's concurrency or rate limit. No controller can have this name.
 */
export const TRIAGE_QUEUE = "_triage";

const idPrefix = randomBytes(6).toString("base64url");
let idCounter = 0;

/** BullMQ's own ids restart after a flush, and a reused id would hide a lost lock. */
function newJobId(): string {
  return `j${idPrefix}${(idCounter++).toString(36)}`;
}

const UNTIL_IT_SUCCEEDS = { attempts: 1_000_000_000, backoff: { type: "capped" } };
const LOW = 100;

function optionsOf(data: Job): JobsOptions {
  switch (data.type) {
    case "run":
      return { deduplication: { id: `run:${data.key}`, keepLastIfActive: true } };
    case "timer":
      // Without keepLastIfActive, a timer set while the previous one is still finishing is dropped.
      return {
        ...UNTIL_IT_SUCCEEDS,
        deduplication: { id: timerId(data.key), replace: true, keepLastIfActive: true },
      };
    case "resync":
      return {
        ...UNTIL_IT_SUCCEEDS,
        priority: LOW,
        deduplication: { id: `resync:${data.key}`, keepLastIfActive: true },
      };
    case "sweep":
      return { ...UNTIL_IT_SUCCEEDS, deduplication: { id: "sweep", keepLastIfActive: true } };
    case "lookup":
      return { ...UNTIL_IT_SUCCEEDS, ...(data.resync && { priority: LOW }) };
    case "hint":
      // Racing writes retry admission many times over for each version that gets stored.
      return {
        removeOnFail: true,
        deduplication: { id: `${data.watch}:${data.uid}:${data.after}`, keepLastIfActive: true },
      };
    case "owned":
      return UNTIL_IT_SUCCEEDS;
  }
}

export function timerId(key: string): string {
  return `timer:${key}`;
}

function nameOf(kind: string | undefined, data: Job): string {
  const subject = "key" in data ? data.key : data.type === "lookup" ? data.object.name : "all";
  return `${kind ? `${kind} ` : ""}${subject} (${data.type === "run" ? data.cause : data.type})`;
}

/** A job as BullMQ takes it, named for a person who reads the queue. */
export function toBullJob(
  kind: string | undefined,
  data: Job,
  delay?: number,
): { name: string; data: Job; opts: JobsOptions } {
  return { name: nameOf(kind, data), data, opts: { ...optionsOf(data), jobId: newJobId(), delay } };
}
