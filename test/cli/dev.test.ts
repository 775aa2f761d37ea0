import { execFileSync } from "node:child_process";
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, startDev } from "../support/cli.ts";
import { waitFor } from "../support/cluster.ts";

test("dev converges the sample, reloads on save, and leaves nothing behind", async () => {
  const file = join(await scratch(), "operator.ts");
  await copyFile("examples/website/operator.ts", file);
  const dev = await startDev([file, "--apply", "examples/website/sample.yaml"]);
  const url = () => dev.kubectl("get", "site/hello", "-o", "jsonpath={.status.url}");
  expect(dev.env.match(/^export \w+/gm)).toEqual(
    expect.arrayContaining(
      ["KUBECONFIG", "KUBELOOP_REDIS_URL", "KUBELOOP_TOKEN", "KUBELOOP_DASHBOARD_URL"].map(
        (name) => `export ${name}`,
      ),
    ),
  );
  expect(await url()).toBe("https://hello.default.example.com");
  expect(dev.output()).toMatch(/website {2}default\/hello {2}ok in \d+ ms/);
  await expect(
    dev.kubectl("patch", "site/hello", "--type=merge", "-p", '{"spec":{"host":"No"}}'),
  ).rejects.toThrow("is not a host name");

  const source = await readFile(file, "utf8");
  await writeFile(file, `${source} {`);
  await waitFor(() => dev.output().includes("Not reloaded"));
  await writeFile(file, `\uFEFF${source.replace("https://", "http://").replaceAll("\n", "\r\n")}`);
  await waitFor(async () => (await url()) === "http://hello.default.example.com");

  await dev.kubectl("delete", "site/hello");
  await waitFor(async () => (await dev.kubectl("get", "deployments,pods", "-o", "name")) === "", {
    timeoutMs: 60_000,
  });

  const children = execFileSync("ps", ["-o", "pid=,ppid=", "-A"])
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([, parent]) => parent === dev.child.pid);
  expect(children.length).toBeGreaterThanOrEqual(5);
  dev.child.kill("SIGINT");
  expect(await dev.exited).toEqual([0, null]);
  for (const [pid] of children) expect(() => process.kill(pid!, 0)).toThrow("ESRCH");
  expect(await readdir(dev.dir)).toEqual(["kubectl"]);
}, 150_000);
