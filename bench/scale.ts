import { waitFor } from "../cli/testing.ts";
import { median, type Row, ratio } from "./report.ts";
import type { Suite } from "./suite.ts";
import { Field, newTag } from "./widgets.ts";

/** One sample of each size: the larger takes minutes. */
const scale: Suite = async (bench) => {
  const field = await Field.open(bench, 0);
  const time: Row["samples"] = {};
  const cpu: Row["samples"] = {};
  const memory: Row["samples"] = {};
  const redis: Row["samples"] = {};
  const edits: Row["samples"] = {};
  for (const [size, count] of [
    ["5,000", 5000],
    ["50,000", 50_000],
  ] as const) {
    await field.grow(count);
    await field.store.redis.flushall();
    const [tag, empty] = [newTag(), await field.redisInfo("used_memory")];
    const [worker, bridge] = [
      field.spawn("kubeloop", tag, ["worker"]),
      field.spawn("kubeloop", tag, ["bridge"]),
    ];
    await Promise.all([worker.start(), bridge.loaded]);
    const cpuMs = async (): Promise<number> =>
      (await worker.usage()).cpuMs + (await bridge.usage()).cpuMs + (await field.redisCpuMs());
    const cpuBefore = await cpuMs();
    const startedAt = performance.now();
    await Promise.all([worker.message("converged"), bridge.start()]);
    time[size] = [(performance.now() - startedAt) / count];
    cpu[size] = [((await cpuMs()) - cpuBefore) / count];
    await field.idle();
    memory[size] = [(await worker.usage()).rssMiB];
    redis[size] = [((await field.redisInfo("used_memory")) - empty) / count];
    if (count === 50_000) {
      edits.normal = [median(await field.editLatencies(100, "w49999"))];
      await field.store.queues.resync("widget");
      await waitFor(async () => (await field.store.queues.counts("widget")).waiting > 10_000, {
        timeoutMs: 120_000,
      });
      edits["during the resync"] = await field.editLatencies(20, "w49999");
    }
    await Promise.all([worker.kill(), bridge.kill()]);
  }
  return [
    {
      name: "Time for each object",
      unit: "ms",
      samples: time,
      checks: [ratio(time, "50,000", "5,000", { atMost: 1.25 })],
    },
    { name: "...and CPU, Redis included", unit: "ms", samples: cpu },
    {
      name: "Worker memory",
      unit: "MiB",
      samples: memory,
      checks: [ratio(memory, "50,000", "5,000", { atMost: 1.2 })],
    },
    {
      name: "Redis for each object, at rest",
      unit: "bytes",
      samples: redis,
      checks: [{ label: "50,000", value: median(redis["50,000"] ?? []), atMost: 1000 }],
    },
    {
      name: "Edit to status, with a resync of 50,000",
      unit: "ms",
      samples: edits,
      checks: [ratio(edits, "during the resync", "normal", { atMost: 10 })],
    },
  ];
};

export default scale;
