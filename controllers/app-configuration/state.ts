import * as z from "zod";
import type { ObjectContext } from "../../operator/index.ts";
import type { Provider } from "./provider.ts";
import type { Settings } from "./settings.ts";
import { TIMERS } from "./timers.ts";

const pageEtags = z.array(z.array(z.string()));
const reference = z.object({ key: z.string(), uri: z.string(), tls: z.boolean() });

const synced = z.object({
  /** The inputs of the last full load: a digest of generation and annotations. */
  inputs: z.string(),
  /** For each target as we left it: its version, and keyed digests of its data and our metadata. */
  targets: z.array(
    z.object({
      kind: z.enum(["ConfigMap", "Secret"]),
      name: z.string(),
      version: z.string(),
      content: z.string(),
      metadata: z.string(),
    }),
  ),
  sentinels: z.array(z.string().nullable()),
  keyPages: pageEtags,
  flagPages: pageEtags,
  references: z.array(reference),
  due: z.partialRecord(z.enum(TIMERS), z.number()),
});

const endpoints = z.object({
  /** An edit to the resource, or a connection string for another store, starts afresh. */
  scope: z.string(),
  replicas: z.array(z.string()),
  askedAt: z.number(),
  expiresAt: z.number(),
  failing: z.record(z.string(), z.object({ count: z.int(), until: z.number(), cause: z.string() })),
  lastGood: z.string().optional(),
});

/** What one worker leaves for the next. It holds no value of a setting, a secret or a token. */
export const state = z.object({ synced: synced.optional(), endpoints: endpoints.optional() });

export type State = z.output<typeof state>;
export type Synced = z.output<typeof synced>;
export type Endpoints = z.output<typeof endpoints>;
/** A setting that points into a vault. */
export type Reference = z.output<typeof reference>;

/** One reconcile of one provider. */
export interface Run {
  provider: Provider;
  ctx: ObjectContext<Provider, State>;
  settings: Settings;
  /** A digest of what, when it changes, calls for a full load. */
  inputs: string;
  startedAt: number;
  /** Edited in place, and saved when the run ends. */
  state: State;
}
