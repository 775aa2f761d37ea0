import { randomBytes } from "node:crypto";
import { Redis } from "ioredis";
import { afterAll, inject, onTestFinished } from "vitest";
import { RunProcess } from "../../cli/child.ts";
import { findBinaries } from "../../cli/cluster/binaries.ts";
import { startValkey } from "../../cli/cluster/valkey.ts";
import { type OperatorOptions, TestCluster } from "../../cli/testing.ts";
import { clusterIdentity } from "../../kube/access.ts";
import { apiFor } from "../../cli/cluster/control-plane.ts";
import type { OperatorDefinition } from "../../operator/index.ts";
import { prefixFor } from "../../queue/keys.ts";
import { Store } from "../../queue/store.ts";

export { waitFor } from "../../cli/testing.ts";

/**
 * The cluster that all test files share, two at a time. It has no controller manager. A file that
 * restarts it, or registers a webhook on one of Kubernetes' own kinds, needs `startCluster` instead.
 */
export function sharedCluster() {
  const cluster = new TestCluster(inject("cluster"));
  afterAll(() => cluster.stop());
  return cluster;
}

export function unique(prefix: string) {
  return `${prefix}-${randomBytes(4).toString("hex")}`;
}

/** Runs an operator in this process until the test ends. */
export async function runOperator(
  cluster: TestCluster,
  definition: OperatorDefinition,
  options?: OperatorOptions,
) {
  const operator = await cluster.run(definition, options);
  onTestFinished(() => operator.stop());
  return operator;
}

/** Runs the built `kubeloop run` as a process until the test ends. */
export function spawnRun(options: ConstructorParameters<typeof RunProcess>[0]) {
  const child = new RunProcess({ ...options, stdio: "pipe" });
  let output = "";
  for (const stream of [child.process.stdout, child.process.stderr])
    stream?.on("data", (chunk) => (output += chunk));
  onTestFinished(() => child.stop(0));
  const ready = child.ready.catch((error) =>
    Promise.reject(new Error(`${error.message}\n${output}`)),
  );
  ready.catch(() => {});
  return Object.assign(child, { ready, output: () => output });
}

/** A Redis client until the test ends. */
export function redisClient(url: string) {
  const redis = new Redis(url).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

/** A Valkey of the test's own, for it to empty or stop. */
export async function ownValkey(cluster: TestCluster, config: string[] = []) {
  const valkey = await startValkey(
    (await findBinaries())["valkey-server"],
    cluster.address.dir,
    config,
  );
  onTestFinished(() => valkey.stop());
  return valkey;
}

/** An operator's own view of Redis. */
export async function storeOf(cluster: TestCluster, name: string, url = cluster.address.redisUrl) {
  const api = apiFor(cluster.address);
  const store = new Store(
    { url },
    prefixFor(name, await clusterIdentity(api).finally(() => api.close())),
  );
  onTestFinished(() => store.close());
  await store.ready(5000);
  return store;
}

/** Every key and value in Redis as one text, to search for what must not be there. */
export async function dumpRedis(url: string, pattern = "*") {
  const redis = redisClient(url);
  const readers: Record<string, (key: string) => Promise<unknown>> = {
    string: (key) => redis.get(key),
    hash: (key) => redis.hgetall(key),
    list: (key) => redis.lrange(key, 0, -1),
    set: (key) => redis.smembers(key),
    zset: (key) => redis.call("ZRANGE", key, 0, -1),
    stream: (key) => redis.xrange(key, "-", "+"),
  };
  const entries = (await redis.keys(pattern)).map(async (key) => [
    key,
    await readers[await redis.type(key)]?.(key),
  ]);
  return JSON.stringify(await Promise.all(entries));
}

/** Closes a proxy, or the like, when the test ends. */
export async function forTest<T extends { close(): unknown }>(opening: Promise<T>) {
  const opened = await opening;
  onTestFinished(() => void opened.close());
  return opened;
}

/** The sum of a metric's samples whose labels contain `labels`. */
export async function metric(url: string, name: string, labels = "") {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
  const samples = lines.filter(
    (line) => new RegExp(`^${name}[{ ]`).test(line) && line.includes(labels),
  );
  return samples.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}
