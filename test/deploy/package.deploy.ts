import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratch, startDev } from "../support/cli.ts";
import { OFFLINE_AWS } from "./aws.ts";

// Without the variables of the npm and vitest that run this test, which would steer the inner ones.
const outer = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(?!config_(registry|cache))|VITEST|SUITE|NODE_ENV)/.test(name),
);
const env = { ...Object.fromEntries(outer), ...OFFLINE_AWS, npm_config_prefer_offline: "true" };

async function inside(cwd: string, command: string, ...args: string[]) {
  const failed = (error: any) => Promise.reject(new Error(`${error.message}\n${error.stdout}`));
  return (await promisify(execFile)(command, args, { cwd, env }).catch(failed)).stdout;
}

const SOURCES: Record<string, (dir: string) => Promise<string>> = {
  "npm pack": async (dir) =>
    join(dir, (await inside(".", "npm", "pack", "--silent", "--pack-destination", dir)).trim()),
  "a git URL": async () =>
    `git+file://${resolve((await inside(".", "git", "rev-parse", "--git-common-dir")).trim())}#${(await inside(".", "git", "rev-parse", "HEAD")).trim()}`,
};

test.each(Object.keys(SOURCES))(
  "installed from %s, init makes an operator that tests, runs and packages",
  { timeout: 900_000 },
  async (source) => {
    const dir = await scratch();
    const [tool, project] = [join(dir, "tool"), join(dir, "My Shop")];
    await mkdir(tool);
    await writeFile(join(tool, "package.json"), "{}");
    await inside(tool, "npm", "install", await SOURCES[source]!(dir));
    await inside(tool, "npx", "kubeloop", "init", project);
    await expect(inside(tool, "npx", "kubeloop", "init", project)).rejects.toThrow(
      "Nothing was written",
    );
    await rm(tool, { recursive: true });

    await inside(project, "npm", "install");
    await inside(project, "npm", "run", "typecheck");
    await writeFile(
      join(project, "wrong.ts"),
      'import { Greeting } from "./operator.ts";\nGreeting.parse(null!).spec.nmae;\n',
    );
    await expect(inside(project, "npm", "run", "typecheck")).rejects.toThrow(
      "Property 'nmae' does not exist",
    );
    expect(await inside(project, "npm", "test")).toContain("1 passed");

    const dev = await startDev(
      ["operator.ts", "--apply", "sample.yaml"],
      join(project, "node_modules/.bin/kubeloop"),
      project,
    );
    expect(await dev.kubectl("get", "configmap/first", "-o", "jsonpath={.data.message}")).toBe(
      "Hello, world!",
    );
    // Under another name, so as not to meet what dev has installed.
    await inside(project, "npm", "run", "manifests", "--", "--name=deployed");
    expect(await dev.kubectl("apply", "-k", join(project, "manifests"))).toContain(
      "deployment.apps/deployed-worker created",
    );

    await inside(project, "npm", "run", "package");
    expect(
      (await readdir(join(project, ".serverless"))).filter((file) => file.endsWith(".zip")),
    ).toHaveLength(4);
    expect(await readFile(join(project, "serverless.yml"), "utf8")).toContain("service: my-shop");
    expect(existsSync(join(project, "Dockerfile"))).toBe(true);
  },
);
