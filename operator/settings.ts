/** Schemas for the kinds of setting that most operators have. */
import * as z from "zod";
import { type Duration, duration, toMs } from "./duration.ts";

/** Given as text such as `30s`, and read as milliseconds. */
export function durationSetting(fallback: Exclude<Duration, number>): z.ZodType<number> {
  return duration
    .prefault(fallback)
    .transform(toMs)
    .pipe(z.number().positive("expected more than zero"));
}

/** The name of a namespace. */
export function namespaceSetting(fallback: string): z.ZodDefault<z.ZodString> {
  return z
    .string()
    .regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "expected a namespace's name")
    .default(fallback);
}
