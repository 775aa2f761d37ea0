import { createInterface } from "node:readline";
import * as z from "zod";
import { RunProcess } from "../cli/child.ts";
import { startCluster, type TestCluster, waitFor } from "../cli/testing.ts";
import definition from "../controllers/vpc-resources/index.ts";
import { NODES } from "../controllers/vpc-resources/names.ts";
import { mapConcurrently, parseJson } from "../operator/index.ts";
import { AWS_ENV, type Ec2Double, startEc2 } from "../test/vpc-resources/ec2.ts";
import { actionsOf } from "../test/vpc-resources/fixtures.ts";
import { type Row, ratio } from "./report.ts";
import { type Bench, interleave, type Suite, storeOf } from "./suite.ts";

const PATIENCE = { timeoutMs: 300_000 };
/** An m5.large holds nine addresses, so eight pods leave the warm target of one intact. */
const PODS = 8;

const nodeRun = z.object({ controller: z.literal(NODES), key: z.string(), outcome: z.string() });

interface Rig {
  kube: ReturnType<typeof actionsOf>;
  ec2: Ec2Double;
  rounds: number;
  /** When each node last ended a run with nothing left to wait for. */
  settled: Map<string, number>;
}

async function addresses({ kube, ec2, rounds, settled }: Rig): Promise<Row> {
  await kube.configure({ "warm-ip-target": "1", "minimum-ip-target": "9" });
  const serve = async (pod: string, node: string): Promise<number> => {
    const startedAt = performance.now();
    await kube.runPod(pod, node);
    await waitFor(() => kube.annotationOf(pod), PATIENCE);
    return performance.now() - startedAt;
  };
  const samples = { "warm pool": [] as number[], "new node": [] as number[] };
  let calls = 0;
  for (let round = 0; round < rounds; round++) {
    const { id } = ec2.launch();
    await kube.join(id, id);
    samples["new node"].push(await serve(`${id}-0`, id));
    await waitFor(() => settled.has(id), PATIENCE);
    const before = ec2.calls.length;
    for (let n = 1; n < PODS; n++) samples["warm pool"].push(await serve(`${id}-${n}`, id));
    calls += ec2.calls.length - before;
    for (let n = 0; n < PODS; n++) await kube.deletePod(`${id}-${n}`);
    await kube.leave(id);
  }
  const checks = [
    ratio(samples, "warm pool", "new node"),
    { label: "EC2 calls for pods on a warm pool", value: calls, atMost: 0 },
  ];
  return { name: "VPC resources, pod created to address seen", unit: "ms", samples, checks };
}

/**
 * Fills a cluster with managed nodes, and returns a timed re-evaluation of them. Each gets a whole
 * run, but the new target resizes no pool, so EC2 does not set the pace.
 */
async function reevaluation(
  { kube, ec2, settled }: Rig,
  size: number,
): Promise<() => Promise<number>> {
  await kube.configure();
  const subnet = ec2.subnet(size * 4);
  const nodes = Array.from({ length: size }, () => ec2.launch({ subnet }).id);
  const allSettled = (): Promise<unknown> =>
    waitFor(() => nodes.every((node) => settled.has(node)), PATIENCE);
  await mapConcurrently(nodes, (id) => kube.join(id, id));
  await allSettled();
  let flips = 0;
  return async () => {
    settled.clear();
    const startedAt = performance.now();
    await kube.configure({ "warm-ip-target": "3", "minimum-ip-target": String(flips++ % 2) });
    await allSettled();
    return Math.max(...settled.values()) - startedAt;
  };
}

async function rigOn(cluster: TestCluster, bench: Bench): Promise<Rig> {
  const ec2 = await startEc2();
  bench.defer(() => ec2.close());
  const { name } = definition;
  const { runtime } = await cluster.install(definition);
  const own = { ...ec2.settings, callsPerSecond: "100000" };
  const child = new RunProcess({
    settings: { ...runtime, name, controllers: name, functions: "bridge,worker", logRuns: true },
    set: Object.fromEntries(Object.entries(own).map(([key, value]) => [`${name}.${key}`, value])),
    env: AWS_ENV,
    stdio: "pipe",
  });
  bench.defer(() => child.stop());
  const settled = new Map<string, number>();
  const store = await storeOf(bench, cluster, name);
  const noteRun = async (node: string): Promise<void> => {
    const endedAt = performance.now();
    const [last] = await store.history.runs(NODES, node);
    // Only a node with nothing to wait for asks for minutes.
    if (last?.outcome === "requeue" && (last.nextAt ?? 0) > Date.now() + 60_000)
      settled.set(node, endedAt);
  };
  for (const input of [child.process.stdout!, child.process.stderr!]) {
    createInterface({ input }).on("line", (line) => {
      const run = parseJson(nodeRun, line);
      // The last lines may come after the store has closed.
      if (run) noteRun(run.key).catch(() => {});
    });
  }
  await child.ready;
  return { kube: actionsOf(cluster.client), ec2, rounds: bench.rounds, settled };
}

const vpcResources: Suite = async (bench) => {
  // A re-evaluation takes in a whole cluster, so the two sizes need one each to be measured in turn.
  const [first, second] = [await bench.cluster(), await startCluster()];
  bench.defer(() => second.stop());
  const [small, large] = await Promise.all([rigOn(first, bench), rigOn(second, bench)]);
  const served = await addresses(small);
  const [few, many] = [await reevaluation(small, 200), await reevaluation(large, 2000)];
  await few();
  const samples = await interleave(bench.rounds, { "200 nodes": few, "2,000 nodes": many });
  const checks = [ratio(samples, "2,000 nodes", "200 nodes", { atMost: 12 })];
  return [served, { name: "VPC resources, re-evaluating all nodes", unit: "ms", samples, checks }];
};

export default vpcResources;
