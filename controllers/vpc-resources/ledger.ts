import * as z from "zod";
import { defineState } from "../../operator/index.ts";
import { pool } from "./pool.ts";

const instance = z.object({
  type: z.string(),
  subnetId: z.string(),
  prefixLength: z.int(),
  interfaceId: z.string(),
  primaryAddress: z.string(),
  /** Secondary addresses that fit on the primary interface. */
  capacity: z.int(),
});

/** The last EC2 failure. It is stored so that pod events cannot cut its delay short. */
const trouble = z.object({
  message: z.string(),
  failures: z.int(),
  until: z.number(),
  /** A refused Assign or Unassign does not hold back reads. */
  blocksReads: z.boolean(),
});

const ledger = z.object({
  node: z.string(),
  /** The node's release mark. If the node shows another, Redis was rolled back past an Unassign. */
  releaseMark: z.string().optional(),
  /** `ctx.stateEpoch` when the node's waiting pods were last fenced. */
  epoch: z.string().optional(),
  instance: instance.optional(),
  addresses: pool,
  /** Prefixes on the interface. They are not ours, but each takes a slot. */
  prefixes: z.int(),
  /** When the interface was last read. */
  readAt: z.number().optional(),
  /** A call has failed since then, or its outcome is not known. */
  stale: z.boolean(),
  /** When an Assign of unknown outcome has had time to show. */
  recheckAt: z.number().optional(),
  trouble: trouble.optional(),
});

export type Instance = z.output<typeof instance>;
export type Trouble = z.output<typeof trouble>;
export type Ledger = z.output<typeof ledger>;

/** By instance ID, since EC2 reuses node names. A live one is rewritten every few minutes. */
export const ledgers = defineState("vpc-ledger", ledger, { expireAfter: "1d" });

/** Each node's `ctx.state`: the instance whose ledger it has. */
export const ledgerIndex = z.object({ instanceId: z.string() });
export type LedgerIndex = z.output<typeof ledgerIndex>;
