import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename } from "node:path";
import { SetupError } from "../../operator/errors.ts";
import { waitFor } from "../wait.ts";

const handedOut = new Set<number>();

/** A free loopback port, from below the range that outgoing connections draw on. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    if (handedOut.has(port)) continue;
    const server = createServer().listen(port, "127.0.0.1");
    const free = await once(server, "listening").then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => server.close(resolve));
    handedOut.add(port);
    if (free) return port;
  }
}

/** A server that we start, and end by its process id. Its data is disposable, so it is simply killed. */
export class Daemon {
  readonly #command: string;
  readonly #args: readonly string[];
  readonly #logFile: string;
  readonly #kill = (): void => void this.#child?.kill("SIGKILL");
  #child: ChildProcess | undefined;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(command: string, args: readonly string[], logFile: string) {
    this.#command = command;
    this.#args = args;
    this.#logFile = logFile;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Starts it, and waits until `ready` passes. It can be started again after `stop`. */
  async start(ready: () => unknown, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const log = openSync(this.#logFile, "a");
    this.#child = spawn(this.#command, this.#args, { stdio: ["ignore", log, log] });
    closeSync(log);
    process.setMaxListeners(process.getMaxListeners() + 1).on("exit", this.#kill);
    const died = new AbortController();
    this.#ended = once(this.#child, "exit")
      .catch(() => {})
      .finally(() => died.abort());
    const name = basename(this.#command);
    try {
      await waitFor(ready, {
        what: name,
        timeoutMs: 120_000,
        signal: AbortSignal.any([died.signal, ...(signal ? [signal] : [])]),
      });
    } catch (cause) {
      await this.stop();
      signal?.throwIfAborted();
      const tail = readFileSync(this.#logFile, "utf8").trim().split("\n").slice(-8).join("\n");
      throw new SetupError(`${name} did not start. The end of its log:\n${tail}`, { cause });
    }
  }

  async stop(): Promise<void> {
    this.#kill();
    process.off("exit", this.#kill);
    await this.#ended;
  }
}
