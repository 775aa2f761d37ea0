import { fileURLToPath } from "node:url";
import { RunProcess } from "../cli/child.ts";
import { freePort } from "../cli/cluster/daemon.ts";
import { waitFor } from "../cli/testing.ts";
import { Contender, preparePepr } from "./contender.ts";
import oneCheck from "./contenders/one-check.ts";
import { ratio } from "./report.ts";
import { podReview, postReviews, startBareAdmission } from "./reviews.ts";
import { interleave, pluck, type Suite } from "./suite.ts";

const admission: Suite = async (bench) => {
  const cluster = await bench.cluster();
  const { runtime, ca } = await cluster.install(oneCheck);
  const file = fileURLToPath(new URL("contenders/one-check.ts", import.meta.url));
  const child = new RunProcess({
    file,
    settings: { ...runtime, functions: "admission", logLevel: "warn" },
    env: process.env.PROFILE
      ? { NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${process.env.PROFILE}` }
      : {},
  });
  bench.defer(() => child.stop());
  await child.ready;
  const barePort = await startBareAdmission(bench, runtime.tlsDir);
  const body = podReview();
  await preparePepr(cluster);
  const peprPort = await freePort();
  const peprEnv = {
    PEPR_API_PATH: "bench",
    SSL_CERT_PATH: `${runtime.tlsDir}/tls.crt`,
    SSL_KEY_PATH: `${runtime.tlsDir}/tls.key`,
  };
  await new Contender(bench, cluster, "pepr", { admissionPort: peprPort }, peprEnv).start();
  await waitFor(() => postReviews(peprPort, "/validate/bench", ca, body, 0));
  const contenders = {
    bare: () => postReviews(barePort, "/", ca, body),
    kubeloop: () => postReviews(runtime.admissionPort, "/webhooks/validate-pods", ca, body),
    pepr: () => postReviews(peprPort, "/validate/bench", ca, body),
  };
  await interleave(1, contenders);
  const samples = await interleave(bench.rounds, contenders);
  const rate = pluck(samples, ({ perSecond }) => perSecond);
  return [
    {
      name: "Admission, one check",
      unit: "reviews/s",
      samples: rate,
      checks: [
        ratio(rate, "kubeloop", "bare", { atLeast: 0.85 }),
        ratio(rate, "kubeloop", "pepr", { atLeast: 4 }),
      ],
    },
    { name: "Admission, p99", unit: "ms", samples: pluck(samples, ({ p99Ms }) => p99Ms) },
  ];
};

export default admission;
