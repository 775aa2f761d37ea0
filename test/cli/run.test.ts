import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeKubeconfig } from "../../cli/cluster/control-plane.ts";
import { freePort } from "../../cli/cluster/daemon.ts";
import website, { Website } from "../../examples/website/operator.ts";
import { Deployment } from "../../operator/index.ts";
import { kubeloop, scratch } from "../support/cli.ts";
import { forTest, runOperator, sharedCluster, unique, waitFor } from "../support/cluster.ts";
import { apiProxy } from "../support/proxies.ts";

const cluster = sharedCluster();
const { kubeconfig, redisUrl } = cluster.address;
const REGISTRAR = ["--controllers", "registrar", "--port", "0"];

async function expectRefusal(args: string[], env: NodeJS.ProcessEnv, message: RegExp) {
  const { code, stdout, stderr } = await kubeloop(["run", ...args], env);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  return stderr;
}

test.each([
  [[], {}, /There is nothing to run/],
  [
    ["--controllers", "registar"],
    {},
    /no built-in controller "registar". Choose from: .*registrar/,
  ],
  [
    REGISTRAR,
    { KUBELOOP_CONCURRENCY: "0" },
    /Bad setting --concurrency \(KUBELOOP_CONCURRENCY\): Too small/,
  ],
  [[...REGISTRAR, "--functions", "worker,brige"], {}, /Bad setting --functions .*"bridge"/],
  [
    REGISTRAR,
    { KUBELOOP_REGISTRAR_GARDEN_NAMESPACE: "No" },
    /Bad setting --set registrar.gardenNamespace/,
  ],
  [[...REGISTRAR, "--set", "registrar.garden=x"], {}, /There is no setting "registrar.garden"/],
  [REGISTRAR, {}, /There is no kubeconfig at \/nonexistent/],
])("run %j with %j gives one clear message", async (args, env, message) => {
  await expectRefusal(args, env, message);
});

test("a file that is not an operator is named", async () => {
  const file = join(await scratch(), "wrong.ts");
  await writeFile(file, "export const operator: number = 1;");
  await expectRefusal(
    [file],
    {},
    /wrong.ts cannot be loaded: It must end with `export default defineOperator/,
  );
});

test("an unreachable cluster or Redis, or a missing permission, gives one clear message", async () => {
  const dead = join(await scratch(), "kubeconfig");
  await writeKubeconfig(
    dead,
    { ...cluster.address, server: `https://127.0.0.1:${await freePort()}` },
    { dead: "token" },
  );
  const { runtime } = await cluster.install(website, { runtime: { name: unique("site") } });
  const [, noRedis] = await Promise.all([
    expectRefusal(
      REGISTRAR,
      { KUBECONFIG: dead },
      /Cannot use the Kubernetes API server: .*ECONNREFUSED/,
    ),
    expectRefusal(
      REGISTRAR,
      { KUBECONFIG: kubeconfig, KUBELOOP_REDIS_URL: redisUrl.replace(/:\w+@/, ":hunter2@") },
      /Cannot use Redis at redis:\/\/127.0.0.1:\d+: WRONGPASS/,
    ),
    expectRefusal(
      [...REGISTRAR, "--context", "worker"],
      { KUBECONFIG: String(runtime.kubeconfig), KUBELOOP_REDIS_URL: redisUrl },
      /worker: get, list, patch secrets in garden/,
    ),
  ]);
  expect(noRedis).not.toContain("hunter2");
});

test.each([
  ["admission", ["admission", "worker"], "admission"],
  ["the bridge", ["bridge", "worker"], "watch"],
])("an edit to a Website converges through %s alone", async (_name, functions, cause) => {
  const { logs } = await runOperator(cluster, website, {
    runtime: { name: unique("site"), functions },
  });
  const ref = { namespace: await cluster.namespace(), name: "shop" };
  const replicas = async () => (await cluster.client.get(Deployment, ref))?.spec?.replicas;
  await cluster.client.create(Website, { metadata: ref, spec: {} });
  await waitFor(async () => (await replicas()) === 1);
  await cluster.kubectl(
    "patch",
    "websites.example.com/shop",
    "-n",
    ref.namespace,
    "--type=merge",
    "-p",
    '{"spec":{"replicas":3}}',
  );
  await waitFor(async () => (await replicas()) === 3);
  await waitFor(
    async () => (await cluster.client.get(Website, ref))?.status?.observedGeneration === 2,
  );
  expect(logs.find((entry) => entry.key === `${ref.namespace}/shop`)?.cause).toBe(cause);
  await cluster.client.delete(Website, ref);
});

test("a connection that is cut while permissions are checked gives a message, not a stack", async () => {
  const proxy = await forTest(apiProxy(cluster.address));
  proxy.intercept = ({ method, response }) => method === "POST" && response.destroy();
  await expectRefusal(
    [...REGISTRAR, "--redis-url", redisUrl],
    { KUBECONFIG: proxy.runtime.kubeconfig },
    /Cannot use the Kubernetes API server: POST .*no answer/,
  );
});

test("--help loads none of the runtime", async () => {
  const loaded = async (...args: string[]) => {
    const { stderr } = await kubeloop(args, {
      NODE_OPTIONS: "--require ./test/fixtures/list-modules.cjs",
    });
    const names = /^loaded: (.*)$/m.exec(stderr)![1]!.split(" ");
    return ["bullmq", "ioredis", "fastify", "undici", "esbuild", "pino"].filter((name) =>
      names.includes(name),
    );
  };
  expect(await loaded("--help")).toEqual([]);
  expect(await loaded("run", "--help")).toEqual([]);
  expect(await loaded("run")).toContain("fastify");
});
