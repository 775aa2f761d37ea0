import { expect, test } from "vitest";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import { celPolicy, denyIf, deployment, pod, policyOf, run } from "./support.ts";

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
