import { type Logger, pino } from "pino";
import { jsonLogger } from "../functions/log.ts";
import type { Settings } from "../functions/settings.ts";
import { printable } from "./table.ts";

/** JSON lines, or one readable line for each entry on a terminal. */
export async function createLogger({ logLevel: level, logFormat }: Settings): Promise<Logger> {
  if ((logFormat ?? (process.stdout.isTTY ? "pretty" : "json")) === "json")
    return jsonLogger(level);
  const { default: pretty } = await import("pino-pretty");
  const subject = ["controller", "key", "watch", "webhook"];
  const stream = pretty({
    sync: true,
    singleLine: true,
    colorize: process.stdout.isTTY === true,
    translateTime: "SYS:HH:MM:ss",

    ignore: [
      ...subject,
      "pid",
      "hostname",
      "run",
      "outcome",
      "cause",
      "durationMs",
      "failures",
      "stack",
    ].join(),

    messageFormat(entry) {
      const words = [...subject, "msg"].flatMap(
        (field) => (entry[field] as string | undefined) ?? [],
      );
      const thrownAt = /^ +(at .*)$/m.exec((entry.stack as string | undefined) ?? "")?.[1] ?? [];
      return printable(words.concat(thrownAt).join("  "));
    },
  });
  return pino({ level }, stream);
}
