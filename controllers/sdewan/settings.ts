import * as z from "zod";
import { type Duration, keyOf, refOf, type Selector, toMs } from "../../operator/index.ts";

const flag = z.union([z.boolean(), z.stringbool()]).default(false);

function duration(fallback: Duration): z.ZodType<number> {
  return z
    .union([z.string(), z.number()])
    .default(fallback)
    .transform((value, ctx) => {
      try {
        if (toMs(value as Duration) > 0) return toMs(value as Duration);
      } catch {
        // Reported below, with the setting's name.
      }
      ctx.addIssue('expected a duration such as "30s"');
      return z.NEVER;
    });
}

export const settingsSchema = z.object({
  /** Lets a resource in any namespace configure a CNF in any other. */
  crossNamespace: flag,
  /** Lets `extra`, `extra_src` and `etra_dest` pass arguments to iptables. */
  allowRawArguments: flag,
  /** The programs that `local_updown` and `remote_updown` may name, joined by commas. */
  updownPrograms: z
    .string()
    .regex(/^(\/[\w./-]+(,\/[\w./-]+)*)?$/, "expected absolute paths joined by commas")
    .default(""),
  port: z.coerce.number().int().min(1).max(65535).default(443),
  requestTimeout: duration("30s"),
  resyncEvery: duration("5m"),
  /** How often DNS names are resolved and CNFStatus is refreshed. */
  pollEvery: duration("30s"),
  statusNamespace: z
    .string()
    .regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, "expected a namespace's name")
    .default("sdewan-system"),
});

export type Settings = z.output<typeof settingsSchema>;

/** The controller whose keys are CNFs. */
export const CNF_CONTROLLER = "sdewan";
export const PURPOSE = "sdewanPurpose";
/** Stands for a missing purpose in a key. No label can have this value. */
export const NO_PURPOSE = "_none";

/** What decides an object's CNF. Both `metadata` and a watch's view of an object are one. */
export interface Labelled {
  namespace?: string;
  labels?: Record<string, string>;
}

/** The key of an object's CNF: `<namespace>/<purpose>`, or the purpose alone across namespaces. */
export function cnfKey(settings: Settings, { namespace, labels }: Labelled): string {
  const name = labels?.[PURPOSE] || NO_PURPOSE;
  return keyOf(settings.crossNamespace ? { name } : { namespace, name });
}

/** Selects at least the objects of one CNF key. */
export function selectorOf(key: string): Selector {
  const { namespace, name } = refOf(key);
  return { namespace, labels: name === NO_PURPOSE ? undefined : { [PURPOSE]: name } };
}
