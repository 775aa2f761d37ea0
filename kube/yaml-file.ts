import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { messageOf, SetupError } from "../operator/errors.ts";
import { MAX_BYTES, NestingError, parseYaml } from "./yaml-text.ts";

/** The parser recurses, and the main thread's stack has room for little more than this. */
const SHALLOW = 500;

async function parse(text: string): Promise<unknown[]> {
  try {
    return parseYaml(text, SHALLOW);
  } catch (error) {
    if (!(error instanceof NestingError)) throw error;
    const thread = new Worker(new URL("yaml-thread.js", import.meta.url), {
      workerData: text,
      resourceLimits: { stackSizeMb: 64 },
    });
    const [json] = (await once(thread, "message")) as [string];
    return JSON.parse(json) as unknown[];
  }
}

/** The documents of a YAML or JSON file, less the empty ones. An error never quotes the file, which may hold secrets. */
export async function readDocuments(file: string): Promise<unknown[]> {
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error("it is over 64 MiB; split it");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    return await parse(text.replace(/\r(?!\n)/g, "\n"));
  } catch (error) {
    const notUtf8 = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new SetupError(
      `${file} cannot be read: ${notUtf8 ? "it is not UTF-8; save it as that" : messageOf(error)}`,
    );
  }
}
