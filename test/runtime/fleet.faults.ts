import { expect, test } from "vitest";
import { inParallel } from "../../bench/suite.ts";
import { freePort } from "../../cli/cluster/daemon.ts";
import { registerWebhooks } from "../../cli/cluster/install.ts";
import { missedCleanups, overlaps } from "../soak/checker.ts";
import { seeded } from "../soak/random.ts";
import { forTest, sharedCluster, storeOf, waitFor } from "../support/cluster.ts";
import { fleet } from "../support/fleet.ts";
import { tcpProxy } from "../support/proxies.ts";

// Processes of their own, with the default settings.
const cluster = sharedCluster();

test("a killed worker's keys run again within 15 s, and a standby bridge takes over within 5 s", async () => {
  const { name, watchId, start, put, journal } = await fleet(cluster);
  await start("bridge").ready;
  const doomed = start("bridge,worker");
  await doomed.ready;
  await put("a", 1, 60_000);
  await waitFor(() => journal().length > 0);
  await start("worker").ready;
  const index = (await storeOf(cluster, name)).index(watchId);
  const { holder } = await index.status();

  const killedAt = Date.now();
  doomed.process.kill("SIGKILL");
  await waitFor(async () => ![holder, undefined].includes((await index.status()).holder));
  expect(Date.now() - killedAt).toBeLessThan(5000);
  const again = await waitFor(() => journal()[1]);
  expect(again.at - killedAt).toBeLessThan(15_000);
});

test("with 2,000 objects of 200 ms, each added worker runs as many at once as the first, and no key twice", async () => {
  const { name, start, put, items, journal } = await fleet(cluster);
  await start("bridge").ready;
  const { queues } = await storeOf(cluster, name);
  await inParallel(0, 2000, 16, (index) => put(`item-${index}`, 1, 200));
  let workers = 0;
  for (const wanted of [1, 2, 4]) {
    await queues.setPaused("item", true);
    const before = journal().length;
    for (; workers < wanted; workers++) await start("worker").ready;
    await queues.resync("item");
    await queues.setPaused("item", false);
    await waitFor(
      async () => Object.values(await queues.backlog(["item"])).every((count) => count === 0),
      { timeoutMs: 180_000 },
    );
    const lines = journal().slice(before);
    let [open, peak] = [0, 0];
    for (const { event } of lines)
      peak = Math.max(peak, (open += Number(event === "start") - Number(event === "end")));
    expect(new Set(lines.map((line) => line.name)).size).toBe(2000);
    expect(new Set(lines.map(({ pid }) => pid)).size).toBe(wanted);
    expect(peak).toBeGreaterThan(32 * (wanted - 1));
    expect(peak).toBeLessThanOrEqual(32 * wanted);
  }
  expect((await items()).filter(({ status }) => status?.n !== 1)).toEqual([]);
  expect(overlaps(journal(), [])).toEqual([]);
}, 600_000);

test("a rolling upgrade of every function under load loses nothing, and the new build reaches every object", async () => {
  const { operator, ca, start, put, remove, items, journal, unregisterWebhooks } =
    await fleet(cluster);
  const ports = { "operator.ts": await freePort(), "next-build.ts": await freePort() };
  const service = await forTest(tcpProxy(...Object.values(ports)));
  await registerWebhooks(cluster.client, operator, {
    url: `https://127.0.0.1:${service.port}`,
    ca,
  });
  const launch = (role: string, file: keyof typeof ports) =>
    start(role, { file, runtime: { admissionPort: ports[file], shutdownGrace: "20s" } });
  const roles = ["worker", "admission", "bridge", "worker"];
  const old = roles.map((role) => launch(role, "operator.ts"));
  await Promise.all(old.map(({ ready }) => ready));
  await inParallel(0, 50, 8, (index) => put(`untouched-${index}`, 1));
  await waitFor(async () => (await items()).every(({ status }) => status?.release === "one"));

  const random = seeded("upgrade");
  let loading = true;
  const load = (async () => {
    for (let n = 0; loading; n++) {
      const item = `item-${random.below(40)}`;
      await (random.below(8) === 0 ? remove(item) : put(item, n, random.below(300)));
    }
  })();
  for (const [slot, role] of roles.entries()) {
    const next = launch(role, "next-build.ts");
    await next.ready;
    if (role === "worker")
      await waitFor(() => journal().some(({ pid }) => pid === next.process.pid));
    old[slot]!.process.kill("SIGTERM");
    expect(await old[slot]!.exited).toBe(0);
  }
  loading = false;
  await load;

  const live = await waitFor(async () => {
    const all = await items();
    const done = all.every(
      ({ metadata, spec, status }) =>
        !metadata.deletionTimestamp && status?.n === spec.n && status.release === "next",
    );
    return done && all;
  });
  await unregisterWebhooks();
  expect(live.length).toBeGreaterThan(50);
  expect(overlaps(journal(), [])).toEqual([]);
  expect(missedCleanups(journal(), new Set(live.map(({ metadata }) => metadata.uid)))).toEqual([]);
}, 300_000);
