import pLimit from "p-limit";
import { expect, test } from "vitest";
import { messageOf } from "../../operator/index.ts";
import { it } from "./harness.ts";
import { CHOSEN, generated } from "./oracle-expressions.ts";
import { celPolicy, onlyIn, pod } from "./support.ts";

const app = { name: "app", image: "app:1" };
const PODS = [
  { labels: {}, spec: {} },
  {
    labels: { tier: "web" },
    spec: {
      hostNetwork: true,
      securityContext: { runAsUser: 1 },
      containers: [{ ...app, args: ["b", "", "app"], resources: { limits: { memory: "128Mi" } } }],
    },
  },
  {
    labels: { tier: "Back_end" },
    spec: {
      securityContext: { runAsUser: 0 },
      containers: [
        { ...app, args: ["a,b"] },
        { name: "side", image: "s" },
      ],
    },
  },
];

test("a ValidatingPolicy gives the verdicts that Kubernetes' own ValidatingAdmissionPolicy gives", async () => {
  const expressions = [...CHOSEN, ...generated(Number(process.env.SEED ?? 1), 120)];
  // Each request picks one expression. The last validation refuses it, so nothing is ever stored.
  const validations = [
    ...expressions.map((one, index) => ({
      expression: `object.metadata.name != 'e${index}' || (${one})`,
      message: "verdict: false",
    })),
    { expression: "false", message: "verdict: true" },
  ];
  const [ours, theirs] = [await it.cluster.namespace(), await it.cluster.namespace()];
  const policy = (namespace: string) =>
    celPolicy("ValidatingPolicy", "pods", { validations, matchConstraints: onlyIn(namespace) });
  const native = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "oracle" } };
  await it.create({ ...native, kind: "ValidatingAdmissionPolicy", spec: policy(theirs).spec });
  await it.create({
    ...native,
    kind: "ValidatingAdmissionPolicyBinding",
    spec: { policyName: "oracle", validationActions: ["Deny"] },
  });
  await it.install(policy(ours));
  for (const namespace of [ours, theirs]) await it.refusal(pod({}, { namespace }));

  const limit = pLimit(4);
  const verdictsIn = (namespace: string) =>
    Promise.all(
      expressions.flatMap((expression, index) =>
        PODS.map(async ({ labels, spec }, which) => {
          const object = pod(spec, { namespace, name: `e${index}`, labels });
          const message = await limit(() => it.create(object).then(() => "admitted", messageOf));
          const broke = /resulted in error|the rule broke/.test(message);
          return `${expression} on ${which} is ${broke ? "error" : (/verdict: (\w+)/.exec(message)?.[1] ?? message)}`;
        }),
      ),
    );
  const expected = await verdictsIn(theirs);
  expect((await verdictsIn(ours)).filter((line, index) => line !== expected[index])).toEqual([]);
  for (const verdict of ["true", "false", "error"])
    expect(expected.filter((line) => line.endsWith(verdict)).length).toBeGreaterThan(50);
});
