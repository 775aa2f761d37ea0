import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import * as z from "zod";
import { BUILT_INS } from "../controllers/index.ts";
import type { Program } from "../functions/configure.ts";
import { messageOf, SetupError } from "../operator/errors.ts";
import type { OperatorDefinition } from "../operator/operator.ts";
import { compiled, PACKAGE, PACKAGE_ROOT } from "./package.ts";

/** A program, with the user's files that it was made from. */
export interface LoadedProgram extends Program {
  files: string[];
}

const operatorModule = z.object({ default: z.object({ name: z.string(), setup: z.function() }) });

/** Leaves packages where they are, so that only the user's own files are compiled. */
const packagesInPlace: Plugin = {
  name: "packages-in-place",
  setup(build) {
    build.onResolve(
      { filter: /^[^./]/ },
      async ({ path, pluginData, resolveDir, kind, importer }) => {
        if (
          pluginData ||
          isBuiltin(path) ||
          (kind !== "import-statement" && kind !== "dynamic-import")
        )
          return undefined;
        // Always the running copy, whose classes the runtime will test against.
        if (path === "kubeloop")
          return { path: pathToFileURL(compiled("operator/index.js")).href, external: true };
        const found = await build.resolve(path, { resolveDir, kind, importer, pluginData: true });
        if (found.errors.length > 0 || !found.path.includes("node_modules")) return undefined;
        return { path: pathToFileURL(found.path).href, external: true };
      },
    );
  },
};

/** A single file with no project around it can still import zod. */
export const FALLBACK_PACKAGES: string[] = [
  join(PACKAGE_ROOT, "node_modules"),
  dirname(PACKAGE_ROOT),
];

async function compile(file: string): Promise<{ code: string; files: string[] }> {
  const esbuild = await import("esbuild");
  try {
    const { outputFiles, metafile } = await esbuild.build({
      entryPoints: [file],
      // Source maps are relative to this, which is as deep as the file that gets imported.
      outfile: join(tmpdir(), "kubeloop-", "operator.mjs"),
      bundle: true,
      write: false,
      metafile: true,
      format: "esm",
      platform: "node",
      conditions: [],
      target: `node${process.versions.node}`,
      sourcemap: "inline",
      logLevel: "silent",
      nodePaths: FALLBACK_PACKAGES,
      define: {
        "import.meta.url": JSON.stringify(pathToFileURL(file).href),
        "import.meta.dirname": JSON.stringify(dirname(file)),
      },
      banner: {
        js: `import { createRequire as __require_from } from "node:module"; const require = __require_from(${JSON.stringify(file)});`,
      },
      plugins: [packagesInPlace],
    });
    return {
      code: outputFiles[0]?.text ?? "",
      files: Object.keys(metafile.inputs).map((input) => resolve(input)),
    };
  } finally {
    await esbuild.stop();
  }
}

async function loadFile(
  file: string,
): Promise<{ definition: OperatorDefinition; files: string[] }> {
  if (!existsSync(file)) throw new SetupError(`There is no operator file at ${file}.`);
  const dir = await mkdtemp(join(tmpdir(), "kubeloop-"));
  try {
    const { code, files } = await compile(file);
    await writeFile(join(dir, "operator.mjs"), code);
    const loaded: unknown = await import(pathToFileURL(join(dir, "operator.mjs")).href);
    if (!operatorModule.safeParse(loaded).success)
      throw new SetupError("It must end with `export default defineOperator({ ... })`.");
    return { definition: (loaded as { default: OperatorDefinition }).default, files };
  } catch (error) {
    const where =
      error instanceof Error && !(error instanceof SetupError) && !("errors" in error)
        ? error.stack?.split("\n", 3).join("\n")
        : undefined;
    throw new SetupError(`${file} cannot be loaded: ${where ?? messageOf(error)}`, {
      cause: error,
    });
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

async function builtInFiles(name: string): Promise<string[]> {
  const dir = compiled(`controllers/${name}`);
  const entries = await readdir(dir, { recursive: true });
  return entries
    .filter((entry) => entry.endsWith(".js"))
    .sort()
    .map((entry) => join(dir, entry));
}

/** Loads an operator file, built-ins, or both. */
export async function loadProgram(
  file: string | undefined,
  builtIns: readonly string[],
): Promise<LoadedProgram> {
  const available = Object.keys(BUILT_INS);
  const stray = builtIns.find((name) => !available.includes(name));
  if (stray)
    throw new SetupError(
      `There is no built-in controller "${stray}". Choose from: ${available.join(", ")}.`,
    );
  if (!file && builtIns.length === 0) {
    throw new SetupError(
      `There is nothing to run. Name an operator file, or built-ins with --controllers (${available.join(", ")}).`,
    );
  }
  const chosen = Object.entries(BUILT_INS).filter(([name]) => builtIns.includes(name));
  const [own, modules, sources] = await Promise.all([
    file ? loadFile(resolve(file)) : undefined,
    Promise.all(chosen.map(([, load]) => load())),
    Promise.all(chosen.map(([name]) => builtInFiles(name))),
  ]);
  const files = own?.files ?? [];
  const digest = createHash("sha256").update(PACKAGE.version);
  for (const content of await Promise.all(
    [...files, ...sources.flat()].map((path) => readFile(path)),
  ))
    digest.update(content);
  return {
    name: own?.definition.name ?? "kubeloop",
    definitions: [...(own ? [own.definition] : []), ...modules.map((module) => module.default)],
    codeDigest: digest.digest("hex"),
    files,
  };
}
