import { fileURLToPath } from "node:url";
import { RunProcess } from "../cli/child.ts";
import oneCheck from "./contenders/one-check.ts";
import { ratio } from "./report.ts";
import { podReview, postReviews, startBareAdmission } from "./reviews.ts";
import { interleave, pluck, type Suite } from "./suite.ts";

const admission: Suite = async (bench) => {
  const { runtime, ca } = await (await bench.cluster()).install(oneCheck);
  const file = fileURLToPath(new URL("contenders/one-check.ts", import.meta.url));
  const child = new RunProcess({
    file,
    settings: { ...runtime, functions: "admission", logLevel: "warn" },
  });
  bench.defer(() => child.stop());
  await child.ready;
  const barePort = await startBareAdmission(bench, runtime.tlsDir);
  const body = podReview();
  const contenders = {
    bare: () => postReviews(barePort, "/", ca, body),
    kubeloop: () => postReviews(runtime.admissionPort, "/webhooks/validate-pods", ca, body),
  };
  await interleave(1, contenders);
  const samples = await interleave(bench.rounds, contenders);
  const rate = pluck(samples, ({ perSecond }) => perSecond);
  return [
    {
      name: "Admission, one check",
      unit: "reviews/s",
      samples: rate,
      checks: [ratio(rate, "kubeloop", "bare", { atLeast: 0.85 })],
    },
    { name: "Admission, p99", unit: "ms", samples: pluck(samples, ({ p99Ms }) => p99Ms) },
  ];
};

export default admission;
