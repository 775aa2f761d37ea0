import { waitFor } from "../cli/testing.ts";
import { ratio } from "./report.ts";
import { interleave, type Suite } from "./suite.ts";
import { Field, newTag } from "./widgets.ts";

const workers: Suite = async (bench) => {
  const field = await Field.open(bench, 2000);
  const measure = (count: number) => async (): Promise<number> => {
    await field.store.redis.flushall();
    const tag = newTag();
    const fleet = Array.from({ length: count }, () =>
      field.spawn("kubeloop", tag, ["worker"], { workMs: 200 }),
    );
    const bridge = field.spawn("kubeloop", tag, ["bridge"]);
    await Promise.all([bridge.loaded, ...fleet.map((worker) => worker.start())]);
    // The backlog is whole before any of it is taken, so that only the workers are timed.
    await field.store.queues.setPaused("widget", true);
    await bridge.start();
    await waitFor(async () => (await field.store.queues.counts("widget")).waiting === field.count);
    const startedAt = performance.now();
    await field.store.queues.setPaused("widget", false);
    await field.idle();
    const seconds = (performance.now() - startedAt) / 1000;
    await Promise.all([bridge, ...fleet].map((contender) => contender.kill()));
    return field.count / seconds;
  };
  const samples = await interleave(bench.rounds, {
    "1 worker": measure(1),
    "2 workers": measure(2),
    "4 workers": measure(4),
  });
  return [
    {
      name: "2,000 reconciles of 200 ms",
      unit: "runs/s",
      samples,
      checks: [ratio(samples, "4 workers", "1 worker", { atLeast: 3.6 })],
    },
  ];
};

export default workers;
