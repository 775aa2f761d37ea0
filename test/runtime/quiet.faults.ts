import { expect, onTestFinished, test } from "vitest";
import { startCluster } from "../../cli/testing.ts";
import policy from "../../controllers/policy/index.ts";
import scaffold from "../../examples/scaffold/operator.ts";
import website from "../../examples/website/operator.ts";
import { TRIAGE_QUEUE } from "../../queue/jobs.ts";
import { forTest, runOperator, storeOf, waitFor } from "../support/cluster.ts";
import { apiProxy } from "../support/proxies.ts";

const EXAMPLES = [
  [website, "website/sample.yaml"],
  [scaffold, "scaffold/sample.yaml"],
  [policy, "policy/policies.yaml"],
] as const;

test("left converged for five minutes, the examples write nothing", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const proxy = await forTest(apiProxy(cluster.address));
  const writes = () =>
    proxy.seen
      .filter(({ method }) => method !== "GET")
      .map(({ method, url }) => `${method} ${url.pathname}`);
  for (const [definition, sample] of EXAMPLES) {
    const { operator } = await runOperator(cluster, definition, { runtime: proxy.runtime });
    proxy.seen.length = 0;
    await cluster.apply(`examples/${sample}`);
    await waitFor(() => writes().some((write) => write.endsWith("/status")));
    const { queues } = await storeOf(cluster, operator.name);
    const names = [TRIAGE_QUEUE, ...operator.controllers.map(({ name }) => name)];
    await waitFor(async () =>
      Object.values(await queues.backlog(names, 5000)).every((count) => count === 0),
    );
  }

  // A watch request lasts a minute, so this many renewals of one of them take over five.
  proxy.seen.length = 0;
  const renewals = () =>
    proxy.seen.filter(({ isWatch, url }) => isWatch && url.pathname.endsWith("/greetings"));
  await waitFor(() => writes().length > 0 || renewals().length >= 6, { timeoutMs: 420_000 });
  expect(writes()).toEqual([]);
}, 600_000);
