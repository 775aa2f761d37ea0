import { type Logger, pino } from "pino";
import type { Settings } from "./settings.ts";

/** JSON lines on standard output, with levels by name, as log collectors expect them. */
export function jsonLogger(level: Settings["logLevel"]): Logger {
  return pino({ level, formatters: { level: (label) => ({ level: label }) } });
}
