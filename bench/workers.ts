import { waitFor } from "../cli/testing.ts";
import type { Contender } from "./contender.ts";
import { type Row, ratio } from "./report.ts";
import { interleave, pluck, type Suite } from "./suite.ts";
import { Field, newTag } from "./widgets.ts";

interface Pass {
  perSecond: number;
  cpuMsEach: number;
}

/** The backlog is whole before any of it is taken, so that only the workers are timed. */
async function drain(field: Field, fleet: Contender[], fill: () => Promise<void>): Promise<Pass> {
  const { queues } = field.store;
  await queues.setPaused("widget", true);
  await fill();
  await waitFor(async () => (await queues.counts("widget")).waiting === field.count);
  const before = await Promise.all(fleet.map((worker) => worker.usage()));
  const startedAt = Date.now();
  await queues.setPaused("widget", false);
  await field.idle();
  const after = await Promise.all(fleet.map((worker) => worker.usage()));
  const cpuMs = (usages: typeof after): number =>
    usages.reduce((sum, { cpuMs: ms }) => sum + ms, 0);
  return {
    perSecond: (1000 * field.count) / (Math.max(...after.map(({ doneAt }) => doneAt)) - startedAt),
    cpuMsEach: (cpuMs(after) - cpuMs(before)) / field.count,
  };
}

const workers: Suite = async (bench) => {
  const field = await Field.open(bench, 2000);
  const keys = Array.from({ length: field.count }, (_, index) => `${field.namespace}/w${index}`);
  const measure = (count: number) => async (): Promise<Record<"first" | "second", Pass>> => {
    await field.store.redis.flushall();
    const tag = newTag();
    const fleet = Array.from({ length: count }, () =>
      field.spawn("kubeloop", tag, ["worker"], { workMs: 200 }),
    );
    const bridge = field.spawn("kubeloop", tag, ["bridge"]);
    await Promise.all([bridge.loaded, ...fleet.map((worker) => worker.start())]);
    const first = await drain(field, fleet, () => bridge.start());
    const second = await drain(field, fleet, () =>
      field.store.queues.wake("widget", keys, "manual"),
    );
    await Promise.all([bridge, ...fleet].map((contender) => contender.kill()));
    return { first, second };
  };
  const passes = await interleave(bench.rounds, {
    "1 worker": measure(1),
    "2 workers": measure(2),
    "4 workers": measure(4),
  });
  return (["first", "second"] as const).flatMap((pass): Row[] => {
    const samples = pluck(passes, (both) => both[pass].perSecond);
    return [
      {
        name: `2,000 reconciles of 200 ms, the workers' ${pass} backlog`,
        unit: "runs/s",
        samples,
        checks: [ratio(samples, "4 workers", "1 worker", { atLeast: 3.6 })],
      },
      { name: "...CPU a run", unit: "ms", samples: pluck(passes, (both) => both[pass].cpuMsEach) },
    ];
  });
};

export default workers;
