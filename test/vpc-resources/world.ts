/** A cluster and an EC2 double for the test file that imports this, and the operator between them. */
import { afterAll, beforeAll, vi } from "vitest";
import { startCluster, type TestCluster, type TestOperator } from "../../cli/testing.ts";
import definition from "../../controllers/vpc-resources/index.ts";
import { ledgers } from "../../controllers/vpc-resources/ledger.ts";
import { inState } from "../../controllers/vpc-resources/pool.ts";
import { storeOf, unique, waitFor } from "../support/cluster.ts";
import { AWS_ENV, type Ec2Double, type Instance, startEc2 } from "./ec2.ts";
import { actionsOf } from "./fixtures.ts";

export const COOL_MS = 1000;

export let cluster: TestCluster;
export let ec2: Ec2Double;
export let kube: ReturnType<typeof actionsOf>;
export let operator: TestOperator;
let settings: Record<string, unknown>;

beforeAll(async () => {
  for (const [name, value] of Object.entries(AWS_ENV)) vi.stubEnv(name, value);
  [cluster, ec2] = await Promise.all([startCluster(), startEc2(), import("@aws-sdk/client-ec2")]);
  kube = actionsOf(cluster.client);
  settings = { ...ec2.settings, coolDownSeconds: COOL_MS / 1000, callsPerSecond: 1000 };
  await kube.configure();
});

afterAll(async () => {
  await cluster?.stop();
  ec2?.close();
});

export const reevaluations = () =>
  operator.logs.filter(({ msg }) => msg === "Re-evaluating all nodes");
export const runsOf = (controller: string, key = "cluster") =>
  operator.logs.filter((it) => it.controller === controller && it.key === key && it.outcome);
export const addressOf = async (pod: string) =>
  (await waitFor(() => kube.annotationOf(pod))).slice(0, -3);

/** A node on a new instance, and a view of its ledger. */
export async function join(instance: Instance = ec2.launch()) {
  const name = unique("node");
  const store = await storeOf(cluster, operator.operator.name, operator.runtime.redisUrl);
  await kube.join(name, instance.id);
  const ledger = () => store.shared(ledgers, instance.id).get();
  const count = async (state: Parameters<typeof inState>[1]) =>
    inState((await ledger())?.addresses ?? {}, state).length;
  const warm = (n = 3) =>
    waitFor(async () => (await count("warm")) === n && (await count("pending")) === 0);
  return { name, instance, store, ledger, count, warm };
}
/** Runs the built-in, in place of the one before. */
export async function run(runtime = {}) {
  await operator?.stop();
  operator = await cluster.run(definition, { settings, runtime });
}
