import { truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import idle, { Item } from "../fixtures/idle.ts";
import { kubeloop, scratch, startDev } from "../support/cli.ts";
import { sharedCluster, spawnRun, unique, waitFor } from "../support/cluster.ts";
import { postReview, reviewOf } from "../support/reviews.ts";

const cluster = sharedCluster();
const CAPPED = { NODE_OPTIONS: "--max-old-space-size=128" };
const nested = (levels: number) => `${"[".repeat(levels)}${"]".repeat(levels)}`;

test("under a heap cap, endpoints take what Kubernetes allows and refuse what nests deeper", async () => {
  const installation = await cluster.install(idle, { runtime: { name: unique("limits") } });
  const url = await spawnRun({
    file: "test/fixtures/idle.ts",
    settings: installation.runtime,
    env: CAPPED,
  }).ready;
  const withSpec = (spec: string) =>
    JSON.stringify(reviewOf(Item, { metadata: { name: "a" }, spec: 0 })).replace(
      '"spec":0',
      `"spec":${spec}`,
    );
  const review = (body: string) => postReview(installation, "/webhooks/item.hints", body);
  expect((await review(withSpec(nested(10_000)))).status).toBe(200);
  expect((await review(withSpec(JSON.stringify(`\\"${"[".repeat(20_000)}`)))).status).toBe(200);
  expect(await review(withSpec(nested(4_000_000)))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining("levels deep") },
  });

  const headers = {
    authorization: `Bearer ${installation.runtime.token}`,
    "content-type": "application/json",
  };
  for (const path of ["/events", "/pause", "/login"]) {
    expect(
      (await fetch(url + path, { method: "POST", headers, body: nested(500_000) })).status,
    ).toBe(400);
  }
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

test("under a heap cap, a file that is too large, too deep or an alias bomb is refused by name", async () => {
  const dir = await scratch();
  const bomb = Array.from(
    { length: 12 },
    (_, level) =>
      `a${level}: &a${level} [${Array(9)
        .fill(level ? `*a${level - 1}` : "x")
        .join()}]`,
  ).join("\n");
  const files = { "large.yaml": "", "deep.yaml": `a: ${nested(1_000_000)}`, "bomb.yaml": bomb };
  for (const [name, text] of Object.entries(files)) {
    const file = join(dir, name);
    await writeFile(file, text);
    if (!text) await truncate(file, 65 * 2 ** 20);
    for (const args of [
      ["dev", "--dir", dir, "--apply", file],
      ["run", "--kubeconfig", file],
    ]) {
      const { code, stderr } = await kubeloop([...args, "--controllers", "registrar"], CAPPED);
      expect({ code, stderr: stderr.slice(0, 300) }).toEqual({
        code: 1,
        stderr: expect.stringContaining(`${file} cannot be read`),
      });
    }
  }
});

test("a manifest may nest as deeply as Kubernetes allows, and use one anchor a thousand times", async () => {
  const dir = await scratch();
  const [operator, manifest] = [join(dir, "operator.ts"), join(dir, "deep.yaml")];
  await writeFile(
    operator,
    `import { defineController, defineOperator, defineResource } from "kubeloop";
    import * as z from "zod";
    const Deep = defineResource({
      group: "deep.test", version: "v1", kind: "Deep",
      spec: z.object({ tree: z.unknown(), list: z.array(z.string()) }),
      status: z.object({ items: z.int() }),
    });
    const deep = defineController({
      name: "deep", for: Deep, reconcile: ({ spec }, ctx) => ctx.status({ items: spec.list.length }),
    });
    export default defineOperator({ name: "deep", controllers: [deep] });`,
  );
  await writeFile(
    manifest,
    `apiVersion: deep.test/v1\nkind: Deep\nmetadata: {name: &name a}\nspec:\n  tree: ${nested(9990)}\n  list: [${Array(1000).fill("*name").join()}]\n`,
  );
  const dev = await startDev([operator, "--apply", manifest]);
  const items = () => dev.kubectl("get", "deep/a", "-o", "jsonpath={.status.items}");
  expect(await waitFor(items)).toBe("1000");
});
