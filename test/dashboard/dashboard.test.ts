import { expect, test } from "vitest";
import {
  ConfigMap,
  defineGate,
  defineKeyedController,
  Event,
  no,
  RetryError,
  watch,
} from "../../operator/index.ts";
import { openPage } from "../support/browser.ts";
import { kubeloop } from "../support/cli.ts";
import { metric, ownValkey, redisClient, sharedCluster, waitFor } from "../support/cluster.ts";
import { stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const Thing = thingKind();
const ERROR = '<img src=x onerror="document.title=1"> quota \u001b[31mexceeded';
const SHOWN = '<img src=x onerror="document.title=1"> quota';

/** One Thing that is fine, one that fails, a keyed controller, and one behind a closed gate. */
async function scene(runtime: Record<string, unknown> = {}) {
  const namespace = await cluster.namespace();
  const gate = defineGate({ name: "licence", check: async () => no("no licence is installed") });
  const controllers = [
    defineKeyedController({ name: "gated", gate, keys: ["all"], reconcile() {} }),
    defineKeyedController({
      name: "devices",
      watches: [watch(ConfigMap, { namespace, map: ({ labels }) => labels.device })],
      reconcile() {},
    }),
    defineKeyedController({
      name: "finder",
      watches: [watch(ConfigMap, { namespace, lookup: async () => [] })],
      reconcile() {},
    }),
  ];
  const health = {
    queue: (ctx: { pingQueue(name: string): Promise<void> }) => ctx.pingQueue("thing"),
    broken: () => Promise.reject(new Error("out of order")),
  };
  const reconcile = ({ spec }: { spec: { n: number } }) =>
    spec.n === 1 ? Promise.reject(new RetryError(ERROR, { after: "1h" })) : undefined;
  const s = await stage(cluster, Thing, { reconcile }, { controllers, health });
  const operator = await s.start({ functions: ["bridge", "worker", "dashboard"], ...runtime });
  await Promise.all([s.create("fine"), s.create("stuck", { n: 1 })]);
  await cluster.client.create(ConfigMap, {
    metadata: { namespace, name: "router-config", labels: { device: "router" } },
  });
  await s.settled();
  const { history } = await s.store();
  await waitFor(
    async () =>
      (await history.runs("devices", "router")).length > 0 &&
      (await history.runs("licence", "cluster")).length > 0,
  );
  const env = {
    KUBELOOP_REDIS_URL: s.redisUrl,
    KUBELOOP_NAME: s.name,
    KUBECONFIG: cluster.address.kubeconfig,
  };
  return { s, operator, namespace, cli: (...args: string[]) => kubeloop(args, env) };
}

test("in a browser, a failing object is two clicks from the overview, and every action works under a prefix", async () => {
  const { s, operator } = await scene({ dashboardPath: "/tools/loop" });
  const { page, requests, errors } = await openPage();
  const main = page.locator("main");
  const row = () =>
    page.getByRole("row").filter({ has: page.getByRole("link", { name: "thing", exact: true }) });
  await page.goto(`${operator.url}/tools/loop`);
  for (const token of ["wrong", operator.runtime.token]) {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await page.getByText("no licence is installed").waitFor();
  expect(await page.context().cookies()).toMatchObject([
    {
      httpOnly: true,
      path: "/tools/loop",
      value: expect.not.stringContaining(operator.runtime.token),
    },
  ]);

  expect(await page.getByText("Not updating").isVisible()).toBe(false);
  await row().locator("a.bad").click();
  await page.getByRole("link", { name: s.key("stuck") }).click();
  await page.getByText("Recent runs").waitFor();
  expect(await main.innerText()).toContain(SHOWN);
  expect(await main.innerText()).toMatch(/failed 1 time in a row.*The next retry is in 60 min/);
  expect(await page.locator("img").count()).toBe(0);
  await page.getByRole("button", { name: "Reconcile now" }).click();
  await page.getByRole("cell", { name: "by hand" }).waitFor();

  await page.getByRole("searchbox").fill("ROUTER-conf");
  await page.keyboard.press("Enter");
  await page.getByText("woken by ConfigMap").waitFor();

  await page.getByRole("link", { name: "Overview" }).click();
  await row().getByRole("button", { name: "Pause" }).click();
  await row().getByText("paused").waitFor();
  await s.edit("fine", 2);
  const { queues } = await s.store();
  await waitFor(() => queues.hasRun("thing", s.key("fine")));
  expect(s.runsOf("fine")).toHaveLength(1);
  await row().getByRole("button", { name: "Resume" }).click();
  await s.ran("fine", 2);
  await row().getByRole("button", { name: "Resync" }).click();
  await s.ran("fine", 3);

  await page.goto(`${operator.url}/tools/loop/queues/queue/thing?status=failed`);
  await page.getByText(`Thing ${s.key("stuck")} (manual)`).waitFor();
  expect(
    requests.filter(
      (url) => !url.startsWith(`${operator.url}/tools/loop`) && !url.startsWith("data:"),
    ),
  ).toEqual([]);
  expect(errors).toEqual([]);
}, 240_000);

test("nothing is open: pages need a credential, forms need their key, and bull-board changes nothing", async () => {
  const { s, operator } = await scene();
  const call = (method: string, path: string, headers = {}, body?: URLSearchParams) =>
    fetch(operator.url + path, { method, headers, body, redirect: "manual" });
  for (const path of [
    "/",
    "/failing",
    "/search?q=a",
    "/key?controller=thing&key=a",
    "/backlog",
    "/queues/api/queues",
  ]) {
    expect((await call("GET", path)).status).toBe(401);
    expect(
      (await call("GET", path, { cookie: `kubeloop-${s.name}=99999999999999-a.forged` })).status,
    ).toBe(401);
  }
  const signIn = await call(
    "POST",
    "/login",
    {},
    new URLSearchParams({ token: operator.runtime.token, next: "//elsewhere.example" }),
  );
  expect(signIn.headers.get("location")).toBe("/");
  const cookie = signIn.headers.get("set-cookie")!.split(";")[0];
  for (const formKey of ["", "guessed"])
    expect(
      (
        await call(
          "POST",
          "/pause",
          { cookie },
          new URLSearchParams({ controller: "thing", formKey }),
        )
      ).status,
    ).toBe(403);

  const bearer = { authorization: `Bearer ${operator.runtime.token}` };
  const queue = (await s.store()).queues.queue("thing");
  const [failed] = await queue.getFailed();
  for (const [method, path] of [
    ["PUT", `${failed!.id}/retry`],
    ["PUT", `${failed!.id}/clean`],
    ["PATCH", `${failed!.id}/update-data`],
    ["POST", "add"],
    ["PUT", "retry/failed"],
    ["PUT", "clean/delayed"],
    ["PUT", "obliterate"],
  ]) {
    expect((await call(method!, `/queues/api/queues/thing/${path}`, bearer)).status).toBe(405);
  }
  expect([await queue.getFailedCount(), await queue.isPaused()]).toEqual([1, false]);
  expect(await (await call("GET", "/search?q=*", bearer)).json()).toMatchObject({ matches: [] });
  expect(await (await call("GET", "/backlog", bearer)).json()).toEqual({ backlog: 0 });
  await expect(s.start({ functions: ["dashboard"], token: undefined })).rejects.toThrow(
    "Set KUBELOOP_TOKEN",
  );
});

test("the CLI gives the same answers, takes kinds as kubectl does, and scans nothing", async () => {
  const valkey = await ownValkey(cluster);
  const { s, cli, namespace } = await scene({ redisUrl: valkey.url });
  const why = await cli("why", "thing/stuck", "-n", s.namespace);
  expect(why.stdout).toMatch(/failed 1 time in a row.*The next retry is in 60 min/);
  expect(why.stdout).toContain(SHOWN);
  expect(why.stdout).not.toContain("\u001b");
  const json = await cli("why", `THINGS.${Thing.group}`, "stuck", "-n", s.namespace, "--json");
  expect(JSON.parse(json.stdout).keys).toMatchObject([
    { state: "failing", error: ERROR, failures: 1, runs: [{ cause: "watch", outcome: "error" }] },
  ]);
  expect(await cli("why", "th/stuck")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`These have run: ${s.key("stuck")}`),
  });
  expect(await cli("why", "thnig/stuck")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "thing"?'),
  });
  const involvedObject = { kind: "ConfigMap", namespace, name: "router-config" };
  await cluster.client.create(Event, {
    metadata: { namespace, name: "e" },
    involvedObject,
    type: "Warning",
    reason: "Unreachable",
    message: "no route",
  });
  expect((await cli("why", "cm/router-config", "-n", namespace)).stdout).toMatch(
    /Warning Unreachable: no route[^]*Key router, controller devices[^]*A lookup finds the keys that it wakes in finder/,
  );
  expect((await cli("why", "gated/all")).stdout).toContain(
    "not registered with the gate licence: no licence is installed",
  );

  expect((await cli("pause", "things")).stdout).toBe("Paused thing.\n");
  expect((await cli("reconcile", "thing/fine", "-n", s.namespace)).stdout).toContain(
    "The controller is paused",
  );
  expect((await cli("status")).stdout).toMatch(/^thing +Thing +1 +0 +1 +1 +paused$/m);
  await cli("resume");
  await s.ran("fine", 2);
  expect(JSON.parse((await cli("resync", "thing", "--json")).stdout)).toEqual({
    done: "resync",
    controllers: ["thing"],
  });
  await s.ran("fine", 3);
  expect(s.runsOf("fine").map(({ cause }) => cause)).toEqual(["watch", "manual", "resync"]);
  expect(await redisClient(valkey.url).info("commandstats")).not.toMatch(/cmdstat_(keys|scan):/);
});

test("metrics name no object, named checks answer for themselves, and a deleted object's history expires", async () => {
  const { s, operator } = await scene();
  const { url } = operator;
  expect(await metric(url, "controller_runtime_reconcile_errors_total", '"thing"')).toBe(1);
  expect(
    await metric(url, "controller_runtime_reconcile_total", 'controller="thing",result="success"'),
  ).toBe(2);
  expect(await metric(url, "workqueue_adds_total", 'name="thing"')).toBe(3);
  const text = await (await fetch(`${url}/metrics`)).text();
  await waitFor(async () => (await metric(url, "kubeloop_watch_age_seconds")) > 0);
  expect(text).toContain('workqueue_depth{name="thing",controller="thing"} 0');
  expect(text).not.toMatch(new RegExp(`stuck|${s.namespace}`));
  const check = async (name: string) =>
    fetch(`${url}/healthz${name}`).then(
      async (response) => `${response.status} ${await response.text()}`,
    );
  expect(await Promise.all(["", "/queue", "/broken", "/constructor"].map(check))).toEqual([
    "200 ok\n",
    "200 ok\n",
    "500 out of order\n",
    expect.stringMatching(/^404/),
  ]);
  expect(operator.logs.find((entry) => entry.outcome === "error")).toMatchObject({
    controller: "thing",
    key: s.key("stuck"),
    run: expect.any(String),
  });

  await s.remove("stuck");
  const { history, redis, keys, queues } = await s.store();
  await waitFor(
    async () =>
      (await history.runs("thing", s.key("stuck")))[0]?.outcome === "gone" &&
      (await queues.counts("thing")).delayed === 0,
  );
  expect(await history.failingCount("thing")).toBe(0);
  expect(await redis.zadd(keys.book("expiry", "thing"), "XX", "CH", 1, s.key("stuck"))).toBe(1);
  await waitFor(async () => (await history.runs("thing", s.key("stuck"))).length === 0);
});
