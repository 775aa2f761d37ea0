import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";
import { messageOf, SetupError } from "../../operator/errors.ts";

const PROGRAMS = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kubectl",
  "valkey-server",
] as const;
const PACKAGES = [
  "kubernetes-server=1.34.3",
  "kubernetes-client=1.34.3",
  "etcd=3.4.16",
  "valkey-server=9.1",
];

/** The full path of each program that the local cluster needs. */
export type Binaries = Record<(typeof PROGRAMS)[number], string>;

/** Finds a program in `folders`, which default to `PATH`. */
export function findProgram(
  name: string,
  folders = (process.env.PATH ?? "").split(delimiter),
): string | undefined {
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

async function install(
  link: string,
  micromamba: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  await mkdir(join(link, ".."), { recursive: true });
  // An environment cannot be moved, so it is built in place and then published by a link. An
  // interrupted or concurrent install can then never be taken for a finished one.
  const home = await mkdtemp(`${link}-`);
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    join(home, "env"),
    "--override-channels",
    "--channel",
    "conda-forge",
    ...PACKAGES,
  ];
  try {
    await promisify(execFile)(micromamba, args, { signal });
    await rm(link, { force: true });
    await symlink(join(home, "env"), link);
  } catch (error) {
    await rm(home, { recursive: true, force: true });
    signal?.throwIfAborted();
    throw new SetupError(`micromamba could not install the local cluster: ${messageOf(error)}`);
  }
}

/** Looks in `KUBEBUILDER_ASSETS`, on `PATH` and in the user's cache, and installs there what is missing. */
export async function findBinaries(
  progress?: (line: string) => void,
  signal?: AbortSignal,
): Promise<Binaries> {
  const cache = join(envPaths("kubeloop", { suffix: "" }).cache, "cluster-1.34.3");
  const folders = [
    process.env.KUBEBUILDER_ASSETS ?? "",
    ...(process.env.PATH ?? "").split(delimiter),
    join(cache, "bin"),
  ];
  const missing = PROGRAMS.filter((name) => !findProgram(name, folders));
  if (missing.length > 0) {
    const micromamba = findProgram("micromamba") ?? process.env.MAMBA_EXE;
    if (!micromamba) {
      throw new SetupError(
        `The local cluster needs ${missing.join(", ")}. Put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba (https://mamba.readthedocs.io), and they will be fetched for you.`,
      );
    }
    progress?.(`Installing ${missing.join(", ")} into ${cache} (once)`);
    const startedAt = Date.now();
    const ticker = setInterval(
      () => progress?.(`Still installing, ${Math.round((Date.now() - startedAt) / 1000)} s so far`),
      5000,
    );
    await install(cache, micromamba, signal).finally(() => clearInterval(ticker));
  }
  return Object.fromEntries(PROGRAMS.map((name) => [name, findProgram(name, folders)])) as Binaries;
}
