import { ConfigMap } from "kubeloop";
import { startCluster, waitFor } from "kubeloop/testing";
import { afterAll, expect, test } from "vitest";
import operator, { Greeting } from "./operator.ts";

// A real API server and Valkey, on loopback.
const cluster = await startCluster();
afterAll(() => cluster.stop());

test("a Greeting gets its ConfigMap and its status", { timeout: 60_000 }, async () => {
  await cluster.run(operator);
  const ref = { namespace: await cluster.namespace(), name: "first" };
  await cluster.client.create(Greeting, { metadata: ref, spec: { name: "world" } });

  const status = await waitFor(async () => (await cluster.client.get(Greeting, ref))?.status);
  expect(status.message).toBe("Hello, world!");
  expect((await cluster.client.get(ConfigMap, ref))?.data).toEqual({ message: "Hello, world!" });
});
