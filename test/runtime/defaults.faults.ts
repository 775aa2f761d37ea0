import { expect, test } from "vitest";
import { inParallel } from "../../bench/suite.ts";
import { allow, ConfigMap, requeueAfter, validate } from "../../operator/index.ts";
import { forTest, metric, sharedCluster, waitFor } from "../support/cluster.ts";
import { apiProxy } from "../support/proxies.ts";
import { NO_ADMISSION, stage, thingKind } from "../support/things.ts";

// The times here are promises about the default settings, so none is shortened.
const cluster = sharedCluster();
const Thing = thingKind();

test("a bridge that is cut off hands over within 20 s", async () => {
  const s = await stage(cluster, Thing);
  await s.start(NO_ADMISSION);
  const proxy = await forTest(apiProxy(cluster.address));
  await s.start({ functions: ["bridge"], ...proxy.runtime });
  proxy.intercept = () => true;
  for (const exchange of proxy.watches()) exchange.relay = () => {};
  const cutAt = Date.now();
  await s.create("a").then(() => s.ran("a"));
  expect(s.runs[0]!.at - cutAt).toBeLessThan(20_000);
});

test("a silent watch is replaced within 90 s, and the stall is counted", async () => {
  const s = await stage(cluster, Thing);
  const proxy = await forTest(apiProxy(cluster.address));
  const { url } = await s.start({ ...NO_ADMISSION, ...proxy.runtime });
  for (const { response } of proxy.watches())
    Object.assign(response, { write: () => true, end: () => response });
  const stalledAt = Date.now();
  await s.create("a");
  await waitFor(() => s.runs.length > 0, { timeoutMs: 120_000 });
  expect(s.runs[0]!.at - stalledAt).toBeLessThan(90_000);
  expect(await metric(url, "kubeloop_watch_faults_total", "stall")).toBe(1);
}, 180_000);

test("with watch events held back, a run that follows at once still sees the last one's child", async () => {
  const proxy = await forTest(apiProxy(cluster.address));
  const found: [boolean, number | undefined][] = [];
  const s = await stage(cluster, Thing, {
    rbac: [allow(ConfigMap, ["list", "create"])],
    async reconcile({ metadata: { namespace }, status }, ctx) {
      for (const exchange of proxy.watches()) exchange.relay = () => {};
      const exists = (await ctx.client.list(ConfigMap, { namespace })).length > 0;
      found.push([exists, status?.n]);
      if (exists) return;
      await ctx.client.create(ConfigMap, { metadata: { namespace, generateName: "child-" } });
      await ctx.status({ n: 1 });
      return requeueAfter(0);
    },
  });
  await s.start({ functions: ["bridge"], ...proxy.runtime });
  await Promise.all([s.start({ functions: ["worker"] }), s.start({ functions: ["worker"] })]);
  await s.create("a");
  await waitFor(() => found.length === 2);
  expect(found).toEqual([
    [false, undefined],
    [true, 1],
  ]);
});

test("a write that is stored 3 s after admission converges", async () => {
  const slow = validate(Thing, () => new Promise<void>((resolve) => setTimeout(resolve, 3000)));
  const s = await stage(cluster, Thing, {}, { webhooks: [slow] });
  await s.start();
  await s.create("a");
  expect(await s.converged("a", 0)).toBe(true);
});

test("in a resync of 5,000 objects at 10 a second, an edit to the last starts within 2 s", async () => {
  const s = await stage(cluster, Thing, { reconcile: () => undefined });
  await s.start(NO_ADMISSION);
  await inParallel(1000, 6000, 16, (index) => s.create(`t${index}`));
  await s.settled();
  const { queues } = await s.store();
  await queues.setLimits("thing", { rate: { max: 10, perMs: 1000 } });
  s.runs.length = 0;
  await queues.resync("thing");
  await waitFor(async () => (await queues.counts("thing")).waiting > 4500);
  await s.edit("t5999", 1);
  const editedAt = Date.now();
  await s.ran("t5999");
  expect(s.runsOf("t5999")[0]!.at - editedAt).toBeLessThan(2000);
  await queues.setLimits("thing", {});
  await waitFor(
    () => s.runs.length >= 5000 && new Set(s.runs.map(({ name }) => name)).size >= 5000,
    { timeoutMs: 120_000 },
  );
}, 300_000);
