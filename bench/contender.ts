import { type ChildProcess, execFileSync, fork } from "node:child_process";
import { on, once } from "node:events";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import type { TestCluster } from "../cli/testing.ts";
import { crdOf, defineResource, Namespace } from "../operator/index.ts";
import type { Bench } from "./suite.ts";

export type Name = "bare" | "bare-admission" | "kubeloop" | "pepr" | "informer";

export interface Usage {
  cpuMs: number;
  rssMiB: number;
  /** How many different objects, if `countNames` was set. */
  reconciled: number;
  /** When its last reconcile ended. */
  doneAt: number;
}

/** Installs Pepr from this folder's own package.json, and the CRD in which it keeps its store. */
export async function preparePepr(cluster: TestCluster): Promise<void> {
  const cwd = fileURLToPath(new URL(".", import.meta.url));
  if (!existsSync(`${cwd}node_modules/pepr`))
    execFileSync("npm", ["ci", "--ignore-scripts"], {
      cwd,
      stdio: ["ignore", 2, 2],
    });
  const topLevel = z.object({ data: z.record(z.string(), z.string()).optional() });
  await cluster.apply([
    crdOf(defineResource({ group: "pepr.dev", version: "v1", kind: "PeprStore", topLevel })),
  ]);
  await cluster.client.apply(Namespace, { metadata: { name: "pepr-system" } });
}

/** One contender in a process of its own. */
export class Contender {
  readonly #child: ChildProcess;
  readonly #exited: Promise<unknown>;
  readonly loaded: Promise<unknown>;

  constructor(
    { defer }: Bench,
    { address }: TestCluster,
    name: Name,
    config: Record<string, unknown>,
    env: NodeJS.ProcessEnv = {},
  ) {
    const pepr = {
      LOG_LEVEL: "error",
      PEPR_WATCH_MODE: String(!config.admissionPort),
      PEPR_RECONCILE_STRATEGY: "kindNsName",
    };
    this.#child = fork(
      new URL(`contenders/${name}.mjs`, import.meta.url),
      [JSON.stringify({ ...address, ...config })],
      {
        env: { PATH: process.env.PATH, KUBECONFIG: address.kubeconfig, ...pepr, ...env },
        execArgv:
          name === "kubeloop" && process.env.PROFILE
            ? ["--cpu-prof", `--cpu-prof-dir=${process.env.PROFILE}`]
            : [],
        stdio: ["ignore", 2, 2, "ipc"],
      },
    );
    this.#exited = once(this.#child, "exit");
    this.loaded = this.message("loaded");
    defer(() => this.kill());
  }

  /** The next message of this type. */
  async message(type: "loaded" | "started" | "converged" | "usage"): Promise<unknown> {
    for await (const [message] of on(this.#child, "message", { close: ["exit"] })) {
      if ((message as { type: string }).type === type) return message;
    }
    throw new Error(`A contender exited before it said "${type}"`);
  }

  async start(): Promise<void> {
    await this.loaded;
    this.#child.send("start");
    await this.message("started");
  }

  usage(): Promise<Usage> {
    this.#child.send("usage");
    return this.message("usage") as Promise<Usage>;
  }

  async kill(): Promise<void> {
    // A profile is written only at an orderly exit.
    if (process.env.PROFILE && this.#child.connected) this.#child.disconnect();
    else this.#child.kill("SIGKILL");
    await this.#exited;
  }
}
