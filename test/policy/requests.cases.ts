import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../cli/cluster/daemon.ts";
import { ConfigMap } from "../../operator/index.ts";
import { spawnRun, waitFor } from "../support/cluster.ts";
import { postReview, reviewOf } from "../support/reviews.ts";
import { dataOf, enforce, it, maps } from "./harness.ts";
import { configMap, denyIf, deployment, matching, pod, policyOf, serve } from "./support.ts";

/** Makes `ann` an administrator of a namespace, and returns a kubectl that acts as her there. */
async function annIn(namespace: string) {
  const there = `-n=${namespace}`;
  await it.cluster.kubectl(
    "create",
    "rolebinding",
    "ann",
    there,
    "--clusterrole=cluster-admin",
    "--user=ann",
  );
  return (...args: string[]) => it.cluster.kubectl(...args, there, "--as=ann").catch(String);
}

test("rules match on subresources, deletions and the requester's roles", async () => {
  const namespace = await it.cluster.namespace();
  const ann = await annIn(namespace);
  await it.create(deployment(pod({}, { namespace })));
  const rules = [
    {
      name: "scale",
      match: matching("Deployment/scale", { namespaces: [namespace] }),
      validate: denyIf("{{ request.object.spec.replicas }}", "GreaterThan", 3),
    },
    {
      name: "keep",
      match: {
        any: [
          {
            ...maps(namespace, { operations: ["DELETE"] }).any[0],
            clusterRoles: ["cluster-admin"],
          },
        ],
      },
      validate: { message: "Keep {{ request.object.metadata.name }}.", deny: {} },
    },
  ];
  await it.create(configMap(namespace, "c"));
  await it.install(policyOf({}, { ...enforce, rules }));
  await waitFor(async () =>
    (await ann("delete", "configmap", "c", "--dry-run=server")).includes("p/keep: Keep c."),
  );
  expect(await ann("scale", "deployment", "web", "--replicas=9")).toContain("p/scale");
  expect(await ann("scale", "deployment", "web", "--replicas=2")).toContain("scaled");
});

test("workers learn who made a request, and of a deletion, but nothing of a dry run", async () => {
  const namespace = await it.cluster.namespace();
  const ann = await annIn(namespace);
  const user = "{{ request.userInfo.username }}";
  const rules = [
    {
      name: "who",
      match: maps(namespace, { names: ["c-*"] }),
      validate: { message: `By ${user}.`, deny: {} },
    },
    {
      name: "tombstone",
      match: maps(namespace, { names: ["c-*"], operations: ["DELETE"] }),
      generate: {
        apiVersion: "v1",
        kind: "ConfigMap",
        namespace,
        name: "gone-{{ request.object.metadata.name }}",
        data: { data: { user } },
      },
    },
  ];
  await it.install(policyOf({}, { rules, background: false, emitWarning: true }));
  const probe = ["create", "configmap", "c-probe", "--dry-run=server", "--warnings-as-errors"];
  await waitFor(async () => (await ann(...probe)).includes("p/who: By ann."));
  for (const name of ["c-1", "c-2"]) await ann("create", "configmap", name);
  const stored = await it.get(configMap(namespace, "c-1"));
  expect((await waitFor(() => it.report(stored))).results).toMatchObject([
    { rule: "who", message: "By ann." },
  ]);
  await ann("delete", "configmap", "c-2", "--dry-run=server");
  await ann("delete", "configmap", "c-1");
  expect(await waitFor(() => dataOf(configMap(namespace, "gone-c-1")))).toEqual({ user: "ann" });
  expect(await it.get(configMap(namespace, "gone-c-2"))).toBeUndefined();
});

test("a ClusterPolicy may call out, review access and read global context, within the size limit", async () => {
  const namespace = await it.cluster.namespace();
  const { url, requests } = await serve((response) => response.end('{"word": "hello"}'));
  const post = (key: string, value: unknown) => ({ method: "POST", data: [{ key, value }] });
  const question = { user: "nobody", resourceAttributes: { verb: "get", resource: "secrets" } };
  for (const name of ["a", "b", "c"])
    await it.create(configMap(namespace, name, { text: "x".repeat(900_000) }));
  const kubernetesResource = { version: "v1", resource: "namespaces" };
  await it.create({
    apiVersion: "kyverno.io/v2alpha1",
    kind: "GlobalContextEntry",
    metadata: { name: "all" },
    spec: { kubernetesResource },
  });
  const context = [
    {
      name: "word",
      apiCall: { ...post("name", "{{ request.name }}"), service: { url }, jmesPath: "word" },
    },
    {
      name: "may",
      apiCall: {
        ...post("spec", question),
        urlPath: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
        jmesPath: "status.allowed",
      },
    },
    {
      name: "known",
      globalReference: { name: "all", jmesPath: "contains([].metadata.name, 'default')" },
    },
  ];
  const large = [
    { name: "all", apiCall: { urlPath: `/api/v1/namespaces/${namespace}/configmaps` } },
  ];
  const rules = [
    {
      name: "asks",
      match: maps(namespace),
      context,
      validate: { message: "{{ word }} {{ may }} {{ known }}", deny: {} },
    },
    {
      name: "large",
      match: maps(namespace),
      context: large,
      validate: denyIf("{{ all }}", "Equals", 1),
    },
  ];
  const spec = { ...enforce, rules, background: false };
  await expect(it.create(policyOf({}, spec, { namespace }))).rejects.toThrow(
    "only cluster-wide policies may",
  );
  await it.install(policyOf({}, spec));
  expect(await it.refusal(configMap(namespace, "new"))).toMatch(
    /p\/asks: hello false true\n.*large: .*response is over/,
  );
  expect(requests.at(-1)?.body).toBe('{"name":"new"}');
  expect(requests.at(-1)?.headers).not.toHaveProperty("authorization");
});

test("an object that Kyverno generated is adopted, and a field that we do not know is kept", async () => {
  const namespace = await it.cluster.namespace();
  const trigger = await it.create(configMap(namespace, "trigger"));
  const origin = {
    "policy-name": "p",
    "policy-namespace": "",
    "rule-name": "r",
    "trigger-version": "v1",
    "trigger-kind": "ConfigMap",
    "trigger-namespace": namespace,
    "trigger-uid": trigger.metadata.uid,
  };
  const labels = Object.fromEntries(
    Object.entries(origin).map(([key, value]) => [`generate.kyverno.io/${key}`, value]),
  );
  const made = await it.create(configMap(namespace, "made", { a: "old" }, labels));
  // So that only adoption can explain the change: the trigger is older than the policy.
  const generate = {
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace,
    name: "made",
    synchronize: true,
    data: { data: { a: "new" } },
  };
  const policy = policyOf(
    { match: maps(namespace, { names: ["trigger"] }), generate },
    { schemaValidation: { any: "thing" } },
  );
  await it.install(policy);
  await waitFor(async () => (await dataOf(made)).a === "new");
  expect((await it.get(policy)).spec).toEqual(policy.spec);
});

test("an instance that is new, or was frozen, judges by the present policies", async () => {
  const namespace = await it.cluster.namespace();
  const refusing = (name: string) =>
    policyOf({ match: maps(namespace), validate: { deny: {} } }, enforce, { name });
  await it.install(refusing("before"));
  const runtime = { ...it.operator.runtime, admissionPort: await freePort() };
  const child = spawnRun({
    settings: { ...runtime, controllers: "policy", name: "policy", functions: "admission" },
  });
  await child.ready;
  const review = reviewOf(ConfigMap, configMap(namespace, "c"), { namespace });
  const ask = async () =>
    (await postReview({ ...it.operator, runtime }, "/webhooks/policy-enforce", review)).body
      .response;
  expect((await ask()).status.message).toContain("before/r");

  child.process.kill("SIGSTOP");
  onTestFinished(() => void child.process.kill("SIGCONT"));
  const frozenAt = Date.now();
  await it.install(refusing("during"));
  await waitFor(() => Date.now() - frozenAt > 3100, { what: "a gap that counts as a freeze" });
  const answer = ask();
  child.process.kill("SIGCONT");
  expect((await answer).status.message).toContain("during/r");
});
