/** Schemas for the kinds of setting that most operators have. */
import * as z from "zod";
import { type Duration, toMs } from "./duration.ts";

/** Given as text such as `30s`, and read as milliseconds. */
export function durationSetting(fallback: Exclude<Duration, number>): z.ZodType<number> {
  return z
    .string()
    .regex(/^[1-9]\d*(ms|s|m|h|d)$/, 'expected a duration such as "500ms", "8s" or "5m"')
    .prefault(fallback)
    .transform((text) => toMs(text as Duration));
}

/** The name of a namespace. */
export function namespaceSetting(fallback: string): z.ZodDefault<z.ZodString> {
  return z
    .string()
    .regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "expected a namespace's name")
    .default(fallback);
}
