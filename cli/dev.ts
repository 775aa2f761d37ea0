import { randomBytes } from "node:crypto";
import { unwatchFile, watchFile } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FUNCTIONS } from "../functions/settings.ts";
import { messageOf } from "../operator/errors.ts";
import { RunProcess } from "./child.ts";
import { findProgram } from "./cluster/binaries.ts";
import { freePort } from "./cluster/daemon.ts";
import { showSample } from "./dev-sample.ts";
import { contextTarget, type DevTarget, localTarget } from "./dev-target.ts";
import { type Flags, type Loaded, load } from "./load.ts";
import { readManifests } from "./read-manifests.ts";
import { stopSignal, untilAborted } from "./signals.ts";

export interface DevFlags extends Flags {
  dir: string;
  apply?: string;
  context?: string;
}

function progress(line: string): void {
  console.log(`==> ${line}`);
}

function quoted(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Scripts wait for this file, so it appears whole, and only once everything is ready. */
async function writeEnv(
  path: string,
  target: DevTarget,
  variables: Record<string, string | undefined>,
): Promise<void> {
  const lines = Object.entries(variables).flatMap(([name, value]) =>
    value ? `export ${name}=${quoted(value)}` : [],
  );
  if (!findProgram("kubectl")) lines.push(`export PATH="$PATH":${quoted(dirname(target.kubectl))}`);
  await writeFile(`${path}.new`, `${lines.join("\n")}\n`, { mode: 0o600 });
  await rename(`${path}.new`, path);
}

/** Resolves when one of the files is saved. It polls, since editors replace files as often as they write them. */
async function untilSaved(files: readonly string[], signal: AbortSignal): Promise<void> {
  const saved = new AbortController();
  for (const file of files) watchFile(file, { interval: 200 }, () => saved.abort());
  await untilAborted(AbortSignal.any([saved.signal, signal]));
  for (const file of files) unwatchFile(file);
}

/** `kubeloop dev`: a cluster, a Redis and an operator that restarts when its files change. */
export async function dev(file: string | undefined, flags: DevFlags): Promise<void> {
  const signal = stopSignal();
  const { dir, apply, context, set, ...given } = flags;
  const envFile = join(dir, "env");
  await rm(envFile, { force: true });
  let loaded = await load(file, flags);
  const sample = apply === undefined ? undefined : await readManifests(apply);
  const functions = (loaded.settings.functions ?? FUNCTIONS).filter(
    (name) => name !== "admission" || !context,
  );
  const token = randomBytes(24).toString("hex");
  const port = await freePort();
  let target: DevTarget | undefined;
  let child: RunProcess | undefined;

  async function launch(on: DevTarget, { operator }: Loaded): Promise<string> {
    await on.install(operator, functions.includes("admission"));
    await child?.stop();
    signal.throwIfAborted();
    // Variables meant for another installation, such as those of an earlier env file, are overridden.
    const local = {
      host: "127.0.0.1",
      port,
      token,
      functions,
      admissionSecrets: [],
      tlsSecret: "",
      logFormat: "pretty",
      logRuns: true,
      shutdownGrace: "2s",
    };
    child = new RunProcess({ file, set, settings: { ...given, ...local, ...on.settings } });
    return Promise.race([
      child.ready,
      untilAborted(signal).then(() => Promise.reject(signal.reason)),
    ]);
  }

  try {
    const options = { parent: dir, progress, signal };
    target = await (context ? contextTarget(context, options) : localTarget(options));
    progress(`Installing and starting ${loaded.operator.name}`);
    const url = await launch(target, loaded);
    const dashboard = functions.includes("dashboard")
      ? `${url}${loaded.settings.dashboardPath}`
      : undefined;
    if (sample) progress(`Applying ${apply}`);
    const skip = (error: unknown): string[] => {
      signal.throwIfAborted();
      progress(`${apply} was not applied. ${messageOf(error)}`);
      return [];
    };
    const ideas = sample
      ? await showSample(target, loaded.operator, sample, signal).catch(skip)
      : [];
    await writeEnv(envFile, target, {
      KUBECONFIG: target.kubeconfig,
      KUBELOOP_REDIS_URL: target.settings.redisUrl,
      KUBELOOP_TOKEN: token,
      KUBELOOP_DASHBOARD_URL: dashboard,
    });
    console.log(
      `\nReady. In another terminal:\n\n${[`source ${quoted(envFile)}`, ...(ideas.length > 0 ? ideas : ["kubectl api-resources"])].map((line) => `  ${line}\n`).join("")}`,
    );
    if (dashboard)
      console.log(`Dashboard: ${dashboard}  (sign in with KUBELOOP_TOKEN from ${envFile})`);
    console.log(`${file ? "Saving the operator reloads it. " : ""}Ctrl-C stops everything.\n`);

    for (
      await untilSaved(loaded.program.files, signal);
      !signal.aborted;
      await untilSaved(loaded.program.files, signal)
    ) {
      try {
        progress("Reloading");
        loaded = await load(file, flags);
        await launch(target, loaded);
      } catch (error) {
        if (!signal.aborted) progress(`Not reloaded. ${messageOf(error)}`);
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await rm(envFile, { force: true });
    await child?.stop();
    await target?.stop();
  }
}
