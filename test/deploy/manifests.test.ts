import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { builtInManifests } from "../../cli/manifests/built-ins.ts";
import { ValidatingWebhookConfiguration } from "../../operator/index.ts";
import soak, { itemKind } from "../soak/operator.ts";
import { kubeloop } from "../support/cli.ts";
import { sharedCluster, unique } from "../support/cluster.ts";

const cluster = sharedCluster();

test("manifests/ is what `npm run manifests` writes", async () => {
  const files = (await readdir("manifests", { recursive: true, withFileTypes: true })).filter(
    (entry) => entry.isFile(),
  );
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  const committed = await Promise.all(
    paths.map(async (path) => [relative("manifests", path), await readFile(path, "utf8")]),
  );
  expect(Object.fromEntries(committed)).toEqual(await builtInManifests());
});

test("a public admission URL is not registered without a secret", async () => {
  const args = [
    "manifests",
    "examples/website/operator.ts",
    "--admission-url=https://gateway.example",
  ];
  expect(await kubeloop(args)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("needs a secret"),
  });
  const { stdout } = await kubeloop(args, {
    KUBELOOP_ADMISSION_SECRETS: "new-secret-0123456789,old-secret-0123456789",
  });
  expect(stdout).toContain(
    "url: https://gateway.example/new-secret-0123456789/webhooks/validate-websites",
  );
  expect(stdout).not.toContain("kind: Deployment");
});

test("uninstall lists first, and then releases only our finalizers and removes our webhooks", async () => {
  const name = unique("leaving");
  const settings = { group: `${name}.test`, journal: "/dev/null" };
  await (await cluster.install(soak, { settings, runtime: { name } })).registerWebhooks();
  const Item = itemKind(settings.group);
  const ref = { namespace: await cluster.namespace(), name: "a" };
  await cluster.client.create(Item, {
    metadata: { ...ref, finalizers: ["kubeloop.io/item", "kubeloop.io/another-operator"] },
    spec: { n: 1 },
  });
  const env = {
    KUBECONFIG: cluster.address.kubeconfig,
    KUBELOOP_SOAK_GROUP: settings.group,
    KUBELOOP_SOAK_JOURNAL: settings.journal,
  };
  const uninstall = (...more: string[]) =>
    kubeloop(["uninstall", "test/soak/operator.ts", "--name", name, ...more], env);
  const left = async () => [
    (await cluster.client.get(Item, ref))?.metadata.finalizers,
    !!(await cluster.client.get(ValidatingWebhookConfiguration, { name })),
  ];

  expect((await uninstall()).stdout).toContain(
    `would release kubeloop.io/item from Item ${ref.namespace}/a`,
  );
  expect(await left()).toEqual([["kubeloop.io/item", "kubeloop.io/another-operator"], true]);
  expect((await uninstall("--yes")).code).toBe(0);
  expect(await left()).toEqual([["kubeloop.io/another-operator"], false]);
});
