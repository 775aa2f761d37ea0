import { expect, test } from "vitest";
import { kindsMatched } from "../../controllers/policy/cluster/coverage.ts";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import { existingResource } from "../../operator/index.ts";
import { celPolicy, denyIf, deployment, matching, pod, policyOf, run } from "./support.ts";

const reading = (name: string) => denyIf(`{{ ${name} }}`, "Equals", "x");
const list = "request.object.spec.containers";

test.each([
  [{ pattern: { kind: "Pod" }, deny: {} }, /has pattern and deny/],
  [{ deny: {}, cel: { expressions: [{ expression: "true" }] } }, /has deny and cel/],
  [{ foreach: [{ list, pattern: { name: "a" }, deny: {} }] }, /has pattern and deny/],
  [reading("length(requets.object)"), /there is no variable requets/],
  [reading("element.image"), /only inside foreach/],
  [reading("request.object.metadata.labels.cost-centre"), /quote a key.*"cost-centre"/],
])("a mistaken validate block is refused: %#", (validate, message) => {
  expect(() => compilePolicy(policyOf({ validate }))).toThrow(message);
});

test("a rule that has two patches, or a context entry that has two sources, is refused", () => {
  const mutate = { patchStrategicMerge: { a: 1 }, patchesJson6902: "[]" };
  expect(() => compilePolicy(policyOf({ mutate }))).toThrow("has patchStrategicMerge and patches");
  const context = [{ name: "c", variable: { value: 1 }, configMap: { name: "c" } }];
  expect(() => compilePolicy(policyOf({ context, validate: { deny: {} } }))).toThrow(
    "entry c has variable and configMap",
  );
});

const refusing = (spec: object) =>
  celPolicy("ValidatingPolicy", "pods", { validations: [{ expression: "false" }], ...spec });
const denying = (spec: object, rule = {}) => policyOf({ validate: { deny: {} }, ...rule }, spec);

test.each([
  [denying({ webhookTimeoutSeconds: 30 }), "spec.webhookTimeoutSeconds"],
  [denying({}, { reportProperties: { a: "b" } }), "rule r: reportProperties"],
  [refusing({ auditAnnotations: [{ key: "a" }] }), "spec.auditAnnotations"],
  [
    refusing({ webhookConfiguration: { timeoutSeconds: 3 } }),
    "spec.webhookConfiguration.timeoutSeconds",
  ],
  [
    refusing({ validations: [{ expression: "true", reason: "Invalid" }] }),
    "spec.validations[0].reason",
  ],
])("a field that has no effect is noted: %#", (policy, field) => {
  expect(compilePolicy(policy).notes).toEqual([expect.stringContaining(`${field} has no effect`)]);
});

test("a value that asks for what happens anyway is not noted", () => {
  const policy = denying(
    { webhookTimeoutSeconds: 10, useServerSideApply: false },
    { skipBackgroundRequests: true, reportProperties: {} },
  );
  expect(compilePolicy(policy).notes).toEqual([]);
});

test.each([denying, refusing])(
  "a webhook's conditions pick requests, and spare scans: %#",
  (make) => {
    const matchConditions = [{ name: "c", expression: "request.userInfo.username != 'ci'" }];
    const policy = make({ webhookConfiguration: { matchConditions } });
    const by = (username: string) =>
      run(policy, pod(), { user: { userInfo: { username } } }).status;
    expect([by("ci"), by("ann"), run(policy).status]).toEqual([undefined, "fail", "fail"]);
  },
);

test("names from a context or a loop are known", () => {
  const context = [{ name: "mine", variable: { value: "a" } }];
  const foreach = [{ list, ...denyIf("{{ element0.name }}", "Equals", "{{ mine }}") }];
  expect(run(policyOf({ context, validate: { foreach } })).status).toBe("pass");
});

test("an unknown name that shows only at run time gets no advice to add a default", () => {
  const { message } = run(policyOf({ validate: reading("nope.{{ request.operation }}") }));
  expect(message).toMatch(/there is no variable nope$/);
});

const named = [{ expression: "object.metadata.name != 'x'" }];

test.each([
  [policyOf({ validate: reading("request.object.metadata.name") }), "controllers: none"],
  [policyOf({ validate: { cel: { expressions: named } } }), "controllers: none"],
  [celPolicy("ValidatingPolicy", "pods", { validations: named }), "controllers: []"],
])("an error from autogen says how to turn it off: %#", (policy, remedy) => {
  expect(run(policy).status).toBe("pass");
  expect(run(policy, deployment(pod())).message).toContain(remedy);
});

test("a misspelt pod controller is noted", () => {
  const annotations = { "pod-policies.kyverno.io/autogen-controllers": "Job, Deployments" };
  for (const policy of [
    policyOf({ validate: { deny: {} } }, {}, { annotations }),
    refusing({ autogen: { podControllers: { controllers: ["jobs", "Deployments"] } } }),
  ])
    expect(compilePolicy(policy).notes).toEqual([
      expect.stringContaining('"Deployments" has no effect'),
    ]);
});

test("another group's Namespace is an ordinary object", () => {
  const object = { ...pod(), apiVersion: "bus.example.com/v1", kind: "Namespace" };
  const match = matching("Namespace", { namespaces: ["shop"] });
  const policy = policyOf({ match, validate: { deny: {} } }, {}, { namespace: "shop" });
  expect(run(policy, object).status).toBe("fail");
});

test("scans leave out Kubernetes' reviews and events, but not kinds with such names", () => {
  const served = [
    ["authentication.k8s.io", "TokenReview"],
    ["", "Event"],
    ["example.com", "Preview"],
    ["example.com", "Event"],
  ].map(([group = "", kind = ""]) => existingResource({ group, version: "v1", kind }));
  const { rules } = compilePolicy(policyOf({ match: matching("*"), validate: { deny: {} } }));
  expect(new Set(kindsMatched(rules, served))).toEqual(new Set(served.slice(2)));
});
