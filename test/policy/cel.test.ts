import { describe, expect, test } from "vitest";
import { celPolicies, patternPolicies } from "../../bench/policy-fixtures.ts";
import { samplePod } from "../../bench/reviews.ts";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import {
  applying,
  celPolicy,
  configMap,
  countThenAdd,
  deployment,
  pod,
  policyOf,
  run,
} from "./support.ts";

const validating = (expression: string, spec = {}, metadata = {}) =>
  celPolicy("ValidatingPolicy", "pods", { validations: [{ expression }], ...spec }, metadata);

test.each([
  [
    "object.spec.containers.all(c,\n  c.image.shout())",
    /ValidatingPolicy p: expression 1: line 2, column 11: there is no method shout\(\)/,
  ],
  ["authorizer.path('/')", /column 1: there is no variable authorizer/],
  ["variables.nope", /variables.nope is not declared/],
  ["size(1, 2)", /does not take this many arguments/],
  ["'a'.matches('(?=a)')", /regexp/],
  ["1 +", /column 4: expected a value/],
  [`${"(".repeat(5000)}1${")".repeat(5000)}`, /nests over 100 deep/],
])("refused when compiled: %#", (expression, message) => {
  expect(() => compilePolicy(validating(expression))).toThrow(message);
});

test.each([
  "lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true))) || true",
  `cel.bind(s, 'xxxxxxxx', ${"cel.bind(s, s + s, ".repeat(40)}s == ''${")".repeat(41)}`,
  `cel.bind(l, [1], ${"cel.bind(l, [l, l], ".repeat(40)}l == l${")".repeat(41)}`,
  "lists.range(9000000000).size() > 0",
])("a runaway expression is stopped: %#", (expression) => {
  expect(run(validating(expression)).message).toMatch(/over (its|the) limit/);
});

test.each([
  "!has(object.constructor) && !object.?__proto__.hasValue() && !('toString' in object)",
  "{'__proto__': {'a': 1}}.size() == 1 && !has({'__proto__': {'a': 1}}.a)",
  `!'${"a".repeat(5000)}!'.matches('^(a+)+$')`,
  "object.metadata.name.orValue('x') == 'web'",
  "image('r.io/a/b:1').registry() == 'r.io' && json.unmarshal('[1]')[0] == 1",
  "parseServiceAccount('system:serviceaccount:a:b').Name == 'b'",
  "resource.List('v1', 'configmaps', 'shop').items.map(c, c.data.a) == ['1']",
])("holds: %#", (expression) => {
  expect(
    run(validating(expression), pod(), { objects: [configMap("shop", "c", { a: "1" })] }).status,
  ).toBe("pass");
});

describe("ValidatingPolicy", () => {
  const conditions = (...all: string[]) => ({
    matchConditions: all.map((expression) => ({ name: "c", expression })),
  });

  test("a broken expression is an error, but in a ClusterPolicy a failure", () => {
    expect(run(validating("object.nope")).status).toBe("error");
    expect(
      run(policyOf({ validate: { cel: { expressions: [{ expression: "object.nope" }] } } })).status,
    ).toBe("fail");
  });

  test("a false match condition outweighs a broken one", () => {
    expect(run(validating("false", conditions("object.nope", "false"))).status).toBe("skip");
    expect(run(validating("false", conditions("object.nope"))).status).toBe("error");
    expect(
      run(validating("false", { ...conditions("object.nope"), failurePolicy: "Ignore" })).status,
    ).toBe("skip");
  });

  test("autogen moves the spec but not the namespace", () => {
    const expression = "object.spec.containers.size() == 1 && object.metadata.namespace == 'shop'";
    expect(run(validating(expression), deployment(pod())).status).toBe("pass");
    const none = { autogen: { podControllers: { controllers: [] } } };
    expect(run(validating(expression, none), deployment(pod())).findings).toEqual([]);
  });

  test("an exception skips it, or only lends it values", () => {
    const exception = (spec: object) => ({
      apiVersion: "policies.kyverno.io/v1",
      kind: "PolicyException",
      metadata: { name: "e" },
      spec: { policyRefs: [{ name: "p", kind: "ValidatingPolicy" }], ...spec },
    });
    const policy = validating("object.spec.containers[0].image in exceptions.allowedImages");
    expect(run([policy, exception(conditions("true"))]).status).toBe("skip");
    expect(run([policy, exception(conditions("false"))]).status).toBe("fail");
    expect(run([policy, exception({ images: ["nginx:1.27"] })]).status).toBe("pass");
  });
});

test("a namespaced policy cannot read or generate elsewhere, even behind ||", () => {
  const home = { namespace: "shop" };
  const generate = [{ expression: "generator.Apply('vault', [object])" }];
  for (const policy of [
    validating("resource.Get('v1', 'configmaps', 'vault', 'c').data == {} || true", {}, home),
    celPolicy("GeneratingPolicy", "pods", { generate }, home),
  ])
    expect(run(policy).message).toContain("confined to the namespace shop");
});

test("mutations run in order: keyed lists keep their order, and JSON patches are strict", () => {
  const patch = (expression: string) => ({ patchType: "JSONPatch", jsonPatch: { expression } });
  const mutated = (...mutations: object[]) =>
    run(celPolicy("MutatingPolicy", "pods", { mutations }));
  const { object } = mutated(
    applying("Object{spec: Object.spec{containers: [Object.spec.containers{name: 'side'}]}}"),
    patch("[JSONPatch{op: 'add', path: '/spec/n', value: size(object.spec.containers)}]"),
    patch(
      "[JSONPatch{op: 'remove', path: '/spec/n'}, JSONPatch{op: 'test', path: '/kind', value: 'Job'}]",
    ),
  );
  expect(object.spec).toMatchObject({ n: 2, containers: [{ name: "app" }, { name: "side" }] });
  expect(mutated(patch("[JSONPatch{op: 'add', path: '/a/b', value: 1}]")).status).toBe("error");
});

describe("autogen of a MutatingPolicy", () => {
  const variables = [{ name: "last", expression: "size(object.?spec.containers.value()) - 1" }];
  const expression = `[
    JSONPatch{op: 'add', path: '/spec/containers/' + string(variables.last) + '/tty', value: true},
    JSONPatch{op: 'add', path: '/metadata/labels/of', value: object.metadata.name}]`;
  const patching = {
    variables,
    mutations: [{ patchType: "JSONPatch", jsonPatch: { expression } }],
  };
  const mutated = (spec: object) =>
    run(celPolicy("MutatingPolicy", "pods", spec), deployment(pod()));

  test("leaves controllers alone if it has a JSON patch", () => {
    expect(mutated(patching).findings).toEqual([]);
  });

  test("aims a JSON patch at the template of the controllers that it lists", () => {
    const autogen = { podControllers: { controllers: ["deployments"] } };
    const expected = deployment(pod());
    expected.spec.template.metadata = { labels: { app: "web", of: "web" } };
    expected.spec.template.spec.containers[0].tty = true;
    expect(mutated({ ...patching, autogen }).object).toEqual(expected);
  });

  test("computes variables from the template", () => {
    const mutations = [applying("Object{spec: Object.spec{priority: variables.last}}")];
    expect(mutated({ variables, mutations }).object.spec.template.spec.priority).toBe(0);
  });
});

test.each([
  ["Never", "1"],
  ["IfNeeded", "2"],
])("with reinvocationPolicy %s, a policy counts %s keys", (setting, keys) => {
  const { object } = run(countThenAdd(setting), configMap("shop", "c", { own: "1" }));
  expect(object.metadata.labels).toEqual({ keys });
});

test("the benchmark's two forms of each check agree, and each can fail", () => {
  const securityContext = {
    privileged: true,
    procMount: "Unmasked",
    runAsUser: 0,
    runAsNonRoot: false,
    capabilities: { add: ["SYS_ADMIN"] },
    windowsOptions: { hostProcess: true },
    seLinuxOptions: { type: "spc_t", user: "root" },
    appArmorProfile: { type: "Unconfined" },
    seccompProfile: { type: "Unconfined" },
  };
  const bad = pod({
    hostPID: true,
    volumes: [{ name: "v", hostPath: {} }],
    securityContext: { sysctls: [{ name: "kernel.panic" }] },
    containers: [{ name: "a", ports: [{ hostPort: 80 }], securityContext }],
  });
  const statuses = (object: object) =>
    run([...patternPolicies(), ...celPolicies()], object).findings.map(({ status }) => status);
  expect(statuses(samplePod())).toEqual(Array(34).fill("pass"));
  expect(statuses(bad)).toEqual(Array(34).fill("fail"));
});
