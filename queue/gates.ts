import * as z from "zod";

const member = z.object({
  state: z.enum(["waiting", "registered", "failed"]),
  reason: z.string(),
  since: z.number(),
  /** Stored with the registration, and cleared once every object is sure to be enqueued. */
  backfillPending: z.boolean().optional(),
  /** Stored with the deregistration, and cleared once `cleanup` has succeeded. */
  cleanupPending: z.boolean().optional(),
});

/** Which of a gate's controllers are registered. Only the gate's own controller writes it. */
export const gateRecord = z.object({
  /** Goes up each time that the gate closes. */
  epoch: z.int(),
  /** Present while the gate is open: what holds it open. */
  subject: z.object({ name: z.string(), uid: z.string() }).optional(),
  members: z.record(z.string(), member),
});

export type GateRecord = z.output<typeof gateRecord>;
export type GateMember = z.output<typeof member>;

/** A kind, as it is stored for dynamic watches and for the catalog. */
export const storedKind = z.object({
  group: z.string(),
  version: z.string(),
  kind: z.string(),
  plural: z.string(),
  scope: z.enum(["Namespaced", "Cluster"]),
  shortNames: z.array(z.string()).readonly(),
});

export type StoredKind = z.output<typeof storedKind>;
