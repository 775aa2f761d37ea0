import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { compiled } from "../cli/package.ts";

/** How many ms `work` takes. */
export function timed(work: () => Promise<unknown>): () => Promise<number> {
  return async () => {
    const startedAt = performance.now();
    await work();
    return performance.now() - startedAt;
  };
}

export async function node(args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  return (
    await promisify(execFile)(process.execPath, args, {
      env: { PATH: process.env.PATH, ...env },
      maxBuffer: 2 ** 26,
    })
  ).stdout;
}

/** Runs the built CLI in a new process. */
export function cli(args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  return node([compiled("cli/main.js"), ...args], env);
}

/** The CPU time that a process reports in its Prometheus metrics. */
export function cpuMsIn(metrics: string): number {
  return 1000 * Number(/^process_cpu_seconds_total (.+)$/m.exec(metrics)?.[1]);
}
