import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { findBinaries } from "../../cli/cluster/binaries.ts";
import { compiled } from "../../cli/package.ts";
import { waitFor } from "./cluster.ts";

const CLI = compiled("cli/main.js");
const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^KUBE(LOOP_|CONFIG|RNETES_)/.test(name)),
);

/** Runs the built CLI to its end. */
export function kubeloop(args: string[], env: NodeJS.ProcessEnv = {}, cwd?: string) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = {
      cwd,
      env: { ...cleanEnv, KUBECONFIG: "/nonexistent", ...env },
      maxBuffer: 2 ** 26,
    };
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}

/** A folder that is removed when the test ends. */
export async function scratch(prefix = "kubeloop-test-") {
  const dir = await mkdtemp(join(tmpdir(), prefix));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

/** Starts `kubeloop dev`, and waits for its env file. */
export async function startDev(args: string[], cli = CLI, cwd?: string) {
  const dir = await scratch("kubeloop dev's-");
  const child = spawn(process.execPath, [cli, "dev", "--dir", dir, ...args], {
    env: cleanEnv,
    cwd,
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (output += chunk));
  const envFile = join(dir, "env");
  await waitFor(() => existsSync(envFile) || child.exitCode !== null, {
    timeoutMs: 80_000,
    what: "dev to be ready",
  });
  if (child.exitCode !== null) throw new Error(output);
  const { kubectl } = await findBinaries();
  /** Runs a command in a shell that has sourced the env file. */
  const shell = async (...command: string[]) =>
    (
      await promisify(execFile)("sh", ["-c", '. "$0"; exec "$@"', envFile, ...command], {
        env: cleanEnv,
      })
    ).stdout;
  return {
    dir,
    child,
    exited,
    env: await readFile(envFile, "utf8"),
    output: () => output,
    shell,
    kubectl: (...rest: string[]) => shell(kubectl, `--cache-dir=${dir}/kubectl`, ...rest),
    kubeloop: (...rest: string[]) => shell(process.execPath, cli, ...rest),
  };
}
