import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { flagOf, runtimeSettings } from "../functions/settings.ts";

const paths = [
  "README.md",
  ...(await readdir("docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];
const pages = await Promise.all(
  paths.map(async (path) => ({ path, text: await readFile(path, "utf8") })),
);

test("the TypeScript samples, and the checks on inferred types, compile against the built package", async () => {
  await mkdir(".kubeloop", { recursive: true });
  const dir = await mkdtemp(".kubeloop/samples-");
  onTestFinished(() => rm(dir, { recursive: true }));
  for (const { path, text } of pages) {
    const samples = [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
    if (samples.length > 0)
      await writeFile(join(dir, `${basename(path, ".md")}.ts`), samples.join("\n"));
  }
  expect(await readdir(dir)).toContain("writing-an-operator.ts");
  await copyFile("test/fixtures/inference.ts", join(dir, "inference.ts"));
  const compilerOptions = {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
  };
  await writeFile(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const { stdout } = await promisify(execFile)("node_modules/.bin/tsc", ["-p", dir]).catch(
    (error) => ({ stdout: error.stdout || error.message }),
  );
  expect(stdout).toBe("");
});

test("every link leads to a file, and every setting is in the reference", () => {
  const links = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(path), target!),
    ),
  );
  expect(links.filter((link) => !existsSync(link))).toEqual([]);
  const reference = pages.find(({ path }) => path === "docs/reference.md")!.text;
  expect(
    Object.keys(runtimeSettings.shape)
      .map(flagOf)
      .filter((flag) => !reference.includes(`\`${flag}\``)),
  ).toEqual([]);
});
