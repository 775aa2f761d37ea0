import { Redis } from "ioredis";
import { RunProcess } from "../cli/child.ts";
import { type TestCluster, waitFor } from "../cli/testing.ts";
import { POLICY_KINDS } from "../controllers/policy/cluster/kinds.ts";
import policy from "../controllers/policy/index.ts";
import type { Manifest } from "../operator/crd.ts";
import { Pod } from "../operator/index.ts";
import { postReview } from "../test/support/reviews.ts";
import { celPolicies, otherPolicies, patternPolicies } from "./policy-fixtures.ts";
import { type Row, ratio } from "./report.ts";
import { podReview, postReviews, samplePod, startBareAdmission } from "./reviews.ts";
import { type Bench, inParallel, interleave, pluck, type Suite } from "./suite.ts";

const PATH = "/webhooks/policy-enforce";
const REPORTS = "/apis/wgpolicyk8s.io/v1alpha2/namespaces/default/policyreports";

type Installation = Awaited<ReturnType<TestCluster["install"]>>;

async function start(
  bench: Bench,
  { runtime }: Installation,
  functions: string,
): Promise<RunProcess> {
  const settings = {
    ...runtime,
    controllers: "policy",
    name: "policy",
    functions,
    logLevel: "error",
  };
  const child = new RunProcess({ settings });
  bench.defer(() => child.stop());
  await child.ready;
  return child;
}

async function replacePolicies(cluster: TestCluster, policies: Manifest[]): Promise<void> {
  for (const { apiVersion, plural, scope } of POLICY_KINDS)
    if (scope === "Cluster")
      await cluster.kubectl("delete", "--raw", `/apis/${apiVersion}/${plural}`);
  await cluster.apply(policies);
}

async function admission(
  bench: Bench,
  cluster: TestCluster,
  installation: Installation,
): Promise<Row> {
  const { runtime, ca } = installation;
  const child = await start(bench, installation, "admission");
  const barePort = await startBareAdmission(bench, runtime.tlsDir);
  const body = podReview();
  const bad = podReview({
    ...samplePod(),
    spec: { containers: [], volumes: [{ name: "v", nfs: {} }] },
  });
  const enforcing = (policies: Manifest[]) => async () => {
    await replacePolicies(cluster, policies);
    // The last policy to be applied refuses this Pod, which shows that all are in force.
    const last = policies.at(-1)?.metadata.name ?? "";
    await waitFor(async () =>
      JSON.stringify(await postReview(installation, PATH, bad)).includes(last),
    );
    await postReviews(runtime.admissionPort, PATH, ca, body, 1);
    return postReviews(runtime.admissionPort, PATH, ca, body);
  };
  await postReviews(barePort, "/", ca, body, 1);
  const samples = await interleave(bench.rounds, {
    bare: () => postReviews(barePort, "/", ca, body),
    patterns: enforcing(patternPolicies()),
    cel: enforcing(celPolicies()),
    "with 500 more": enforcing([...otherPolicies(500), ...patternPolicies()]),
  });
  await child.stop();
  const rate = pluck(samples, ({ perSecond }) => perSecond);
  const checks = [
    ratio(rate, "patterns", "bare", { atLeast: 0.4 }),
    ratio(rate, "cel", "patterns", { atLeast: 1 }),
    ratio(rate, "with 500 more", "patterns", { atLeast: 0.9 }),
  ];
  return {
    name: "Policy, 17 pod-security checks enforced",
    unit: "reviews/s",
    samples: rate,
    checks,
  };
}

/** From a cold start until every Pod has its report. It is long, so each size is measured once. */
async function scan(bench: Bench, cluster: TestCluster, installation: Installation): Promise<Row> {
  const redis = new Redis(installation.runtime.redisUrl);
  bench.defer(() => redis.disconnect());
  await replacePolicies(cluster, patternPolicies("Audit"));
  const reports = async (): Promise<number> => {
    const page = await cluster.client.getPath(`${REPORTS}?limit=1`);
    return (
      1 + ((page as { metadata: { remainingItemCount?: number } }).metadata.remainingItemCount ?? 0)
    );
  };
  const samples: Row["samples"] = {};
  let pods = 0;
  for (const size of [1000, 10_000]) {
    await installation.unregisterWebhooks();
    await cluster.kubectl("delete", "--raw", REPORTS);
    const pod = { ...samplePod(), metadata: { generateName: "shop-", namespace: "default" } };
    await inParallel(pods, size, 16, () => cluster.client.create(Pod, pod));
    pods = size;
    await Promise.all([redis.flushall(), installation.registerWebhooks()]);
    const child = await start(bench, installation, "bridge,worker");
    const startedAt = performance.now();
    // Counting costs the API server a list, so it is done seldom.
    while ((await reports()) < size) await new Promise((resolve) => setTimeout(resolve, size / 10));
    samples[`${size} Pods`] = [(performance.now() - startedAt) / 1000];
    await child.stop();
  }
  const checks = [ratio(samples, "10000 Pods", "1000 Pods", { atMost: 12 })];
  return { name: "Policy, background scan", unit: "s", samples, checks };
}

function suiteOf(measure: typeof scan): Suite {
  return async (bench) => {
    const cluster = await bench.cluster();
    return [await measure(bench, cluster, await cluster.install(policy))];
  };
}

export const admissionSuite = suiteOf(admission);
export const scanSuite = suiteOf(scan);
