import { expect, test } from "vitest";
import * as z from "zod";
import {
  ApiError,
  allow,
  anyChange,
  ConfigMap,
  Event,
  type ObjectContext,
  RetryError,
  requeueAfter,
  TerminalError,
} from "../../operator/index.ts";
import { sharedCluster, waitFor } from "../support/cluster.ts";
import { BRISK, latch, NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const Thing = thingKind();

async function historyOf(s: Awaited<ReturnType<typeof stage>>, name: string) {
  const store = await s.store();
  return () => store.history.runs("thing", s.key(name));
}

test("100 edits during a run collapse into one more run, which sees the last", async () => {
  const held = latch();
  const s = await stage(cluster, Thing, {
    reconcile: async () => held.opened.then(() => requeueAfter("1h")),
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  await s.ran("a");
  let last;
  for (let n = 1; n <= 100; n++) last = await s.edit("a", n);
  const index = (await s.store()).index(s.watchId);
  await waitFor(
    async () =>
      (await index.read([s.key("a")]))[0]?.resourceVersion === last!.metadata.resourceVersion,
  );
  expect(s.runsOf("a")).toHaveLength(1);
  held.open();
  await s.ran("a", 2);
  await s.settled();
  expect(s.runsOf("a").map(({ n }) => n)).toEqual([0, 100]);
});

test.each([
  ["a requeue of an hour", () => requeueAfter("1h")],
  ["a backoff of an hour", () => Promise.reject(new Error("down"))],
  ["a terminal error", () => Promise.reject(new TerminalError("hopeless"))],
  ["a finished run", () => undefined],
])("an edit does not wait behind %s, and nothing else runs", async (_name, reconcile) => {
  const s = await stage(cluster, Thing, { reconcile, backoff: { base: "1h", max: "1h" } });
  await s.start(NO_ADMISSION);
  await s.create("a");
  await s.ran("a");
  await s.settled();
  await s.edit("a", 1);
  await s.ran("a", 2);
  await s.settled();
  expect(s.runsOf("a").map(({ n }) => n)).toEqual([0, 1]);
});

test("a loop of the shortest requeues never dies", async () => {
  const s = await stage(cluster, Thing, { reconcile: () => requeueAfter(0) });
  await s.start(NO_ADMISSION);
  const names = ["a", "b", "c", "d", "e", "f", "g", "h"];
  for (const name of names) await s.create(name);
  await Promise.all(names.map((name) => s.ran(name, 40)));
  expect(
    new Set(
      s
        .runsOf("a")
        .slice(1)
        .map(({ cause }) => cause),
    ),
  ).toEqual(new Set(["timer"]));
});

test("backoff doubles, and a success resets it and leaves no timer", async () => {
  let failing = true;
  const s = await stage(cluster, Thing, {
    backoff: { base: 50 },
    reconcile: () => (failing ? Promise.reject(new Error("down")) : undefined),
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  const history = await historyOf(s, "a");
  await waitFor(async () => (await history()).length >= 4);
  failing = false;
  await s.edit("a", 1);
  await waitFor(async () => (await history())[0]?.outcome === "ok");
  const runs = (await history()).reverse();
  for (const [index, run] of runs.slice(0, 4).entries()) {
    expect(run).toMatchObject({ failures: index + 1, error: "down" });
    const delay = run.nextAt! - run.startedAt - run.durationMs;
    expect(delay).toBeGreaterThanOrEqual(40 * 2 ** index);
    expect(delay).toBeLessThanOrEqual(50 * 2 ** index);
  }
  expect(runs.at(-1)).toMatchObject({ failures: 0, nextAt: undefined });
  await s.settled();
  const store = await s.store();
  expect((await store.queues.counts("thing")).delayed).toBe(0);
  expect(await store.queues.queue("thing").getFailedCount()).toBeGreaterThanOrEqual(4);
});

test.each([
  ["RetryError", new RetryError("later", { after: "60s" })],
  ["Retry-After", new ApiError("throttled", 429, "", 60_000)],
])("the delay of a %s is honoured", async (_name, error) => {
  const s = await stage(cluster, Thing, { reconcile: () => Promise.reject(error) });
  await s.start(NO_ADMISSION);
  await s.create("a");
  const history = await historyOf(s, "a");
  const run = await waitFor(async () => (await history())[0]);
  expect(run.nextAt! - run.startedAt - run.durationMs).toBe(60_000);
  await s.settled();
  expect(s.runsOf("a")).toHaveLength(1);
});

test("timers, failure counts and state survive a restart, and nothing else runs again", async () => {
  const seen: (number | undefined)[] = [];
  const s = await stage(cluster, Thing, {
    state: z.number(),
    async reconcile(thing, ctx) {
      if (thing.metadata.name === "idle") return;
      const count = await ctx.state.get();
      seen.push(count);
      await ctx.state.set((count ?? 0) + 1);
      await ctx.status({ note: `written at ${Date.now()}` });
      throw new RetryError("again", { after: count ? "1h" : "2s" });
    },
  });
  const first = await s.start(NO_ADMISSION);
  await s.create("idle");
  await s.create("a");
  const history = await historyOf(s, "a");
  await waitFor(async () => (await history()).length > 0);
  await first.stop();
  await s.start(NO_ADMISSION);
  await waitFor(async () => (await history()).length === 2);
  await s.settled();
  const [second, earlier] = await history();
  expect(second).toMatchObject({ cause: "timer", failures: 2 });
  expect(second!.startedAt).toBeGreaterThanOrEqual(earlier!.nextAt!);
  expect(seen).toEqual([undefined, 1]);
  expect(s.runsOf("idle")).toHaveLength(1);
});

test("an edit overtakes a rate-limited resync, and the resync still ends", async () => {
  const s = await stage(cluster, Thing, { reconcile: () => undefined });
  await s.start(NO_ADMISSION);
  const names = Array.from({ length: 100 }, (_, index) => `t${String(index).padStart(3, "0")}`);
  await Promise.all(names.map((name) => s.create(name)));
  await s.settled();
  const { queues } = await s.store();
  await queues.setLimits("thing", { rate: { max: 10, perMs: 1000 } });
  s.runs.length = 0;
  await queues.resync("thing");
  await waitFor(() => s.runs.length > 0);
  await s.edit("t099", 1);
  await s.ran("t099");
  expect(s.runs.findIndex(({ name }) => name === "t099")).toBeLessThan(50);
  await queues.setLimits("thing", {});
  await Promise.all(names.map((name) => s.ran(name)));
});

test("past its timeout a run's signal fires, and its writes and state are refused", async () => {
  const refusals: string[] = [];
  const s = await stage(cluster, Thing, {
    timeout: 1000,
    backoff: { base: "1h", max: "1h" },
    state: z.string(),
    rbac: [allow(ConfigMap, ["create"])],
    async reconcile(thing, ctx) {
      await new Promise((resolve) => ctx.signal.addEventListener("abort", resolve));
      const { name, namespace } = thing.metadata;
      for (const write of [
        () => ctx.status({ n: 1 }),
        () => ctx.client.create(ConfigMap, { metadata: { name, namespace } }),
        () => ctx.state.set("late"),
      ]) {
        await write().catch((error) => refusals.push(error.message));
      }
    },
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  const history = await historyOf(s, "a");
  expect(await waitFor(async () => (await history())[0])).toMatchObject({
    outcome: "error",
    error: "The run passed its timeout of 1000 ms",
  });
  expect(refusals).toEqual(Array(3).fill("The run passed its timeout of 1000 ms"));
  expect((await s.get("a"))?.status).toBeUndefined();
  expect(await cluster.client.get(ConfigMap, s.ref("a"))).toBeUndefined();
});

test("a run that outlasts the lock's duration keeps its key, and one that hangs for good loses it", async () => {
  const s = await stage(cluster, Thing, {
    timeout: "4s",
    reconcile: () => (s.runsOf("a").length === 1 ? new Promise(() => {}) : undefined),
  });
  await s.start({ ...NO_ADMISSION, ...BRISK });
  await s.create("a");
  await s.ran("a");
  await s.edit("a", 1);
  await s.ran("a", 2);
  const [first, second] = s.runsOf("a");
  expect(second!.at - first!.at).toBeGreaterThan(4000);
});

test("concurrency and ctx.throttle hold across workers", async () => {
  let [active, most] = [0, 0];
  const turns: number[] = [];
  const s = await stage(cluster, Thing, {
    concurrency: 2,
    async reconcile(_thing, ctx) {
      most = Math.max(most, ++active);
      await ctx.throttle({ name: "cloud", perSecond: 10, burst: 2 });
      turns.push(Date.now());
      active--;
    },
  });
  await s.start(NO_ADMISSION);
  await s.start({ functions: ["worker"] });
  const startedAt = Date.now();
  await Promise.all(Array.from({ length: 12 }, (_, index) => s.create(`t${index}`)));
  await waitFor(() => turns.length >= 12);
  expect(most).toBeLessThanOrEqual(2);
  expect(turns[11]! - startedAt).toBeGreaterThanOrEqual(990);
});

test("a run on another worker sees the last run's writes", async () => {
  const counts: number[] = [];
  const s = await stage(cluster, Thing, {
    async reconcile(thing, ctx) {
      const count = thing.status?.n ?? 0;
      counts.push(count);
      await ctx.status({ n: count + 1 });
      return count < 14 ? requeueAfter(0) : undefined;
    },
  });
  await s.start(NO_ADMISSION);
  await s.start({ functions: ["worker"] });
  await s.create("a");
  await s.converged("a", 15);
  expect(counts).toEqual([...Array(15).keys()]);
});

test("a resync runs periodically", async () => {
  const s = await stage(cluster, Thing, { resyncEvery: "1s" });
  await s.start({ ...NO_ADMISSION, ...BRISK });
  await s.create("a");
  await s.ran("a", 3);
  expect(s.runsOf("a").at(-1)?.cause).toBe("resync");
});

test("a time in the status makes no loop by default, and a visible warning where status wakes the key", async () => {
  const reconcile = (_thing: unknown, ctx: ObjectContext<any>) =>
    ctx.status({ note: String(performance.now()) });
  const calm = await stage(cluster, Thing, { reconcile });
  await calm.start(NO_ADMISSION);
  await calm.create("a");
  await waitFor(async () => (await calm.get("a"))?.status);
  await calm.settled();
  expect(calm.runsOf("a")).toHaveLength(1);

  const hot = await stage(cluster, Thing, { reconcile, filter: { when: anyChange } });
  const { logs } = await hot.start(NO_ADMISSION);
  await hot.create("a");
  const event = await waitFor(
    async () => (await cluster.client.list(Event, { namespace: hot.namespace }))[0],
  );
  expect(event).toMatchObject({ type: "Warning", reason: "ReconcileLoop" });
  expect(logs.filter(({ msg }) => String(msg).includes("wakes the next"))).toMatchObject([
    { key: hot.key("a") },
  ]);
});

test("after its attempts a key waits for a change, and then gets as many again", async () => {
  const s = await stage(cluster, Thing, {
    backoff: { attempts: 3 },
    reconcile: () => Promise.reject(new Error("down")),
  });
  await s.start(NO_ADMISSION);
  const history = await historyOf(s, "a");
  const outcomes = async () => (await history()).map(({ outcome }) => outcome).reverse();
  await s.create("a");
  await waitFor(async () => (await outcomes()).length >= 3);
  await s.settled();
  expect(await outcomes()).toEqual(["error", "error", "terminal"]);
  await s.edit("a", 1);
  await waitFor(async () => (await outcomes()).length >= 6);
  expect((await outcomes()).slice(3)).toEqual(["error", "error", "terminal"]);
});
