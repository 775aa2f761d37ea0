import { fileURLToPath } from "node:url";
import { RunProcess } from "../cli/child.ts";
import { waitFor } from "../cli/testing.ts";
import { Contender, preparePepr } from "./contender.ts";
import oneCheck from "./contenders/one-check.ts";
import { type Row, ratio } from "./report.ts";
import { podReview, postReviews, samplePod, type Throughput } from "./reviews.ts";
import { interleave, pluck, type Suite } from "./suite.ts";
import { cpuMsIn } from "./timing.ts";

interface Server {
  path: string;
  cpuMs(): Promise<number>;
  stop(): Promise<void>;
}

/** A Pod of about 100 kB. */
function largePod(): object {
  const pod = samplePod();
  const spec = pod.spec as { containers: object[] };
  const containers = Array.from({ length: 100 }, (_, index) => ({
    ...spec.containers[0],
    name: `c${index}`,
  }));
  return { ...pod, spec: { ...spec, containers } };
}

type Load = Throughput & { cpuUs: number };

const admission: Suite = async (bench) => {
  const cluster = await bench.cluster();
  const { runtime, ca } = await cluster.install(oneCheck);
  const { tlsDir, admissionPort: port } = runtime;
  await preparePepr(cluster);

  async function startKubeloop(): Promise<Server> {
    const child = new RunProcess({
      file: fileURLToPath(new URL("contenders/one-check.ts", import.meta.url)),
      settings: { ...runtime, functions: "admission", logLevel: "warn" },
      env: process.env.PROFILE
        ? { NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${process.env.PROFILE}` }
        : {},
    });
    bench.defer(() => child.stop());
    const metrics = `${await child.ready}/metrics`;
    return {
      path: "/webhooks/validate-pods",
      cpuMs: async () => cpuMsIn(await (await fetch(metrics)).text()),
      stop: () => child.stop(),
    };
  }

  async function startPeer(name: "bare-admission" | "pepr", path: string): Promise<Server> {
    const env = {
      PEPR_API_PATH: "bench",
      SSL_CERT_PATH: `${tlsDir}/tls.crt`,
      SSL_KEY_PATH: `${tlsDir}/tls.key`,
    };
    const contender = new Contender(bench, cluster, name, { admissionPort: port, tlsDir }, env);
    await contender.start();
    return {
      path,
      cpuMs: async () => (await contender.usage()).cpuMs,
      stop: () => contender.kill(),
    };
  }

  // Each sample has a new process: two that run the same code can differ by a tenth for life.
  const measure =
    (start: () => Promise<Server>) => async (): Promise<Record<"small" | "large", Load>> => {
      const server = await start();
      // The first reading changes which code is compiled, so it belongs before the warm-up.
      await server.cpuMs();
      const load = async (body: string, seconds: number): Promise<Load> => {
        await waitFor(() => postReviews(port, server.path, ca, body, seconds / 2));
        const before = await server.cpuMs();
        const result = await postReviews(port, server.path, ca, body, seconds);
        return { ...result, cpuUs: (1000 * ((await server.cpuMs()) - before)) / result.count };
      };
      const loads = {
        small: await load(podReview(), 4),
        large: await load(podReview(largePod()), 1),
      };
      await server.stop();
      return loads;
    };
  const samples = await interleave(bench.rounds + 2, {
    bare: measure(() => startPeer("bare-admission", "/")),
    kubeloop: measure(startKubeloop),
    pepr: measure(() => startPeer("pepr", "/validate/bench")),
  });

  const rows = (size: "small" | "large", what: string, targets?: [number, number]): Row[] => {
    const rate = pluck(samples, (loads) => loads[size].perSecond);
    const checks = ["bare", "pepr"].map((peer, position) =>
      ratio(rate, "kubeloop", peer, { atLeast: targets?.[position] }),
    );
    return [
      { name: `Admission, one check on ${what}`, unit: "reviews/s", samples: rate, checks },
      {
        name: "...CPU a review",
        unit: "µs",
        samples: pluck(samples, (loads) => loads[size].cpuUs),
      },
      { name: "...p99", unit: "ms", samples: pluck(samples, (loads) => loads[size].p99Ms) },
    ];
  };
  return [...rows("small", "2.9 kB", [0.85, 4]), ...rows("large", "100 kB")];
};

export default admission;
