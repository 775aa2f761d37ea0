import { expect, onTestFinished, test } from "vitest";
import { patternPolicies } from "../../bench/policy-fixtures.ts";
import { samplePod } from "../../bench/reviews.ts";
import { POLICY_KINDS } from "../../controllers/policy/cluster/kinds.ts";
import { ValidatingWebhookConfiguration } from "../../operator/index.ts";
import { dumpRedis, waitFor } from "../support/cluster.ts";
import { postReview, reviewOf } from "../support/reviews.ts";
import { dataOf, enforce, it, maps } from "./harness.ts";
import { configMap, denyIf, deployment, matching, pod, policyOf } from "./support.ts";

async function webhookRules(name: string) {
  const configuration = await it.cluster.client.get(ValidatingWebhookConfiguration, {
    name: "policy",
  });
  const { rules = [] } = configuration!.webhooks!.find((one) => one.name.startsWith(name))!;
  return rules.map(({ resources, operations }) => `${resources!.join()} ${operations!.join()}`);
}

test("Enforce denies a privileged Pod and its Deployment, and the webhook covers only what is in use", async () => {
  const namespace = await it.cluster.namespace();
  const policy = patternPolicies().find(({ metadata }) => metadata.name === "pattern-privileged");
  await it.install(policy);
  const bad = pod(
    { containers: [{ name: "a", image: "a", securityContext: { privileged: true } }] },
    { namespace },
  );
  expect(await it.refusal(bad)).toContain(
    `Pod ${namespace}/web is refused by policy:\n- pattern-privileged/check: The check pattern-privileged failed. (at /spec/containers/0/securityContext/privileged/)`,
  );
  expect(await it.refusal(deployment(bad))).toContain("pattern-privileged/autogen-check");
  await it.create({ ...samplePod(), metadata: { namespace, name: "good" } });
  await it.create({ ...bad, metadata: { namespace: "kube-system", name: "exempt" } });
  expect(await webhookRules("policy-enforce")).toEqual(
    "pods pods/ephemeralcontainers replicationcontrollers daemonsets deployments statefulsets cronjobs jobs"
      .split(" ")
      .map((resource) => `${resource} CREATE,UPDATE`),
  );
  await it.remove(policy);
  await waitFor(async () => (await webhookRules("policy-enforce")).length === 0);
});

test("a policy that could not work is refused when applied", async () => {
  await expect(it.create(policyOf({ verifyImages: [{}] }))).rejects.toThrow(/rule r: verifyImages/);
  const generate = { apiVersion: "v1", kind: "Service", name: "s", namespace: "default", data: {} };
  await expect(it.create(policyOf({ generate }))).rejects.toThrow(
    "add services to the setting policy.write",
  );
});

test("what will have no effect is a warning when applied, and stays in the status", async () => {
  const rule = { match: matching("Node"), validate: { deny: {} } };
  const policy = policyOf(rule, { ...enforce, webhookTimeoutSeconds: 30 });
  const notes = [
    expect.stringContaining("admission passes over Node"),
    expect.stringContaining("spec.webhookTimeoutSeconds has no effect"),
  ];
  const review = reviewOf(POLICY_KINDS[0]!, policy);
  const { warnings } = (await postReview(it.operator, "/webhooks/policy-check", review)).body
    .response;
  expect(warnings).toEqual(notes);
  await it.install(policy);
  expect((await it.get(policy)).status.conditions[0].message).toBe(warnings.join(" "));
});

test("Audit keeps a report that follows the policy, and registers no webhook", async () => {
  const namespace = await it.cluster.namespace();
  const object = await it.create(configMap(namespace, "c", { size: "5" }));
  const limit = (size: string) =>
    policyOf({
      match: maps(namespace),
      validate: { message: "Too big.", pattern: { data: { size } } },
    });
  await it.install(limit("<3"));
  expect(await waitFor(() => it.report(object))).toMatchObject({
    scope: { kind: "ConfigMap", name: "c" },
    summary: { pass: 0, fail: 1 },
    results: [{ policy: "p", rule: "r", result: "fail", message: "Too big. (at /data/size/)" }],
  });
  expect([
    ...(await webhookRules("policy-enforce")),
    ...(await webhookRules("policy-advise")),
  ]).toEqual([]);
  await it.install(limit("<9"));
  await waitFor(async () => (await it.report(object)).summary.pass === 1);
  await it.remove(limit(""));
  await waitFor(async () => !(await it.report(object)));
});

test("an old violation may stay, and only exceptions in the named namespaces count", async () => {
  const namespace = await it.cluster.namespace();
  const old = await it.create(configMap(namespace, "old"));
  const exception = (home: string, name: string) => ({
    apiVersion: "kyverno.io/v2",
    kind: "PolicyException",
    metadata: { name, namespace: home },
    spec: {
      exceptions: [{ policyName: "p", ruleNames: ["r"] }],
      match: maps(namespace, { names: [name] }),
    },
  });
  await it.create(exception(namespace, "self-served"));
  await it.install(
    policyOf({ match: maps(namespace), validate: { pattern: { data: { a: "?*" } } } }, enforce),
    exception("default", "granted"),
  );
  expect(await it.refusal(configMap(namespace, "self-served"))).toContain("p/r");
  await it.patch(old, { data: { b: "1" } });
  await waitFor(() => it.create(configMap(namespace, "granted")));
});

test("generate makes, restores, updates and removes an object, and knows the requester", async () => {
  const rule = (note: string) => ({
    match: matching("Namespace", { selector: { matchLabels: { quota: "yes" } } }),
    generate: {
      apiVersion: "v1",
      kind: "ConfigMap",
      name: "made",
      namespace: "{{ request.object.metadata.name }}",
      synchronize: true,
      data: { data: { [note]: "{{ request.userInfo.username }}" } },
    },
  });
  await it.install(policyOf(rule("owner")));
  // The API server takes up the webhook's new rule a moment after it is stored.
  await waitFor(async () => {
    const probe = await it.create({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { generateName: "probe-" },
    });
    return (await dumpRedis(it.cluster.address.redisUrl, `*${probe.metadata.uid}*`)) !== "[]";
  });
  const trigger = await it.create({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: "tenant", labels: { quota: "yes" } },
  });
  const made = configMap("tenant", "made");
  const { data, metadata } = await waitFor(() => it.get(made));
  expect(data.owner).toMatch(/\w/);
  await it.remove(made);
  expect((await waitFor(() => it.get(made))).metadata.uid).not.toBe(metadata.uid);
  await it.patch(made, { data: { extra: "1" } });
  await waitFor(async () => !("extra" in (await dataOf(made))));
  await it.install(policyOf(rule("creator")));
  await waitFor(async () => expect(await dataOf(made)).toEqual({ creator: data.owner }));
  await it.patch(trigger, { metadata: { labels: { quota: "no" } } });
  await waitFor(async () => !(await it.get(made)));
  await it.patch(trigger, { metadata: { labels: { quota: "yes" } } });
  await waitFor(() => it.get(made));
  await it.remove(policyOf({}));
  await waitFor(async () => !(await it.get(made)));
});

test("a clone follows its source, whose values never reach Redis", async () => {
  const [from, to] = [await it.cluster.namespace(), await it.cluster.namespace()];
  const secret = (namespace: string, value = "") => ({
    ...configMap(namespace, "s", { key: btoa(value) }),
    kind: "Secret",
  });
  await it.create(secret(from, "first-value"));
  const generate = {
    apiVersion: "v1",
    kind: "Secret",
    name: "s",
    namespace: to,
    synchronize: true,
    generateExisting: true,
  };
  await it.install(
    policyOf({
      match: matching("Namespace", { names: [to] }),
      generate: { ...generate, clone: { namespace: from, name: "s" } },
    }),
  );
  await waitFor(async () => (await dataOf(secret(to)))?.key === btoa("first-value"));
  await it.patch(secret(from), { data: { key: btoa("second-value") } });
  await waitFor(async () => (await dataOf(secret(to)))?.key === btoa("second-value"));
  expect(await dumpRedis(it.cluster.address.redisUrl)).not.toContain(btoa("second-value"));
  await it.remove(secret(from));
  await waitFor(async () => !(await it.get(secret(to))));
});

test("mutate-existing loses no write when many triggers share a target", async () => {
  const namespace = await it.cluster.namespace();
  const target = await it.create(configMap(namespace, "target"));
  const names = Array.from({ length: 8 }, (_, index) => `trigger-${index}`);
  for (const name of names) await it.create(configMap(namespace, name));
  const mutate = {
    mutateExistingOnPolicyUpdate: true,
    targets: [{ apiVersion: "v1", kind: "ConfigMap", namespace, name: "target" }],
    patchStrategicMerge: {
      data: { "{{ request.object.metadata.name }}": "{{ target.metadata.name }}" },
    },
  };
  await it.install(policyOf({ match: maps(namespace, { names: ["trigger-*"] }), mutate }));
  await waitFor(async () =>
    expect(await dataOf(target)).toEqual(Object.fromEntries(names.map((name) => [name, "target"]))),
  );
});

test("a Policy reads in its own namespace and nowhere else", async () => {
  const [namespace, vault] = [await it.cluster.namespace(), await it.cluster.namespace()];
  for (const home of [namespace, vault])
    await it.create(configMap(home, "c", { word: `word-of-${home}` }));
  const rule = (name: string, entry: object) => ({
    name,
    match: maps(namespace, { names: [name] }),
    context: [{ name: "c", ...entry }],
    validate: { message: "{{ c.data.word }}", ...denyIf("{{ c.data.word }}", "Equals", "*") },
  });
  const rules = [
    rule("by-path", {
      apiCall: { urlPath: "{{ request.object.data.at }}", default: { data: { word: "none" } } },
    }),
    rule("by-name", { configMap: { name: "c", namespace: "{{ request.object.data.at }}" } }),
  ];
  await it.install(policyOf({}, { ...enforce, rules }, { namespace }));
  const read = (name: string, at: string) => it.refusal(configMap(namespace, name, { at }));
  const base = `/api/v1/namespaces/${namespace}`;
  expect(await read("by-path", `${base}/configmaps/c`)).toContain(`word-of-${namespace}`);
  expect(await read("by-name", namespace)).toContain(`word-of-${namespace}`);
  expect(await read("by-name", vault)).toContain("confined");
  for (const step of ["/..", "/%2e%2e", "/configmaps/..%2f.."])
    expect(await read("by-path", `${base}${step}/${vault}/configmaps/c`)).toContain("confined");
  expect(await read("by-path", "/api/v1/configmaps")).toContain("confined");
});

test("verdicts and patches need no Redis", async () => {
  const namespace = await it.cluster.namespace();
  const match = maps(namespace, {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "*" } },
  });
  const rules = [
    { name: "add", match, mutate: { patchStrategicMerge: { data: { "+(team)": "shop" } } } },
    { name: "check", match, validate: { pattern: { data: { team: "shop" } } } },
  ];
  await it.install(policyOf({}, { ...enforce, rules }));
  await it.cluster.local!.valkey.stop();
  onTestFinished(() => it.cluster.local!.valkey.start());
  expect(await it.refusal(configMap(namespace, "bad", { team: "other" }))).toContain("p/check");
  expect((await waitFor(() => it.create(configMap(namespace, "good")))).data).toEqual({
    team: "shop",
  });
});
