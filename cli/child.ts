import { type ChildProcess, fork, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import * as z from "zod";
import { variableOf } from "../functions/settings.ts";
import { SetupError } from "../operator/errors.ts";
import { compiled } from "./package.ts";

export interface ChildOptions {
  file?: string;
  /** Runtime settings by name. They travel as variables, which other users cannot see. */
  settings: Readonly<Record<string, unknown>>;
  set?: Readonly<Record<string, string>>;
  env?: NodeJS.ProcessEnv;
  stdio?: "inherit" | "pipe";
}

const readyMessage = z.object({ url: z.string() });

/** `kubeloop run` in a process of its own. It stops by itself if this process dies. */
export class RunProcess {
  readonly process: ChildProcess;
  /** The exit code, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  /** Its HTTP address, once every function is ready. */
  readonly ready: Promise<string>;

  constructor({ file, settings, set = {}, env, stdio = "inherit" }: ChildOptions) {
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    const variables = given.map(([name, value]) => [
      variableOf(name),
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    const args = [
      "run",
      ...Object.entries(set).map(([name, value]) => `--set=${name}=${value}`),
      ...(file ? ["--", file] : []),
    ];
    this.process = fork(compiled("cli/main.js"), args, {
      env: { ...process.env, ...env, ...(Object.fromEntries(variables) as NodeJS.ProcessEnv) },
      execArgv: [],
      stdio: ["ignore", stdio, stdio, "ipc"] satisfies StdioOptions,
    });
    this.exited = once(this.process, "close").then(([code]) => code as number | null);
    this.ready = Promise.race([
      once(this.process, "message").then(([message]) => readyMessage.parse(message).url),
      this.exited.then((code) =>
        Promise.reject(
          new SetupError(`The operator exited with code ${code} before it was ready.`),
        ),
      ),
    ]);
    this.ready.catch(() => {});
  }

  /** Asks it to stop, and kills it if it has not within `graceMs`. */
  async stop(graceMs = 5000): Promise<void> {
    const timer = setTimeout(() => this.process.kill("SIGKILL"), graceMs);
    this.process.kill("SIGTERM");
    await this.exited;
    clearTimeout(timer);
  }
}
