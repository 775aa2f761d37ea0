import { expect, test } from "vitest";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import { evaluate } from "../../controllers/policy/engine/evaluate.ts";
import { PolicySet } from "../../controllers/policy/engine/policy-set.ts";
import { subjectOfObject } from "../../controllers/policy/engine/subject.ts";
import { configMap, denyIf, pod, policyOf, run } from "./support.ts";

const doubling = (step: (name: string) => object) => ({
  context: [
    { name: "v0", variable: { value: "xxxxxxxx" } },
    ...Array.from({ length: 60 }, (_, i) => ({ name: `v${i + 1}`, variable: step(`v${i}`) })),
  ],
  validate: denyIf("{{ v60 }}", "Equals", ""),
});
const loop = (depth: number): object =>
  depth === 0
    ? denyIf(1, "Equals", 2)
    : { foreach: [{ list: "request.object.spec.many", ...loop(depth - 1) }] };

test.each<[string, object]>([
  ["text that doubles", doubling((name) => ({ value: `{{ ${name} }}{{ ${name} }}` }))],
  ["lists that double", doubling((name) => ({ jmesPath: `[${name}, ${name}]`, default: "" }))],
  [
    "a pipe that doubles",
    { validate: denyIf(`{{ request${" | [@, @]".repeat(60)} | to_string(@) }}`, "Equals", "") },
  ],
  ["nested loops", { validate: loop(6) }],
  [
    "a random string",
    { validate: denyIf(`{{ random('${"(".repeat(20)}a${")+".repeat(20)}') }}`, "Equals", "") },
  ],
])("%s is an error, and the next policy is unharmed", (_, rule) => {
  const next = policyOf({ validate: { pattern: { kind: "Pod" } } }, {}, { name: "q" });
  const { findings } = run(
    [policyOf(rule), next],
    pod({ many: Array.from({ length: 100 }, () => 1) }),
  );
  expect(findings.map(({ status }) => status)).toEqual(["error", "pass"]);
  expect(findings[0]?.message).toMatch(/over (its|the) limit/);
});

test("a namespace's policies share one allowance, which takes nothing from the cluster's", () => {
  const fine = { validate: { pattern: { kind: "Pod" } } };
  const policies = [
    policyOf({ validate: loop(6) }, {}, { namespace: "shop", name: "a" }),
    policyOf(fine, {}, { namespace: "shop", name: "b" }),
    policyOf(fine, {}, { name: "z" }),
  ];
  const entries = new PolicySet(policies.map((one) => compilePolicy(one))).index(
    ({ name }) => name === "r",
  ).entries;
  const { results } = evaluate(
    entries,
    subjectOfObject(pod({ many: Array(100).fill(1) }), undefined as never),
  );
  expect(results.map(({ status }) => status)).toEqual(["error", "error", "pass"]);
});

test("a regular expression cannot backtrack", () => {
  const validate = denyIf("{{ regex_match('^(a+)+$', request.object.spec.text) }}", "Equals", true);
  expect(run(policyOf({ validate }), pod({ text: `${"a".repeat(5000)}!` })).status).toBe("pass");
});

test("deep nesting is refused in a policy, and is an error in an object", () => {
  const deep = JSON.parse(`${'{"a":'.repeat(5000)}1${"}".repeat(5000)}`);
  expect(() => compilePolicy(policyOf({ validate: { pattern: deep } }))).toThrow(/nested over 128/);
  const { message } = run(
    policyOf({ validate: denyIf("x{{ request.object }}", "Equals", "") }),
    pod(deep),
  );
  expect(message).toMatch(/nested over 128/);
});

test("data is never read as a variable, nor as part of a patch", () => {
  const note = '{{ request.name }}"\n- op: remove\n  path: "/spec';
  const patchesJson6902 =
    '- op: add\n  path: /spec/copy\n  value: "{{ request.object.metadata.annotations.note }}"';
  const { object } = run(
    policyOf({ mutate: { patchesJson6902 } }),
    pod({}, { annotations: { note } }),
  );
  expect(object.spec.copy).toBe(note);
});

test("no key reaches a prototype", () => {
  const patchStrategicMerge = JSON.parse(
    '{"spec":{"__proto__":{"polluted":1},"constructor":{"prototype":{"polluted":1}}}}',
  );
  expect(JSON.stringify(run(policyOf({ mutate: { patchStrategicMerge } })).object)).toContain(
    '"__proto__":{"polluted":1}',
  );
  for (const path of ["/__proto__/polluted", "/constructor/prototype/polluted"])
    run(policyOf({ mutate: { patchesJson6902: `[{op: add, path: ${path}, value: 1}]` } }));
  expect(({} as any).polluted).toBeUndefined();
});

const kind = { apiVersion: "v1", kind: "ConfigMap", name: "c" };
test.each<[string, object]>([
  ["generate", { generate: { ...kind, namespace: "{{ 'vault' }}", data: {} } }],
  ["clone", { generate: { ...kind, namespace: "shop", clone: { namespace: "vault", name: "c" } } }],
  [
    "cloneList",
    {
      generate: { namespace: "shop", cloneList: { namespace: "vault", kinds: ["v1/ConfigMap"] } },
    },
  ],
  [
    "target",
    { mutate: { targets: [{ ...kind, namespace: "vault" }], patchStrategicMerge: { data: {} } } },
  ],
])("a Policy's %s cannot leave its namespace, though a ClusterPolicy's can", (_, rule) => {
  const objects = [configMap("vault", "c")];
  expect(run(policyOf(rule, {}, { namespace: "shop" }), pod(), { objects }).message).toMatch(
    /confined to the namespace shop/,
  );
  expect(run(policyOf(rule), pod(), { objects }).status).toBe("pass");
});
