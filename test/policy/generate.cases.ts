import { expect, test } from "vitest";
import { waitFor } from "../support/cluster.ts";
import { dataOf, it, maps } from "./harness.ts";
import { celPolicy, configMap, onlyIn, policyOf } from "./support.ts";

/** A policy that keeps the ConfigMap `of-<trigger>` beside each trigger. */
function mirroring(namespace: string, name: string, triggers: object, data: object, more = {}) {
  const generate = {
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace,
    name: "of-{{ request.object.metadata.name }}",
    synchronize: true,
    data: { data },
    ...more,
  };
  return policyOf({ match: maps(namespace, triggers), generate }, {}, { name });
}

const REQUEST = "generate.kyverno.io/request";

const gone = (object: any) =>
  waitFor(async () => !(await it.get(object)), { what: `${object.metadata.name} to go` });

test("synchronized objects are repaired and cleaned up after Redis is emptied", async () => {
  const namespace = await it.cluster.namespace();
  const map = (name: string) => configMap(namespace, name);
  const names = ["kept", "early", "late"];
  for (const name of names) await it.create(map(`t-${name}`));
  const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { namespace, name: "q" } };
  const doomed = celPolicy("GeneratingPolicy", "configmaps", {
    matchConstraints: onlyIn(namespace),
    matchConditions: [{ name: "one", expression: "object.metadata.name == 't-kept'" }],
    evaluation: { synchronize: { enabled: true }, generateExisting: { enabled: true } },
    generate: [{ expression: `generator.Apply('${namespace}', [${JSON.stringify(quota)}])` }],
  });
  const by = "{{ request.userInfo.username }}";
  await it.install(doomed, mirroring(namespace, "by", { names: ["t-*"] }, { by }));
  // The triggers are older than the policy, so only a request that was noted can serve them.
  let edits = 0;
  for (const name of names)
    await waitFor(async () => {
      await it.patch(map(`t-${name}`), { data: { edit: String(edits++) } });
      return it.get(map(`of-t-${name}`));
    });
  await waitFor(() => it.get(quota));
  const [kept, late] = [map("of-t-kept"), map("of-t-late")];
  const data = await dataOf(kept);

  const { valkey } = it.cluster.local!;
  await valkey.stop();
  try {
    await Promise.all([it.remove(doomed), it.remove(map("t-early"))]);
    await it.patch(kept, { data: { by: "eve" } });
    // Whoever can edit an object cannot make us believe in another requester.
    const note = (await it.get(late)).metadata.annotations[REQUEST].replace(data.by, "eve");
    await it.patch(late, { metadata: { annotations: { [REQUEST]: note } } });
  } finally {
    // It keeps nothing on disk.
    await valkey.start();
  }
  await Promise.all([gone(quota), gone(map("of-t-early"))]);
  await waitFor(async () => expect(await dataOf(kept)).toEqual(data));

  await it.remove(kept);
  expect(await waitFor(() => dataOf(kept))).toEqual(data);
  expect(await dataOf(late)).toEqual(data);
  await it.remove(map("t-late"));
  await gone(late);
});

test("a generated object sets off no rule, and keeps its random values until the policy changes", async () => {
  const namespace = await it.cluster.namespace();
  const map = (name: string) => configMap(namespace, name);
  const policy = (length: number) =>
    mirroring(
      namespace,
      "p",
      { operations: ["CREATE"] },
      { password: `{{ random('[a-z]{${length}}') }}` },
      { generateExisting: true },
    );
  await it.install(policy(20));
  await it.create(map("a"));
  const first = await waitFor(() => dataOf(map("of-a")));
  // Its labels are put right, which shows that it has been judged again.
  const label = "app.kubernetes.io/managed-by";
  await it.patch(map("of-a"), { metadata: { labels: { [label]: "me" } } });
  await waitFor(async () => (await it.get(map("of-a"))).metadata.labels[label] === "kyverno");
  expect(await dataOf(map("of-a"))).toEqual(first);
  await it.install(policy(30));
  await waitFor(async () => (await dataOf(map("of-a"))).password.length === 30);
  expect(await it.get(map("of-of-a"))).toBeUndefined();
});

test("with skipBackgroundRequests off, a generated object is a trigger", async () => {
  const namespace = await it.cluster.namespace();
  const chained = mirroring(
    namespace,
    "second",
    { names: ["of-a"] },
    {},
    { generateExisting: true },
  );
  chained.spec.rules[0].skipBackgroundRequests = false;
  await it.install(
    mirroring(namespace, "first", { names: ["a"] }, {}, { generateExisting: true }),
    chained,
  );
  await it.create(configMap(namespace, "a"));
  const made = await waitFor(() => it.get(configMap(namespace, "of-of-a")));
  expect(made.metadata.labels["generate.kyverno.io/trigger-name"]).toBe("of-a");
});
