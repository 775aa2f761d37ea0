import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { SetupError } from "../operator/errors.ts";
import { writeFiles } from "./manifests/files.ts";
import { PACKAGE, PACKAGE_ROOT } from "./package.ts";

const TEMPLATE = join(PACKAGE_ROOT, "examples/scaffold");
const TARBALL = `vendor/kubeloop-${PACKAGE.version}.tgz`;
const IGNORED = ["node_modules", "bundle", ".kubeloop", ".serverless"];

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function packageJson(name: string): string {
  const pinned = (...names: string[]): object =>
    Object.fromEntries(
      names.map((dependency) => [
        dependency,
        PACKAGE.dependencies[dependency] ?? PACKAGE.devDependencies[dependency],
      ]),
    );
  return json({
    name,
    private: true,
    type: "module",
    scripts: {
      start: "kubeloop dev operator.ts --apply sample.yaml",
      test: "vitest run",
      typecheck: "tsc",
      manifests: "kubeloop manifests operator.ts --out manifests",
      build: "kubeloop build operator.ts",
      package: "npm run build && osls package",
    },
    dependencies: { kubeloop: `file:${TARBALL}`, ...pinned("zod") },
    devDependencies: pinned("@types/node", "serverless", "typescript", "vitest"),
    allowScripts: PACKAGE.allowScripts,
  });
}

const TSCONFIG = {
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
  },
  exclude: IGNORED,
};

/** kubeloop is on no registry, so the project gets a copy of the one that made it. */
async function vendor(dir: string): Promise<void> {
  const staging = await mkdtemp(join(tmpdir(), "kubeloop-pack-"));
  try {
    for (const entry of [...PACKAGE.files, "README.md", "LICENSE"])
      await cp(join(PACKAGE_ROOT, entry), join(staging, entry), { recursive: true });
    // It is built already, and its scripts would try to build it again.
    await writeFile(join(staging, "package.json"), json({ ...PACKAGE, scripts: undefined }));
    await mkdir(join(dir, "vendor"), { recursive: true });
    await promisify(execFile)(
      "npm",
      ["pack", "--silent", "--pack-destination", resolve(dir, "vendor")],
      { cwd: staging },
    );
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** `kubeloop init`: writes a working operator. It overwrites nothing. */
export async function init(dir: string): Promise<void> {
  const name =
    basename(resolve(dir))
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 30)
      .replace(/^[^a-z]+|-$/g, "") || "my-operator";
  const read = (path: string): Promise<string> => readFile(path, "utf8");
  const templates = (await readdir(TEMPLATE)).map(
    async (file) =>
      [file, (await read(join(TEMPLATE, file))).replaceAll("my-operator", name)] as const,
  );
  const texts = {
    ...Object.fromEntries(await Promise.all(templates)),
    "package.json": packageJson(name),
    "tsconfig.json": json(TSCONFIG),
    "serverless.yml": (await read(join(PACKAGE_ROOT, "serverless.yml")))
      .replace("service: kubeloop", `service: ${name}`)
      .replace("docs/", "node_modules/kubeloop/docs/"),
    ".gitignore": `${IGNORED.join("\n")}\n`,
    ".dockerignore": `${[...IGNORED, ".git"].join("\n")}\n`,
  };
  const taken = [...Object.keys(texts), TARBALL].filter((file) => existsSync(join(dir, file)));
  if (taken.length > 0)
    throw new SetupError(
      `${dir} already has ${taken.join(", ")}. Nothing was written; choose a new folder.`,
    );
  await vendor(dir);
  await writeFiles(dir, texts);
  console.log(`Created the operator ${name}. Next:\n\n  cd ${dir}\n  npm install\n  npm start\n`);
}
