import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { inParallel } from "../../bench/suite.ts";
import { startCluster } from "../../cli/testing.ts";
import { writeKubeconfig } from "../../cli/cluster/control-plane.ts";
import idle, { Item } from "../fixtures/idle.ts";
import { forTest, metric, spawnRun, storeOf, waitFor } from "../support/cluster.ts";
import { tcpProxy } from "../support/proxies.ts";

test("after 50,000 names and 500 cut connections, heap, sockets and Redis keys are back near their baseline", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { runtime } = await cluster.install(idle);
  const link = await forTest(tcpProxy(Number(new URL(cluster.address.server).port)));
  await writeKubeconfig(
    String(runtime.kubeconfig),
    { ...cluster.address, server: `https://127.0.0.1:${link.port}` },
    { link: cluster.address.token },
  );
  const child = spawnRun({
    file: "test/fixtures/idle.ts",
    settings: { ...runtime, context: "link", functions: "bridge,worker", logLevel: "silent" },
    env: {
      NODE_OPTIONS: `--expose-gc --import=${new URL("../soak/collect-garbage.mjs", import.meta.url).href}`,
    },
  });
  const url = await child.ready;
  const store = await storeOf(cluster, "idle");
  const footprint = async () => {
    child.process.kill("SIGUSR2");
    const [{ heapBytes }] = await once(child.process, "message");
    const failedJobs = await store.queues.queue("item").getFailedCount();
    return {
      heapMiB: heapBytes / 2 ** 20,
      sockets: await metric(url, "nodejs_active_resources", "TCPSocketWrap"),
      keys: (await store.redis.dbsize()) - failedJobs,
    };
  };
  const baseline = await footprint();

  await inParallel(0, 50_000, 32, async (index) => {
    const metadata = { namespace: "default", name: `item-${index}` };
    await cluster.client.create(Item, { metadata, spec: { n: index } });
    await cluster.client.delete(Item, metadata);
    if (index % 100 === 0) link.cut();
  });
  await cluster.client.create(Item, {
    metadata: { namespace: "default", name: "last" },
    spec: { n: 0 },
  });
  await waitFor(
    async () => (await store.history.runs("item", "default/last"))[0]?.outcome === "ok",
    { timeoutMs: 300_000 },
  );
  await waitFor(
    async () => {
      expect(await store.queues.counts("item")).toMatchObject({
        waiting: 0,
        running: 0,
        delayed: 0,
      });
      const { heapMiB, sockets, keys } = await footprint();
      expect(sockets).toBeLessThanOrEqual(baseline.sockets + 4);
      expect(keys).toBeLessThanOrEqual(baseline.keys + 15);
      expect(heapMiB).toBeLessThan(baseline.heapMiB + 15);
      return true;
    },
    { timeoutMs: 300_000 },
  );
  expect(await store.index("item/items.idle.test").status()).toMatchObject({ objects: 1 });
}, 1_800_000);
