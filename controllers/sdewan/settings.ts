import * as z from "zod";
import { durationSetting, namespaceSetting } from "../../operator/index.ts";

export const settingsSchema = z.object({
  /** Lets a resource in any namespace configure a CNF in any other. */
  crossNamespace: z.boolean().default(false),
  /** Lets `extra`, `extra_src` and `etra_dest` pass arguments to iptables. */
  allowRawArguments: z.boolean().default(false),
  /** The programs that `local_updown` and `remote_updown` may name. */
  updownPrograms: z.array(z.string().regex(/^\/[\w./-]+$/, "expected absolute paths")).default([]),
  port: z.int().min(1).max(65535).default(443),
  requestTimeout: durationSetting("30s"),
  /** How long one pod of several has to show that it is there, before the run goes on without it. */
  contactTimeout: durationSetting("3s"),
  resyncEvery: durationSetting("5m"),
  /** How often DNS names are resolved and CNFStatus is refreshed. */
  pollEvery: durationSetting("30s"),
  statusNamespace: namespaceSetting("sdewan-system"),
});

export type Settings = z.output<typeof settingsSchema>;
