import { expect, test } from "vitest";
import * as z from "zod";
import { crdOf, RetryError } from "../../operator/index.ts";
import { forTest, metric, sharedCluster, waitFor } from "../support/cluster.ts";
import { apiProxy, type Exchange, refuse, status, tcpProxy } from "../support/proxies.ts";
import { BRISK, NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const Thing = thingKind();
const WORKER = { functions: ["worker"] };
const BRIDGE = { functions: ["bridge"], ...BRISK };

/** A worker on the API server, and a bridge behind a proxy. */
async function behindProxy(runtime = {}) {
  const gone: string[] = [];
  const s = await stage(cluster, Thing, { gone: (key) => void gone.push(key) });
  const proxy = await forTest(apiProxy(cluster.address));
  await s.start(WORKER);
  const bridge = await s.start({ ...BRIDGE, ...proxy.runtime, ...runtime });
  const cutWatches = () => proxy.watches().forEach(({ response }) => response.destroy());
  return { s, proxy, bridge, gone, cutWatches };
}

test("a restarted bridge resumes from its checkpoint: deletions are seen, and a new UID inherits nothing", async () => {
  const gone: string[] = [];
  const states: unknown[] = [];
  const s = await stage(cluster, Thing, {
    state: z.string(),
    gone: (key) => void gone.push(key),
    async reconcile({ metadata }, ctx) {
      if (metadata.name !== "b") return;
      states.push(await ctx.state.get());
      await ctx.state.set("remembered");
      throw new RetryError("no", { after: "1h" });
    },
  });
  const worker = await s.start(WORKER);
  const bridge = await s.start(BRIDGE);
  for (const name of ["a", "b", "untouched"]) await s.create(name);
  await s.settled();
  await bridge.stop();
  await Promise.all([s.remove("a"), s.remove("b")]);
  await s.create("b");
  await s.start(BRIDGE);
  await s.settled();
  expect(gone).toEqual([s.key("a")]);
  expect(new Set(states)).toEqual(
    new Set([undefined, ...(states.length > 2 ? ["remembered"] : [])]),
  );
  expect(
    worker.logs
      .filter((entry) => entry.outcome === "error")
      .map((entry) => entry.failures)
      .slice(0, 2),
  ).toEqual([1, 1]);
  expect(s.runsOf("untouched")).toHaveLength(1);
});

const GONE: Record<string, (exchange: Exchange) => unknown> = {
  "as a status": (exchange) => refuse(exchange, 410),
  "inside the stream": ({ response }) =>
    response.end(`${JSON.stringify({ type: "ERROR", object: status(410) })}\n`),
};

test.each(Object.keys(GONE))(
  "a 410 %s leads to one list, which finds every change in the gap",
  async (how) => {
    const { s, proxy, gone, cutWatches } = await behindProxy();
    for (const name of ["edited", "deleted", "same"]) await s.create(name);
    await s.settled();
    for (const exchange of proxy.watches()) exchange.relay = () => {};
    await Promise.all([s.edit("edited", 1), s.remove("deleted"), s.create("created")]);
    proxy.seen.length = 0;
    proxy.intercept = (exchange) =>
      exchange.isWatch && !proxy.seen.some(({ isList }) => isList) && GONE[how]!(exchange);
    cutWatches();
    await Promise.all([
      s.converged("edited", 1),
      s.converged("created", 0),
      s.ran("same", 2),
      waitFor(() => gone.includes(s.key("deleted"))),
    ]);
    expect(s.runsOf("same").at(-1)?.cause).toBe("resync");
    expect(proxy.seen.filter(({ isList }) => isList)).toHaveLength(1);
  },
);

test("a 410 on a list's second page starts the list again", async () => {
  const s = await stage(cluster, Thing, { reconcile: () => undefined });
  await s.start(WORKER);
  for (let batch = 0; batch < 17; batch++)
    await Promise.all(Array.from({ length: 30 }, (_, index) => s.create(`t${batch}-${index}`)));
  const proxy = await forTest(apiProxy(cluster.address));
  const later = () => proxy.seen.filter(({ url }) => url.searchParams.has("continue"));
  proxy.intercept = (exchange) => later()[0] === exchange && refuse(exchange, 410);
  await s.start({ ...BRIDGE, ...proxy.runtime });
  await waitFor(() => new Set(s.runs.map(({ name }) => name)).size === 510);
  expect(later()).toHaveLength(2);
});

test("a silent watch is found out, counted and replaced", async () => {
  const { s, proxy, bridge } = await behindProxy({ watchTimeout: "1s" });
  await s.create("a").then(() => s.converged("a", 0));
  let swallowed = false;
  proxy.intercept = ({ isWatch, response }) => {
    if (!isWatch || swallowed) return false;
    response.flushHeaders();
    swallowed = true;
    return true;
  };
  await waitFor(() => swallowed);
  await s.edit("a", 1).then(() => s.converged("a", 1));
  expect(await metric(bridge.url, "kubeloop_watch_faults_total", 'reason="stall"')).toBe(1);
});

test("watches that keep being closed back off, and exactly one is open afterwards", async () => {
  const { s, proxy, cutWatches } = await behindProxy();
  const attempts: number[] = [];
  proxy.intercept = ({ isWatch, response }) =>
    isWatch && attempts.length < 12 && attempts.push(Date.now()) && response.end();
  cutWatches();
  await waitFor(() => attempts.length === 12);
  expect(attempts[11]! - attempts[0]!).toBeGreaterThan(2000);
  await s.settled();
  expect(proxy.watches()).toHaveLength(1);
});

test("a 429 is reported as throttling and its delay is honoured; an event split mid-character is whole", async () => {
  const { s, proxy, bridge, cutWatches } = await behindProxy();
  const attempts: number[] = [];
  proxy.intercept = (exchange) => {
    if (!exchange.isWatch) return false;
    exchange.relay = (chunk) => chunk.forEach((byte) => exchange.response.write(Buffer.of(byte)));
    return attempts.push(Date.now()) === 1 && refuse(exchange, 429, { "retry-after": "1" });
  };
  cutWatches();
  await waitFor(() => attempts.length === 2);
  expect(attempts[1]! - attempts[0]!).toBeGreaterThanOrEqual(990);
  expect(await metric(bridge.url, "kubeloop_watch_faults_total", 'reason="throttled"')).toBe(1);

  const index = (await s.store()).index(s.watchId);
  const entry = (name: string) => waitFor(async () => (await index.read([s.key(name)]))[0]);
  const metadata = { annotations: { note: "größe 日本語 🙂" } };
  await s.create("split", {}, metadata);
  const split = await entry("split");
  for (const exchange of proxy.watches())
    exchange.relay = (chunk) => exchange.response.write(chunk);
  await s.create("whole", {}, metadata);
  expect(split.annotationsDigest).toBe((await entry("whole")).annotationsDigest);
});

test("a checkpoint from the future, as after an etcd restore, leads to a relist", async () => {
  const s = await stage(cluster, Thing);
  const first = await s.start(NO_ADMISSION);
  await s.create("a").then(() => s.converged("a", 0));
  await first.stop();
  const store = await s.store();
  await store.redis.hset(store.keys.watch("watch", s.watchId), "checkpoint", "999999999999");
  await s.edit("a", 1);
  const second = await s.start(NO_ADMISSION);
  await s.converged("a", 1);
  expect(await metric(second.url, "kubeloop_watch_relists_total")).toBe(1);
});

test("a CRD may arrive late, and the wait is visible", async () => {
  const Late = thingKind();
  const s = await stage(cluster, Late);
  await s.start(NO_ADMISSION, false);
  const index = (await s.store()).index(s.watchId);
  await waitFor(
    async () => (await index.status()).problem === `Waiting for the CRD things.${Late.group} (v1)`,
  );
  await cluster.apply([crdOf(Late)]);
  await waitFor(() => s.create("a"));
  await s.converged("a", 0);
  expect(await waitFor(async () => !(await index.status()).problem)).toBe(true);
});

test("a bridge that is cut off hands over, says why, and rejoins by itself", async () => {
  const s = await stage(cluster, Thing);
  await s.start(WORKER);
  const standby = await s.start(BRIDGE);
  const proxy = await forTest(apiProxy(cluster.address));
  const leader = await s.start({ ...BRIDGE, ...proxy.runtime });
  await waitFor(() => proxy.watches().length === 1);
  proxy.intercept = () => true;
  for (const exchange of proxy.watches()) exchange.relay = () => {};
  const readiness = async () => (await fetch(`${leader.url}/readyz`)).text();
  await waitFor(async () => (await readiness()).includes("The API server is unreachable"));
  await s.create("a").then(() => s.converged("a", 0));
  expect((await fetch(`${leader.url}/healthz`)).status).toBe(200);
  proxy.intercept = () => false;
  await standby.stop();
  await s.edit("a", 1).then(() => s.converged("a", 1));
  await waitFor(async () => (await readiness()) === "ok\n");
});

test("a holder whose lease was taken cannot commit", async () => {
  const index = (await (await stage(cluster, Thing)).store()).index("fenced");
  const request = { definition: "d", leaseMs: 60_000, force: false };
  const first = await index.acquire({ ...request, holder: "first" });
  await first!.commit(new Map(), "1");
  expect(await index.acquire({ ...request, holder: "second" })).toBeUndefined();
  expect((await index.acquire({ ...request, holder: "second", force: true }))?.checkpoint).toBe(
    "1",
  );
  await expect(first!.commit(new Map(), "2")).rejects.toThrow("no longer ours");
  expect(await index.status()).toMatchObject({ holder: "second", checkpoint: "1" });
  expect(
    (await index.acquire({ ...request, holder: "third", definition: "changed", force: true }))
      ?.checkpoint,
  ).toBeUndefined();
});

test("a change is not committed unless its job is in Redis", async () => {
  const s = await stage(cluster, Thing);
  const operator = await s.start(NO_ADMISSION);
  await s.settled();
  const store = await s.store();
  // BullMQ's id counter can no longer be incremented, so every add fails while commits still work.
  const counter = store.queues.queue("thing").toKey("id");
  await store.redis.set(counter, "not a number");
  await s.create("a");
  await waitFor(() => operator.logs.some((entry) => String(entry.msg).includes("not an integer")));
  expect(await store.index(s.watchId).read([s.key("a")])).toEqual([undefined]);
  await store.redis.del(counter);
  await s.converged("a", 0);
});

test("a change made while the bridge cannot reach Redis is not lost", async () => {
  const s = await stage(cluster, Thing);
  const url = new URL(s.redisUrl);
  const link = await forTest(tcpProxy(Number(url.port)));
  url.port = String(link.port);
  await s.start(WORKER);
  const proxy = await forTest(apiProxy(cluster.address));
  await s.start({ ...BRIDGE, ...proxy.runtime, redisUrl: url.href });
  const [watch] = await waitFor(() => proxy.watches().length > 0 && proxy.watches());
  let delivered = false;
  watch!.relay = (chunk) => (delivered = watch!.response.write(chunk));
  link.silence();
  await s.create("a");
  await waitFor(() => delivered || proxy.watches().length === 0);
  link.restore();
  await s.converged("a", 0);
  expect(s.runsOf("a")).toHaveLength(1);
});

test("POST /events needs the token, refuses bad input whole, and runs what it names", async () => {
  const s = await stage(cluster, Thing);
  const { url, runtime } = await s.start(NO_ADMISSION);
  await s.create("a").then(() => s.ran("a"));
  const post = async (body: unknown, token = runtime.token) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/events`, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return [response.status, await response.text()];
  };
  const good = { kind: "TH", ...s.ref("a") };
  expect(await post({ events: [good] }, "wrong")).toEqual([401, expect.stringContaining("Bearer")]);
  expect(await post("{")).toEqual([400, expect.stringContaining("not JSON")]);
  expect(await post({ events: [good, { kind: "Thing", name: "a" }] })).toEqual([
    400,
    expect.stringContaining("events[1]: Thing is namespaced"),
  ]);
  expect(await post({ events: [{ kind: "Pod", name: "a" }] })).toEqual([
    400,
    expect.stringContaining("These are reconciled: Thing"),
  ]);
  expect(await post({ events: [{ ...good, name: "../x" }] })).toEqual([
    400,
    expect.stringContaining("events[0].name"),
  ]);
  expect(await post({ events: [{ controller: "thing", key: "a" }] })).toEqual([
    400,
    expect.stringContaining("namespace/name"),
  ]);
  expect((await post({ events: Array(1001).fill(good) }))[0]).toBe(400);
  expect((await post(`${"[".repeat(200_000)}${"]".repeat(200_000)}`))[0]).toBe(400);
  await s.settled();
  expect(s.runsOf("a")).toHaveLength(1);
  expect(await post(`\uFEFF${JSON.stringify({ events: [good] })}\r\n`)).toEqual([
    202,
    '{"enqueued":1}',
  ]);
  await s.ran("a", 2);
  expect(s.runsOf("a")[1]?.cause).toBe("external");

  const closed = await s.start({ ...BRIDGE, token: undefined });
  expect(
    (
      await fetch(`${closed.url}/events`, {
        method: "POST",
        headers: { authorization: "Bearer undefined" },
      })
    ).status,
  ).toBe(401);
});
