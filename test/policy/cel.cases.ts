import { expect, test } from "vitest";
import { ConfigMap } from "../../operator/index.ts";
import { waitFor } from "../support/cluster.ts";
import { postReview, reviewOf } from "../support/reviews.ts";
import { it } from "./harness.ts";
import { celPolicy, configMap, countThenAdd, onlyIn } from "./support.ts";

test("a ValidatingPolicy denies, warns and audits", async () => {
  const namespace = await it.cluster.namespace();
  const policy = (action: string) =>
    celPolicy("ValidatingPolicy", "configmaps", {
      matchConstraints: onlyIn(namespace),
      validationActions: [action],
      variables: [{ name: "size", expression: "quantity(object.data.size)" }],
      validations: [
        {
          expression: "variables.size.isLessThan(quantity('1Gi'))",
          messageExpression: "object.data.size + ' is too big'",
        },
      ],
    });
  const big = configMap(namespace, "big", { size: "2Gi" });
  await it.install(policy("Deny"));
  expect(await it.refusal(big)).toContain("p: 2Gi is too big");
  await it.create(configMap(namespace, "small", { size: "1Mi" }));

  await it.install(policy("Warn"));
  const create = [
    "create",
    "configmap",
    "c",
    `-n=${namespace}`,
    "--from-literal=size=3Gi",
    "--dry-run=server",
  ];
  const printed = () => it.cluster.kubectl(...create, "--warnings-as-errors").catch(String);
  await waitFor(async () => (await printed()).includes("Warning: p: 3Gi is too big"));

  await it.install(policy("Audit"));
  const review = reviewOf(ConfigMap, big, { namespace });
  await waitFor(
    async () =>
      !(await postReview(it.operator, "/webhooks/policy-advise", review)).body.response.warnings,
  );
  const stored = await it.create(big);
  expect((await waitFor(() => it.report(stored))).results).toMatchObject([
    { policy: "p", result: "fail", source: "KyvernoValidatingPolicy", message: "2Gi is too big" },
  ]);
});

test("an unknown function is refused when applied, with its position", async () => {
  const policy = celPolicy("ValidatingPolicy", "pods", {
    validations: [{ expression: "true && shout(1)" }],
  });
  await expect(it.create(policy)).rejects.toThrow("line 1, column 9: there is no function shout()");
});

test("a MutatingPolicy patches new objects, and stored ones when asked", async () => {
  const namespace = await it.cluster.namespace();
  const old = await it.create(configMap(namespace, "old"));
  const expression = "Object{data: {'home': namespaceObject.metadata.name}}";
  const mutations = [{ patchType: "ApplyConfiguration", applyConfiguration: { expression } }];
  const evaluation = { mutateExisting: { enabled: true } };
  await it.install(
    celPolicy("MutatingPolicy", "configmaps", { mutations, evaluation }, { namespace }),
  );
  const fresh = { ...old, metadata: { namespace, generateName: "new-" } };
  await waitFor(async () => (await it.create(fresh)).data?.home === namespace);
  await waitFor(async () => (await it.get(old)).data?.home === namespace);
});

test("a MutatingPolicy that asks for it runs again after a later change", async () => {
  const namespace = await it.cluster.namespace();
  const [count, add] = countThenAdd("IfNeeded", { namespace });
  const fresh = {
    ...configMap(namespace, "", { own: "1" }),
    metadata: { namespace, generateName: "c-" },
  };
  const counted = () => waitFor(async () => (await it.create(fresh)).metadata.labels?.keys === "2");
  await it.install(count, add);
  await counted();
  // Now the change comes from a later webhook, so the second call is the API server's.
  await it.install({ ...add, spec: { ...add.spec, failurePolicy: "Ignore" } });
  await waitFor(async () => {
    const review = reviewOf(ConfigMap, fresh, { namespace });
    const { patch } = (await postReview(it.operator, "/webhooks/policy-reinvoke", review)).body
      .response;
    return !atob(patch).includes("added");
  });
  await counted();
});

test("a GeneratingPolicy creates, and restores", async () => {
  const home = await it.cluster.namespace();
  await it.create(configMap(home, "defaults", { a: "1" }));
  await it.install(
    celPolicy("GeneratingPolicy", "namespaces", {
      matchConstraints: onlyIn("seeded"),
      evaluation: { synchronize: { enabled: true }, generateExisting: { enabled: true } },
      generate: [
        {
          expression: `generator.Apply(object.metadata.name, [resource.Get('v1', 'configmaps', '${home}', 'defaults')])`,
        },
      ],
    }),
  );
  await it.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "seeded" } });
  const copy = configMap("seeded", "defaults");
  expect((await waitFor(() => it.get(copy))).data).toEqual({ a: "1" });
  await it.remove(copy);
  await waitFor(() => it.get(copy));
});
