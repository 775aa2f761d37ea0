import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findBinaries } from "../../cli/cluster/binaries.ts";
import { Daemon, freePort } from "../../cli/cluster/daemon.ts";
import { issueInto } from "../../cli/cluster/install.ts";
import { defineKeyedController } from "../../operator/index.ts";
import { PREFIXES_KEY } from "../../queue/keys.ts";
import { kubeloop } from "../support/cli.ts";
import {
  forTest,
  metric,
  ownValkey,
  redisClient,
  sharedCluster,
  unique,
  waitFor,
} from "../support/cluster.ts";
import { tcpProxy } from "../support/proxies.ts";
import { BRISK, latch, NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const Thing = thingKind();
const RUNTIME = { ...NO_ADMISSION, ...BRISK };

async function replicaOf(primary: Awaited<ReturnType<typeof ownValkey>>, port = primary.port) {
  await redisClient(primary.url).config("SET", "repl-diskless-sync-delay", "0");
  const replica = await ownValkey(cluster, [
    `replicaof 127.0.0.1 ${port}`,
    `masterauth ${primary.password}`,
    `requirepass ${primary.password}`,
  ]);
  const redis = redisClient(primary.url.replace(/\d+$/, String(replica.port)));
  await waitFor(async () => (await redis.info("replication")).includes("master_link_status:up"));
  return { ...replica, redis };
}

test("emptied, restarted or full, Redis is rebuilt with no restart, and health shows the fault meanwhile", async () => {
  const valkey = await ownValkey(cluster);
  const redis = redisClient(valkey.url);
  let fixed = 0;
  const keyed = defineKeyedController({
    name: "keyed",
    keys: ["only"],
    reconcile: () => {
      fixed++;
    },
  });
  const s = await stage(cluster, Thing, { concurrency: 3 }, { controllers: [keyed] });
  const { url } = await s.start({ ...RUNTIME, redisUrl: valkey.url });
  const health = async (path: string) => (await fetch(`${url}/${path}`)).status;
  for (const name of ["idle", "a"]) await s.create(name).then(() => s.converged(name, 0));
  await waitFor(() => fixed > 0);

  const before = fixed;
  await redis.flushall();
  await Promise.all([s.ran("idle", 2), waitFor(() => fixed > before)]);
  const { queues } = await s.store();
  await waitFor(async () => (await queues.queue("thing").getGlobalConcurrency()) === 3);

  await valkey.stop();
  await waitFor(async () => (await health("readyz")) === 503);
  expect(await health("healthz")).toBe(200);
  await s.edit("a", 1);
  await valkey.start();
  await s.converged("a", 1);
  await waitFor(async () => (await health("readyz")) === 200);

  await waitFor(async () => (await redis.scard(PREFIXES_KEY)) > 0);
  await redis.config("SET", "maxmemory", "1");
  await s.edit("a", 2);
  await waitFor(async () => (await (await fetch(`${url}/readyz`)).text()).includes("is full"));
  const cli = (...args: string[]) => kubeloop([...args, "--redis-url", valkey.url]);
  expect(await cli("status")).toMatchObject({
    stderr: "",
    stdout: expect.stringMatching(/^Redis is full/),
  });
  expect((await cli("why", `thing/${s.key("a")}`)).stdout).toContain("Redis is full");
  expect(await metric(url, "kubeloop_redis_up")).toBe(0);
  await redis.config("SET", "maxmemory", "0");
  await s.converged("a", 2);
  await waitFor(async () => (await metric(url, "kubeloop_workers")) === 1);
  await waitFor(async () => (await metric(url, "kubeloop_watch_held")) === 1);

  await redis.config("SET", "maxmemory-policy", "allkeys-lru");
  await waitFor(async () => (await (await fetch(`${url}/readyz`)).text()).includes("evicts keys"));
});

test("after a failover to a replica that lags, every object is reconciled again", async () => {
  const primary = await ownValkey(cluster);
  const [replication, endpoint] = [
    await forTest(tcpProxy(primary.port)),
    await forTest(tcpProxy(primary.port)),
  ];
  const replica = await replicaOf(primary, replication.port);
  const s = await stage(cluster, Thing);
  await s.start({ ...RUNTIME, redisUrl: primary.url.replace(/\d+$/, String(endpoint.port)) });
  await s.create("idle");
  await s.settled();
  await (await s.store()).redis.wait(1, 4000);
  replication.silence();
  await s.create("a").then(() => s.converged("a", 0));
  await primary.stop();
  await s.edit("a", 1);
  await replica.redis.replicaof("NO", "ONE");
  endpoint.restore(replica.port);
  await Promise.all([s.converged("a", 1), s.ran("idle", 2)]);
  expect(s.runsOf("idle").at(-1)?.cause).toBe("resync");
});

test.each(["emptied", "silent"])(
  "a run's writes are refused once Redis is %s, and the key runs again",
  async (fault) => {
    const valkey = await ownValkey(cluster);
    const link = await forTest(tcpProxy(valkey.port));
    const refused = latch();
    let refusal: Error | undefined;
    const s = await stage(cluster, Thing, {
      async reconcile(_thing, ctx) {
        if (s.runsOf("a").length > 1) return ctx.status({ n: 0 });
        await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
        await ctx.status({ note: "from a run with no lock" }).catch((error) => (refusal = error));
        refused.open();
      },
    });
    await s.start({ ...RUNTIME, redisUrl: valkey.url.replace(/\d+$/, String(link.port)) });
    await s.create("a").then(() => s.ran("a"));
    if (fault === "silent") link.silence();
    else await redisClient(valkey.url).flushall();
    await refused.opened;
    expect(refusal?.name).toBe("LockLostError");
    link.restore();
    await s.converged("a", 0);
    expect((await s.get("a"))?.status?.note).toBeUndefined();
  },
);

test("a write asks Redis for its lock, without waiting for the next renewal", async () => {
  const valkey = await ownValkey(cluster);
  const flushed = latch();
  let outcome: string | undefined;
  const s = await stage(cluster, Thing, {
    async reconcile(_thing, ctx) {
      if (s.runsOf("a").length > 1) return;
      await flushed.opened;
      outcome = await ctx.status({ n: 1 }).then(
        () => "written",
        (error) => error.message,
      );
    },
  });
  await s.start({ ...NO_ADMISSION, redisUrl: valkey.url, lockDuration: "10m" });
  await s.create("a").then(() => s.ran("a"));
  await redisClient(valkey.url).flushall();
  await waitFor(() => Date.now() > s.runsOf("a")[0]!.at + 150);
  flushed.open();
  expect(await waitFor(() => outcome)).toBe("Redis no longer has this run's lock");
});

test("Redis over TLS with a password works", async () => {
  const dir = join(cluster.address.dir, unique("redis-tls"));
  const redisCa = await issueInto(dir);
  const port = await freePort();
  const valkey = await ownValkey(cluster, [
    `tls-port ${port}`,
    `tls-cert-file ${dir}/tls.crt`,
    `tls-key-file ${dir}/tls.key`,
    "tls-auth-clients no",
  ]);
  const s = await stage(cluster, Thing);
  const redisUrl = `rediss://:${valkey.password}@127.0.0.1:${port}`;
  await expect(s.start({ ...RUNTIME, redisUrl })).rejects.toThrow("KUBELOOP_REDIS_CA");
  await s.start({ ...RUNTIME, redisCa, redisUrl });
  await s.create("a");
  expect(await s.converged("a", 0)).toBe(true);
});

test("behind Sentinel, work carries on when the primary dies", async () => {
  const primary = await ownValkey(cluster);
  await replicaOf(primary);
  const port = await freePort();
  const config = join(cluster.address.dir, `sentinel-${port}.conf`);
  const monitor = [
    `monitor main 127.0.0.1 ${primary.port} 1`,
    `auth-pass main ${primary.password}`,
    "down-after-milliseconds main 1500",
    "failover-timeout main 3000",
  ];
  await writeFile(
    config,
    [
      "bind 127.0.0.1",
      `port ${port}`,
      `requirepass ${primary.password}`,
      ...monitor.map((line) => `sentinel ${line}`),
    ].join("\n"),
  );
  const sentinel = new Daemon(
    (await findBinaries())["valkey-server"],
    [config, "--sentinel"],
    `${config}.log`,
  );
  const ask = redisClient(`redis://:${primary.password}@127.0.0.1:${port}`);
  await forTest(
    sentinel
      .start(async () =>
        JSON.stringify(await ask.call("SENTINEL", "REPLICAS", "main")).includes('"ok"'),
      )
      .then(() => ({ close: () => sentinel.stop() })),
  );

  const s = await stage(cluster, Thing);
  await expect(
    s.start({ ...RUNTIME, redisUrl: `redis://:${primary.password}@127.0.0.1:${port}` }),
  ).rejects.toThrow("is a Sentinel");
  await s.start({
    ...RUNTIME,
    redisUrl: `redis+sentinel://:${primary.password}@127.0.0.1:${port}/main`,
  });
  await s.create("a").then(() => s.converged("a", 0));
  await primary.stop();
  await s.edit("a", 1);
  expect(await s.converged("a", 1)).toBe(true);
});

test.each([
  ["maxmemory-policy allkeys-lru", "Set maxmemory-policy to noeviction"],
  ["cluster-enabled yes", "is in cluster mode"],
])("a Redis with %s is refused at start", async (line, message) => {
  const valkey = await ownValkey(cluster, [
    line,
    `cluster-port ${await freePort()}`,
    `cluster-config-file ${unique("nodes")}.conf`,
  ]);
  const s = await stage(cluster, Thing);
  await expect(s.start({ ...RUNTIME, redisUrl: valkey.url })).rejects.toThrow(message);
});

test("a replica is refused at start", async () => {
  const replica = await ownValkey(cluster, [
    `replicaof 127.0.0.1 ${(await ownValkey(cluster)).port}`,
  ]);
  const s = await stage(cluster, Thing);
  await expect(s.start({ ...RUNTIME, redisUrl: replica.url })).rejects.toThrow("is a replica");
});
