import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSuite } from "../../cli/policy/suite.ts";
import { kubeloop, scratch } from "../support/cli.ts";
import { celPolicy, denyIf, matching, pod, policyOf } from "./support.ts";

const EXAMPLE = "examples/policy";

/** A copy of the example suite with one edit. */
async function edited(file: string, from: string | RegExp, to: string) {
  const dir = await scratch();
  await cp(EXAMPLE, dir, { recursive: true });
  await writeFile(join(dir, file), (await readFile(join(dir, file), "utf8")).replace(from, to));
  return dir;
}

test("policy test passes the example, and prints totals as JSON", async () => {
  const { code, stdout } = await kubeloop(["policy", "test", "--json", EXAMPLE]);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { passed: 3, failed: 0, suites: [{ passed: 3 }] },
  ]);
});

test("a wrong patch is shown as a diff, and fails the command", async () => {
  const { code, stdout } = await kubeloop([
    "policy",
    "test",
    await edited("labelled.yaml", "team: shop", "team: bar"),
  ]);
  expect(stdout).toContain('- /metadata/labels/team: "bar"\n    + /metadata/labels/team: "shop"');
  expect(code).toBe(1);
});

test.each([
  ["kyverno-test.yaml", "result: fail", "result: pass", "fail"],
  ["kyverno-test.yaml", "result: pass", "result: fail", "pass"],
  ["kyverno-test.yaml", "rule: no-latest", "rule: other", "no result"],
  ["kyverno-test.yaml", "[floating]", "[absent]", "no object"],
  ["labelled.yaml", "name: pinned", "name: other", "pass"],
])("in %s, %j changed to %j is a mismatch", async (file, from, to, actual) => {
  const report = await runSuite(join(await edited(file, from, to), "kyverno-test.yaml"));
  expect(report).toMatchObject({ passed: 2, failed: 1, mismatches: [{ actual }] });
});

test("a suite that cannot load fails all its results", async () => {
  const report = await runSuite(
    join(await edited("policies.yaml", "pattern:", "patern:"), "kyverno-test.yaml"),
  );
  expect(report).toMatchObject({
    passed: 0,
    failed: 3,
    error: expect.stringMatching(/rule no-latest.*patern/),
  });
});

test("policy apply checks any JSON document, and says what nothing matched", async () => {
  const dir = await scratch();
  const [policy, payload] = [join(dir, "policy.json"), join(dir, "plan.json")];
  const spec = {
    evaluation: { mode: "JSON" },
    validations: [{ expression: "object.cost < 5", message: "Too dear." }],
  };
  await writeFile(policy, JSON.stringify(celPolicy("ValidatingPolicy", "pods", spec)));
  await writeFile(payload, '{"kind": "Plan", "cost": 9}');
  const { stdout, stderr } = await kubeloop([
    "policy",
    "apply",
    policy,
    "--payload",
    payload,
    "-r",
    `${EXAMPLE}/pods.yaml`,
  ]);
  expect(stdout).toContain(`FAIL ${payload}: p: Too dear.`);
  expect(stderr).toBe("Objects that no policy matched (2): Pod shop/pinned, Pod shop/floating\n");
});

test("policy apply reports failures and writes the mutated objects", async () => {
  const output = join(await scratch(), "out.yaml");
  const args = [
    "policy",
    "apply",
    `${EXAMPLE}/policies.yaml`,
    "--resource",
    `${EXAMPLE}/pods.yaml`,
    "-o",
    output,
  ];
  const { code, stdout } = await kubeloop(args);
  expect(stdout).toMatch(
    /^FAIL Pod shop\/floating: pinned-images\/no-latest: Pin each.*\npass: 3, fail: 1,/,
  );
  expect(await readFile(output, "utf8")).toContain("team: shop");
  expect(code).toBe(1);
});

async function applied(policy: object, object: object) {
  const dir = await scratch();
  const [policyFile, objectFile] = [join(dir, "policy.json"), join(dir, "object.json")];
  await writeFile(policyFile, JSON.stringify(policy));
  await writeFile(objectFile, JSON.stringify(object));
  return kubeloop(["policy", "apply", policyFile, "-r", objectFile]);
}

test("policy apply refuses what a cluster would", async () => {
  const validate = denyIf("{{ request.userInfo.username }}", "Equals", "eve");
  const { code, stderr } = await applied(policyOf({ validate }), pod());
  expect(stderr).toMatch(/A cluster would refuse .*spec.background/);
  expect(code).not.toBe(0);
});

test("policy apply puts a Namespace in no namespace", async () => {
  const policy = policyOf({ match: matching("Namespace"), validate: { deny: {} } });
  const shop = { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } };
  expect((await applied(policy, shop)).stdout).toContain("FAIL Namespace shop:");
});

test("policy apply names the kinds of a policy that matched nothing", async () => {
  const policy = policyOf({ match: matching("Pods"), validate: { deny: {} } });
  expect((await applied(policy, pod())).stderr).toContain("p (for Pods)");
});

test("both commands warn of a field that has no effect", async () => {
  const dir = await edited("policies.yaml", "\nspec:", "\nspec:\n  webhookTimeoutSeconds: 30");
  const apply = ["apply", join(dir, "policies.yaml"), "-r", join(dir, "pods.yaml")];
  for (const args of [["test", dir], apply])
    expect((await kubeloop(["policy", ...args])).stderr).toMatch(
      /^Warning: .*: spec.webhookTimeoutSeconds has no effect/,
    );
});

test("a suite with checks that we cannot make does not pass", async () => {
  const dir = await edited("kyverno-test.yaml", "results:", "checks: [{}]\nresults:");
  expect((await runSuite(join(dir, "kyverno-test.yaml"))).error).toContain("checks");
});

test("an object may nest as deeply as Kubernetes allows", async () => {
  const file = join(await scratch(), "deep.json");
  const deep = `${'{"a":'.repeat(9990)}1${"}".repeat(9990)}`;
  await writeFile(file, JSON.stringify(pod({ deep: 0 })).replace('"deep":0', `"deep":${deep}`));
  const policy = await edited("policies.yaml", /---[^]*/, "");
  const args = ["policy", "apply", join(policy, "policies.yaml"), "--resource", file];
  expect(await kubeloop(args)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("pass: 1"),
  });
});
