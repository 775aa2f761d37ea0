import { type Name, preparePepr } from "./contender.ts";
import { percentile, ratio } from "./report.ts";
import { interleave, pluck, type Suite } from "./suite.ts";
import { type Convergence, Field, newTag } from "./widgets.ts";

const WARM_UP = 50;

const converge: Suite = async (bench) => {
  const field = await Field.open(bench, 3000);
  await preparePepr(field.cluster);
  const measure =
    (name: Name, hints = false) =>
    async (): Promise<Convergence & { latencies: number[] }> => {
      const tag = newTag();
      if (hints) await field.installation.registerWebhooks();
      const contender = field.spawn(
        name,
        tag,
        hints ? ["admission", "bridge", "worker"] : undefined,
      );
      const result = await field.converge(contender, tag);
      const latencies = (await field.editLatencies(WARM_UP + 300)).slice(WARM_UP);
      await Promise.all([contender.kill(), field.installation.unregisterWebhooks()]);
      return { ...result, latencies };
    };
  const contenders = {
    bare: measure("bare"),
    kubeloop: measure("kubeloop", true),
    "kubeloop, no hints": measure("kubeloop"),
    pepr: measure("pepr"),
    informer: measure("informer"),
  };
  const samples = await interleave(bench.rounds, contenders);
  const [rate, cpu] = [
    pluck(samples, ({ perSecond }) => perSecond),
    pluck(samples, ({ cpuMsEach }) => cpuMsEach),
  ];
  const latencyRows = [50, 99].map((share) => {
    const latency = pluck(samples, ({ latencies }) => percentile(latencies, share / 100));
    const checks = [
      ratio(latency, "kubeloop", "pepr", { atMost: 1 }),
      ratio(latency, "kubeloop, no hints", "pepr"),
      ratio(latency, "kubeloop", "bare"),
    ];
    return { name: `Edit sent to status seen, p${share}`, unit: "ms", samples: latency, checks };
  });
  return [
    {
      name: "Converge 3,000 objects",
      unit: "objects/s",
      samples: rate,
      checks: [
        ratio(rate, "kubeloop", "bare", { atLeast: 0.6 }),
        ratio(rate, "kubeloop", "pepr", { atLeast: 1.5 }),
      ],
    },
    {
      name: "CPU a reconcile, Redis included",
      unit: "ms",
      samples: cpu,
      checks: [ratio(cpu, "kubeloop", "pepr", { atMost: 1 / 3 })],
    },
    {
      name: "...and in the API server",
      unit: "ms",
      samples: pluck(samples, ({ apiCpuMsEach }) => apiCpuMsEach),
    },
    ...latencyRows,
    {
      name: "Memory after 3,000 objects",
      unit: "MiB",
      samples: pluck(samples, ({ rssMiB }) => rssMiB),
    },
  ];
};

export default converge;
