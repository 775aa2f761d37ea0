import { execFile, fork, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { freePort } from "../../cli/cluster/daemon.ts";
import { issueInto } from "../../cli/cluster/install.ts";
import { FUNCTIONS } from "../../functions/settings.ts";
import { readJournal } from "../soak/checker.ts";
import soak, { itemKind } from "../soak/operator.ts";
import { kubeloop } from "../support/cli.ts";
import {
  forTest,
  ownValkey,
  redisClient,
  sharedCluster,
  storeOf,
  unique,
  waitFor,
} from "../support/cluster.ts";
import { apiProxy, refuse } from "../support/proxies.ts";
import { reviewOf } from "../support/reviews.ts";
import { awsDouble, isEksToken, OFFLINE_AWS } from "./aws.ts";

const run = promisify(execFile);
const cluster = sharedCluster();
const dir = await mkdtemp(join(tmpdir(), "kubeloop-lambda-"));
const OSLS = resolve("node_modules/serverless/bin/serverless.js");
const [SECRET, OLD_SECRET, TOKEN] = [
  "current-admission-secret",
  "previous-admission-secret",
  "the-dashboard-token",
];
let template: any;

/** Packages offline, and then replaces the bundles with what the zips hold. */
beforeAll(async () => {
  expect(await kubeloop(["build", resolve("test/soak/operator.ts")], {}, dir)).toMatchObject({
    code: 0,
    stderr: "",
  });
  await copyFile("serverless.yml", join(dir, "serverless.yml"));
  await run(process.execPath, [OSLS, "package"], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, ...OFFLINE_AWS },
  });
  template = JSON.parse(
    await readFile(join(dir, ".serverless/cloudformation-template-update-stack.json"), "utf8"),
  );
  await rm(join(dir, "bundle"), { recursive: true });
  for (const fn of FUNCTIONS) await run("unzip", ["-q", `.serverless/${fn}.zip`], { cwd: dir });
});
afterAll(() => rm(dir, { recursive: true, force: true }));

const propertiesOf = (fn: string) =>
  template.Resources[`${fn[0]!.toUpperCase()}${fn.slice(1)}LambdaFunction`].Properties;

/** One installation: its own kind, Valkey, service accounts and SSM parameters. */
async function deployment(kube = { server: cluster.address.server, ca: cluster.address.ca }) {
  const name = unique("lambda");
  const settings = { group: `${name}.test`, journal: join(dir, `${name}.journal`) };
  await writeFile(settings.journal, "");
  const valkey = await ownValkey(cluster);
  const { runtime } = await cluster.install(soak, { settings, runtime: { name } });
  const users = parse(await readFile(String(runtime.kubeconfig), "utf8")).users as {
    name: string;
    user: { token: string };
  }[];
  const values = {
    "shared/redis-url": valkey.url,
    "shared/digest-key": "a-key-for-the-digests",
    "shared/kube-server": kube.server,
    "shared/kube-ca": Buffer.from(kube.ca).toString("base64"),
    "admission/secrets": `${SECRET},${OLD_SECRET}`,
    token: TOKEN,
    ...Object.fromEntries(users.map((entry) => [`${entry.name}/kube-token`, entry.user.token])),
  };
  const aws = await forTest(
    awsDouble(
      Object.fromEntries(
        Object.entries(values).map(([path, value]) => [`/kubeloop/dev/${path}`, value]),
      ),
    ),
  );
  const env = {
    ...OFFLINE_AWS,
    AWS_ENDPOINT_URL: aws.url,
    KUBELOOP_NAME: name,
    KUBELOOP_SOAK_GROUP: settings.group,
    KUBELOOP_SOAK_JOURNAL: settings.journal,
  };
  const Item = itemKind(settings.group);
  const namespace = await cluster.namespace();
  return {
    name,
    env,
    aws,
    Item,
    namespace,
    valkey,
    store: await storeOf(cluster, name, valkey.url),
    journal: () => readJournal(settings.journal),
    put: (item: string, spec: { n: number; workMs?: number; againMs?: number }) =>
      cluster.client.apply(Item, { metadata: { namespace, name: item }, spec }),
    statusOf: async (item: string) =>
      (await cluster.client.get(Item, { namespace, name: item }))?.status?.n,
    /** An instance of one function, from its zip, with the environment that the template gives it. */
    instance(fn: string, more = {}) {
      const { Handler, Environment } = propertiesOf(fn);
      const child = fork(
        "test/deploy/invoke.mjs",
        [join(dir, Handler.replace(".handler", ".mjs"))],
        {
          env: { ...Environment.Variables, ...env, KUBELOOP_LOG_LEVEL: "silent", ...more },
          execArgv: ["--no-experimental-require-module"],
        },
      );
      onTestFinished(() => void child.kill("SIGKILL"));
      const invoke = async (event: object = {}, timeoutMs = 60_000) => {
        child.send({ event, timeoutMs });
        return (await once(child, "message"))[0];
      };
      return { child, invoke };
    },
  };
}

async function behindEks() {
  const proxy = await forTest(apiProxy(cluster.address));
  proxy.intercept = (exchange) =>
    !isEksToken(exchange.token, "my-cluster") && refuse(exchange, 401);
  return deployment(proxy.access);
}

function http(method: string, path: string, body?: object, headers = {}) {
  return {
    version: "2.0",
    rawPath: path,
    headers: { "content-type": "application/json", ...headers },
    requestContext: { http: { method } },
    body: body && JSON.stringify(body),
  };
}

test("each zip holds only its function, and the template holds no secret and no broad grant", async () => {
  for (const fn of FUNCTIONS) {
    const { stdout } = await run("unzip", ["-Z1", `.serverless/${fn}.zip`], { cwd: dir });
    expect(
      stdout
        .trim()
        .split("\n")
        .filter((path) => !path.startsWith(`bundle/${fn}/`)),
    ).toEqual([]);
    const code = (
      await Promise.all(
        stdout
          .trim()
          .split("\n")
          .filter((path) => path.endsWith(".mjs"))
          .map((path) => readFile(join(dir, path), "utf8")),
      )
    ).join();
    expect({
      kubeconfig: code.includes("current-context"),
      fastify: code.includes("FST_ERR_"),
      pages: code.includes("Find by name"),
    }).toEqual({ kubeconfig: false, fastify: fn !== "worker", pages: fn === "dashboard" });
    const { Environment, VpcConfig } = propertiesOf(fn);
    expect(VpcConfig.SubnetIds).toHaveLength(2);
    for (const [name, value] of Object.entries(Environment.Variables))
      if (/URL|TOKEN|KEY|SECRET/.test(name)) expect(value).toMatch(/^ssm:\/kubeloop\/dev\//);
  }
  const roles = Object.values<any>(template.Resources).filter(
    ({ Type }) => Type === "AWS::IAM::Role",
  );
  const statements = roles.flatMap(({ Properties }) =>
    Properties.Policies.flatMap((policy: any) => policy.PolicyDocument.Statement),
  );
  expect(roles).toHaveLength(4);
  expect(
    statements
      .filter(({ Resource }) => Resource === "*")
      .flatMap(({ Action }) => Action)
      .filter((action) => !action.startsWith("ec2:")),
  ).toEqual([]);
});

test("every handler works from its zip with an EKS token, and none takes work after it has returned", async () => {
  const { instance, put, statusOf, aws, Item, store, namespace, journal, valkey } =
    await behindEks();
  const [admission, bridge, worker, dashboard] = FUNCTIONS.map((fn) => instance(fn));
  const item = await put("a", { n: 1 });
  const review = (secret: string) =>
    admission!.invoke(http("POST", `/${secret}/webhooks/item.hints`, reviewOf(Item, item)));
  expect((await review("wrong")).result.statusCode).toBe(404);
  for (const secret of [SECRET, OLD_SECRET])
    expect((await review(secret)).result.body).toContain('"allowed":true');
  expect(aws.invocations).toEqual([{ name: "kubeloop-dev-worker", event: { chain: 0 } }]);
  expect(await worker!.invoke()).toEqual({});
  expect(await statusOf("a")).toBe(1);

  await put("a", { n: 2 });
  const runs = journal().length;
  expect(await bridge!.invoke({ source: "aws.events" })).toEqual({});
  expect(aws.invocations).toHaveLength(2);
  expect([journal().length, await store.presence.workers(), await statusOf("a")]).toEqual([
    runs,
    [],
    1,
  ]);
  expect(await redisClient(valkey.url).client("LIST")).not.toContain("bzpopmin");
  await worker!.invoke();
  expect(await statusOf("a")).toBe(2);

  const bearer = { authorization: `Bearer ${TOKEN}` };
  expect(
    (
      await bridge!.invoke(
        http("POST", "/events", { events: [{ kind: "Item", namespace, name: "a" }] }, bearer),
      )
    ).result.statusCode,
  ).toBe(202);
  expect(aws.invocations).toHaveLength(3);
  const get = async (path: string, headers: object = bearer) =>
    (await dashboard!.invoke(http("GET", `/dashboard${path}`, undefined, headers))).result;
  expect((await get("", {})).statusCode).toBe(401);
  expect(JSON.parse((await get("")).body).controllers).toMatchObject([
    { name: "item", waiting: 1 },
  ]);
  expect((await get("/queues/")).body).toContain("static/js/main");
  expect(
    Buffer.from((await get("/queues/static/favicon-32x32.png")).body, "base64").subarray(0, 4),
  ).toEqual(Buffer.from([0x89, 0x50, 0x4e, 0x47]));
  expect(
    (await instance("admission", { KUBELOOP_ADMISSION_SECRETS: "" }).invoke()).error,
  ).toContain("needs a secret");
  expect(
    (await instance("worker", { KUBELOOP_DIGEST_KEY: "ssm:/missing" }).invoke()).error,
  ).toContain("names the SSM parameter /missing");
});

test("a backlog starts more workers, and one that runs out of time holds no job and starts a successor", async () => {
  const { instance, put, aws, store } = await behindEks();
  await Promise.all(
    Array.from({ length: 60 }, (_, index) => put(`item-${index}`, { n: 1, workMs: 500 })),
  );
  await instance("bridge").invoke();
  aws.invocations.length = 0;
  const worker = instance("worker", { KUBELOOP_CONCURRENCY: "2" });
  await worker.invoke({ chain: 2 }, 8000);
  expect(aws.invocations.map(({ event }) => event)).toEqual([{ chain: 3 }]);
  expect(await store.queues.counts("item")).toMatchObject({
    running: 0,
    waiting: expect.toSatisfy((count) => count > 0),
  });
  await worker.invoke({ chain: 8 }, 6000);
  expect(aws.invocations).toHaveLength(1);
  await instance("worker", { KUBELOOP_CONCURRENCY: "1", KUBELOOP_MAX_WORKERS: "1" }).invoke(
    {},
    6000,
  );
  expect(aws.invocations.at(-1)?.event).toEqual({ chain: 1 });
});

test("a worker frozen with SIGSTOP does no harm on thaw", async () => {
  const { instance, put, statusOf, journal } = await behindEks();
  const [frozen, other, bridge] = [instance("worker"), instance("worker"), instance("bridge")];
  await put("a", { n: 1, workMs: 3000 });
  await bridge.invoke();
  const returned = frozen.invoke();
  await waitFor(() => journal().length > 0);
  frozen.child.kill("SIGSTOP");
  await put("a", { n: 2, workMs: 1 });
  await bridge.invoke();
  // The schedule: the first may still take the frozen one for alive, and leave.
  await waitFor(() => other.invoke().then(async () => (await statusOf("a")) === 2), {
    timeoutMs: 60_000,
  });
  frozen.child.kill("SIGCONT");
  await returned;
  expect(
    journal()
      .filter(({ pid }) => pid === frozen.child.pid)
      .map(({ event }) => event),
  ).toEqual(["start", "refused", "end"]);
  expect(await statusOf("a")).toBe(2);
});

test("under serverless-offline, work converges from zero workers, by webhook, by timer and by schedule", async () => {
  const { name, env, put, statusOf, store, namespace, Item } = await deployment();
  const [httpPort, lambdaPort] = [await freePort(), await freePort()];
  const ca = await issueInto(dir);
  await Promise.all([
    copyFile(join(dir, "tls.crt"), join(dir, "cert.pem")),
    copyFile(join(dir, "tls.key"), join(dir, "key.pem")),
    symlink(resolve("node_modules"), join(dir, "node_modules")),
  ]);
  const config = (await readFile("serverless.yml", "utf8")).replaceAll(
    "# KUBELOOP_KUBE_TOKEN",
    "KUBELOOP_KUBE_TOKEN",
  );
  await writeFile(join(dir, "serverless.yml"), `${config}\nplugins: [serverless-offline]\n`);
  const flags = [
    "--host=127.0.0.1",
    `--httpPort=${httpPort}`,
    `--lambdaPort=${lambdaPort}`,
    `--httpsProtocol=${dir}`,
    "--localEnvironment",
  ];
  const offline = spawn(process.execPath, [OSLS, "offline", "start", ...flags], {
    cwd: dir,
    env: {
      PATH: process.env.PATH,
      HOME: dir,
      ...env,
      AWS_ENDPOINT_URL_LAMBDA: `http://127.0.0.1:${lambdaPort}`,
      KUBELOOP_WORKER_LINGER: "3s",
    },
  });
  let output = "";
  for (const stream of [offline.stdout, offline.stderr])
    stream.on("data", (chunk) => (output += chunk));
  onTestFinished(({ task }) => {
    offline.kill("SIGKILL");
    if (task.result?.state === "fail") console.log(output);
  });
  await waitFor(() => output.includes("Server ready"), { timeoutMs: 60_000 });

  const { stdout } = await kubeloop(
    [
      "manifests",
      "test/soak/operator.ts",
      "--only=webhooks",
      `--admission-url=https://127.0.0.1:${httpPort}`,
    ],
    { ...env, KUBELOOP_ADMISSION_SECRETS: SECRET },
  );
  const configurations = parseAllDocuments(stdout).map((document) => document.toJS());
  // A real gateway has a publicly trusted certificate, and starts faster than this one.
  for (const webhook of configurations.flatMap(({ webhooks }) => webhooks)) {
    Object.assign(webhook, { timeoutSeconds: 20 }).clientConfig.caBundle =
      Buffer.from(ca).toString("base64");
  }
  await cluster.apply(configurations);
  const causes = async (item: string) =>
    (await store.history.runs("item", `${namespace}/${item}`)).map(({ cause }) => cause).reverse();
  const noWorker = () => waitFor(async () => (await store.presence.workers()).length === 0);

  // Clear of the schedule, which fires on the minute.
  await waitFor(() => new Date().getSeconds() >= 8 && new Date().getSeconds() < 40, {
    timeoutMs: 60_000,
  });
  await noWorker();
  const sample = join(dir, "item.json");
  await writeFile(
    sample,
    JSON.stringify({
      apiVersion: Item.apiVersion,
      kind: "Item",
      metadata: { namespace, name: "soon" },
      spec: { n: 1, againMs: 2000 },
    }),
  );
  await cluster.kubectl("apply", "-f", sample);
  await waitFor(async () => (await causes("soon")).includes("timer"));
  expect([await statusOf("soon"), (await causes("soon"))[0]]).toEqual([1, "admission"]);

  await waitFor(
    async () => (await store.index(`item/items.${Item.group}`).checkpoint()) !== undefined,
    { timeoutMs: 70_000 },
  );
  await put("later", { n: 1, againMs: 20_000 });
  await waitFor(async () => (await statusOf("later")) === 1);
  await noWorker();
  await cluster.kubectl(
    "delete",
    "validatingwebhookconfiguration,mutatingwebhookconfiguration",
    name,
  );
  await waitFor(() => put("quiet", { n: 1 }));
  await waitFor(
    async () => (await statusOf("quiet")) === 1 && (await causes("later")).includes("timer"),
    { timeoutMs: 80_000 },
  );
  expect((await causes("quiet"))[0]).toBe("watch");
}, 360_000);
