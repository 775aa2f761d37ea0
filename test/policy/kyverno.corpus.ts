import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { samplePod } from "../../bench/reviews.ts";
import { filesAt } from "../../cli/policy/inputs.ts";
import { readManifests } from "../../cli/read-manifests.ts";
import { kubeloop } from "../support/cli.ts";
import { waitFor } from "../support/cluster.ts";
import { it } from "./harness.ts";
import { deployment, pod } from "./support.ts";

const root = join(process.env.CORPUS ?? "", "kyverno");

test("Kyverno's suites agree, but for rows that name a rule or an object which is not there", async () => {
  const { passed, suites } = JSON.parse(
    (await kubeloop(["policy", "test", "--json", root])).stdout,
  );
  const failing = suites
    .filter(({ failed, error }: any) => failed > 0 || error)
    .map(({ file, failed }: any) => [relative(root, join(file, "../..")), failed]);
  expect(Object.fromEntries(failing)).toEqual({
    "istio/enforce-ambient-mode-namespace": 5,
    "other-mpol/prepend-image-registry": 2,
    "psa-mpol/add-psa-labels": 1,
  });
  expect(passed).toBe(2858);
});

test("Kyverno's pod-security policies enforce and audit on the API server", async () => {
  const files = (await filesAt(join(root, "pod-security"))).filter((file) => !file.includes("/."));
  const documents: any[] = (await Promise.all(files.map(readManifests))).flat();
  const setTo = (action: string) =>
    documents.map((one) => ({ ...one, spec: { ...one.spec, validationFailureAction: action } }));
  const namespace = await it.cluster.namespace();
  const bad = pod(
    { containers: [{ name: "a", image: "a", securityContext: { privileged: true } }] },
    { namespace },
  );

  await it.install(...setTo("Enforce"));
  for (const object of [bad, deployment(bad)])
    expect(await it.refusal(object)).toContain(
      "Privileged Containers: spec.containers[*].securityContext.privileged is true",
    );
  await it.create({ ...samplePod(), metadata: { namespace, name: "good" } });

  await it.install(...setTo("Audit"));
  const stored = await waitFor(() => it.create(bad));
  const { summary, results } = await waitFor(() => it.report(stored));
  const failed = results.find(({ result }: any) => result === "fail");
  await it.remove(documents.find(({ metadata }) => metadata.name === failed.policy));
  await waitFor(async () => (await it.report(stored)).summary.fail === summary.fail - 1);
});
