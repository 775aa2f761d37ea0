import { freePort } from "../cli/cluster/daemon.ts";
import { waitFor } from "../cli/testing.ts";
import sdewan from "../controllers/sdewan/index.ts";
import { mapConcurrently } from "../operator/index.ts";
import { mwan3Rule, policy, proposal, remote, rule, zone } from "../test/sdewan/fixtures.ts";
import { createSite } from "../test/sdewan/site.ts";
import { ratio } from "./report.ts";
import { interleave, pluck, type Suite } from "./suite.ts";

type Restore = () => Promise<{ ms: number; restarts: number }>;

const suite: Suite = async (bench) => {
  const cluster = await bench.cluster();
  const port = await freePort();
  await cluster.install(sdewan);

  /** Creates a CNF's resources, spread over all three services. */
  async function prepare(size: number): Promise<Restore> {
    const site = await createSite(cluster, { port, defer: bench.defer });
    const resources: [string, string, object][] = [
      ["Mwan3Policy", "backup", policy],
      ["FirewallZone", "lan", zone],
      ["IpsecProposal", "strong", proposal],
    ];
    for (let n = resources.length; n < size; n++) {
      if (n % 3 === 0) resources.push(["Mwan3Rule", `r${n}`, mwan3Rule]);
      else if (n % 3 === 1) resources.push(["FirewallRule", `r${n}`, rule()]);
      else resources.push(["IpsecSite", `r${n}`, remote(`c${n}`)]);
    }
    await mapConcurrently(resources, (resource) => site.create(...resource));
    const pod = await site.addPod();
    /** Only a run that began after the wake counts, so that none spills into the next sample. */
    const runOnce = async (): Promise<void> => {
      const since = Date.now();
      await pod.bump();
      const isIt = ({ key, outcome, time, durationMs }: Record<string, unknown>): boolean =>
        key === `${site.namespace}/edge` &&
        outcome === "ok" &&
        Number(time) - Number(durationMs) >= since;
      await waitFor(() => operator.logs.some(isIt), { timeoutMs: 600_000 });
    };
    return async () => {
      // Drains any run that is still queued.
      await runOnce();
      // The container is replaced in place, so no status changes and only the restore is timed.
      pod.wipe();
      const startedAt = performance.now();
      await runOnce();
      if (pod.writes.length !== size) throw new Error(`${pod.writes.length} of ${size} written`);
      return { ms: performance.now() - startedAt, restarts: pod.restarts.length };
    };
  }

  const contenders = { "500": await prepare(500), "5,000": await prepare(5000) };
  const runtime = { functions: ["bridge", "worker"] };
  const operator = await cluster.run(sdewan, { settings: { port }, runtime });
  const converged = (): boolean =>
    new Set(
      operator.logs
        .filter((run) => run.controller === "sdewan" && run.outcome === "ok")
        .map(({ key }) => key),
    ).size === 2;
  await waitFor(converged, { timeoutMs: 600_000 });
  await interleave(1, contenders);
  const samples = await interleave(bench.rounds, contenders);
  const time = pluck(samples, ({ ms }) => ms);
  const restarts = pluck(samples, (sample) => sample.restarts);
  const most = Math.max(...Object.values(restarts).flat());
  return [
    {
      name: "SDEWAN, restoring resources to an empty pod",
      unit: "ms",
      samples: time,
      checks: [ratio(time, "5,000", "500", { atMost: 10 })],
    },
    {
      name: "SDEWAN, restarts in a restore",
      unit: "restarts",
      samples: restarts,
      checks: [{ label: "most restarts", value: most, atMost: 3 }],
    },
  ];
};

export default suite;
