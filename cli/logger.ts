import { type Logger, pino } from "pino";
import type { Settings } from "../functions/settings.ts";

/** JSON lines, or one readable line for each entry on a terminal. */
export async function createLogger({ logLevel: level, logFormat }: Settings): Promise<Logger> {
  if ((logFormat ?? (process.stdout.isTTY ? "pretty" : "json")) === "json") {
    return pino({ level, formatters: { level: (label) => ({ level: label }) } });
  }
  const { default: pretty } = await import("pino-pretty");
  const subject = ["controller", "key", "watch", "webhook"];
  const stream = pretty({
    sync: true,
    singleLine: true,
    colorize: process.stdout.isTTY === true,
    translateTime: "SYS:HH:MM:ss",
    errorLikeObjectKeys: ["err", "stack"],
    ignore: [
      ...subject,
      "pid",
      "hostname",
      "run",
      "outcome",
      "cause",
      "durationMs",
      "failures",
    ].join(),
    // Names and messages come from users, and must not drive the terminal.
    messageFormat: (entry) =>
      [...subject, "msg"]
        .flatMap((field) => (entry[field] as string | undefined) ?? [])
        .join("  ")
        .replace(/\p{Cc}/gu, " "),
    customPrettifiers: { stack: String },
  });
  return pino({ level }, stream);
}
