import { existsSync } from "node:fs";
import { cp, readdir, rm, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { type BuildOptions, build } from "esbuild";
import {
  FUNCTIONS,
  type FunctionName,
  readSettings,
  runtimeSettings,
} from "../functions/settings.ts";
import { SetupError } from "../operator/errors.ts";
import type { Flags } from "./load.ts";
import { compiled } from "./package.ts";
import { FALLBACK_PACKAGES, loadProgram } from "./program.ts";

/** Split, so that what an operator imports lazily, such as a cloud SDK, costs nothing at a cold start. */
export const BUNDLE_OPTIONS: BuildOptions = {
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  outExtension: { ".js": ".mjs" },
  logLevel: "error",
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
};

function entryOf(
  fn: FunctionName,
  modules: readonly string[],
  name: string,
  codeDigest: string,
): string {
  const imports = modules.map(
    (path, index) => `import definition${index} from ${JSON.stringify(path)};`,
  );
  const definitions = modules.map((_, index) => `definition${index}`).join();
  return [
    `import { createHandler } from ${JSON.stringify(compiled(`functions/lambda/${fn}.js`))};`,
    ...imports,
    `const program = { ...${JSON.stringify({ name, codeDigest })}, definitions: [${definitions}] };`,
    "export const handler = createHandler(program, import.meta.dirname);",
  ].join("\n");
}

async function copyBoard(dir: string): Promise<void> {
  const adapter = createRequire(import.meta.url).resolve("@bull-board/fastify");
  const ui = dirname(createRequire(adapter).resolve("@bull-board/ui/package.json"));
  await cp(join(ui, "dist"), join(dir, "dist"), {
    recursive: true,
    filter: (path) => !path.endsWith(".map"),
  });
}

/** `kubeloop build`: one folder for each cloud function, holding only what that function imports. */
export async function bundle(
  file: string | undefined,
  flags: Flags & { out: string },
): Promise<void> {
  // An operator's own settings are read where it runs, so they are not needed here.
  const { controllers, name } = readSettings(
    runtimeSettings.pick({ controllers: true, name: true }),
    flags,
    process.env,
  );
  const program = await loadProgram(file, controllers);
  const builtIns = program.definitions
    .slice(file ? 1 : 0)
    .map((definition) => compiled(`controllers/${definition.name}/index.js`));
  const modules = [...(file ? [resolve(file)] : []), ...builtIns];
  const foreign = FUNCTIONS.map((fn) => join(flags.out, fn)).find(
    (dir) => existsSync(dir) && !existsSync(join(dir, "index.mjs")),
  );
  if (foreign)
    throw new SetupError(
      `${foreign} exists and is not a bundle, so it was left alone. Choose another folder with --out.`,
    );

  for (const fn of FUNCTIONS) {
    const dir = join(flags.out, fn);
    await rm(dir, { recursive: true, force: true });
    await build({
      ...BUNDLE_OPTIONS,
      stdin: {
        contents: entryOf(fn, modules, name ?? program.name, program.codeDigest),
        resolveDir: process.cwd(),
      },
      outdir: dir,
      entryNames: "index",
      alias: { kubeloop: compiled("operator/index.js") },
      nodePaths: FALLBACK_PACKAGES,
    });
    if (fn === "dashboard") await copyBoard(dir);
    const sizes = await Promise.all(
      (await readdir(dir, { recursive: true })).map(
        async (entry) => (await stat(join(dir, entry))).size,
      ),
    );
    console.log(`${dir}  ${(sizes.reduce((sum, size) => sum + size, 0) / 1e6).toFixed(1)} MB`);
  }
}
