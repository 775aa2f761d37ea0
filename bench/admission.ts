import { fileURLToPath } from "node:url";
import { RunProcess } from "../cli/child.ts";
import { freePort } from "../cli/cluster/daemon.ts";
import { waitFor } from "../cli/testing.ts";
import { Contender, preparePepr } from "./contender.ts";
import oneCheck from "./contenders/one-check.ts";
import { type Row, ratio } from "./report.ts";
import { podReview, postReviews, samplePod, type Throughput } from "./reviews.ts";
import { interleave, pluck, type Suite } from "./suite.ts";
import { cpuMsIn } from "./timing.ts";

interface Server {
  port: number;
  path: string;
  cpuMs(this: void): Promise<number>;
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

const admission: Suite = async (bench) => {
  const cluster = await bench.cluster();
  const { runtime, ca } = await cluster.install(oneCheck);
  const { tlsDir, admissionPort } = runtime;
  const child = new RunProcess({
    file: fileURLToPath(new URL("contenders/one-check.ts", import.meta.url)),
    settings: { ...runtime, functions: "admission", logLevel: "warn" },
    env: process.env.PROFILE
      ? { NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${process.env.PROFILE}` }
      : {},
  });
  bench.defer(() => child.stop());
  const metrics = `${await child.ready}/metrics`;
  await preparePepr(cluster);
  const start = async (name: "bare-admission" | "pepr", path: string): Promise<Server> => {
    const port = await freePort();
    const env = {
      PEPR_API_PATH: "bench",
      SSL_CERT_PATH: `${tlsDir}/tls.crt`,
      SSL_KEY_PATH: `${tlsDir}/tls.key`,
    };
    const contender = new Contender(bench, cluster, name, { admissionPort: port, tlsDir }, env);
    await contender.start();
    await waitFor(() => postReviews(port, path, ca, podReview(), 0));
    return { port, path, cpuMs: async () => (await contender.usage()).cpuMs };
  };
  const servers: Record<string, Server> = {
    bare: await start("bare-admission", "/"),
    kubeloop: {
      port: admissionPort,
      path: "/webhooks/validate-pods",
      cpuMs: async () => cpuMsIn(await (await fetch(metrics)).text()),
    },
    pepr: await start("pepr", "/validate/bench"),
  };

  const compare = async (
    what: string,
    body: string,
    targets?: [number, number],
  ): Promise<Row[]> => {
    const measure =
      ({ port, path, cpuMs }: Server) =>
      async (): Promise<Throughput & { cpuUs: number }> => {
        const before = await cpuMs();
        const result = await postReviews(port, path, ca, body);
        return { ...result, cpuUs: (1000 * ((await cpuMs()) - before)) / result.count };
      };
    const contenders = Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [name, measure(server)]),
    );
    await interleave(1, contenders);
    const samples = await interleave(bench.rounds, contenders);
    const rate = pluck(samples, ({ perSecond }) => perSecond);
    const checks = ["bare", "pepr"].map((peer, position) =>
      ratio(rate, "kubeloop", peer, { atLeast: targets?.[position] }),
    );
    return [
      { name: `Admission, one check on ${what}`, unit: "reviews/s", samples: rate, checks },
      { name: "...CPU a review", unit: "µs", samples: pluck(samples, ({ cpuUs }) => cpuUs) },
      { name: "...p99", unit: "ms", samples: pluck(samples, ({ p99Ms }) => p99Ms) },
    ];
  };
  return [
    ...(await compare("2.9 kB", podReview(), [0.85, 4])),
    ...(await compare("100 kB", podReview(largePod()))),
  ];
};

export default admission;
