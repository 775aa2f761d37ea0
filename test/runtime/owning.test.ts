import { expect, test } from "vitest";
import { ConfigMap, Secret } from "../../operator/index.ts";
import { dumpRedis, forTest, sharedCluster, waitFor } from "../support/cluster.ts";
import { apiProxy } from "../support/proxies.ts";
import { NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const { client } = cluster;
const Thing = thingKind();

/** Each Thing owns ConfigMaps `<name>-0` to `<name>-<n>`. */
function owner(exact: "data"[] = []) {
  return stage(cluster, Thing, {
    owns: [ConfigMap],
    backoff: { base: "1h", max: "1h" },
    async reconcile({ metadata, spec }, ctx) {
      for (let index = 0; index <= spec.n; index++) {
        const data = { [spec.note ?? "key"]: "value" };
        await ctx.own(
          ConfigMap,
          { metadata: { name: `${metadata.name}-${index}` }, data },
          { exact },
        );
      }
      await ctx.prune();
      await ctx.status({ n: spec.n, note: spec.note });
    },
  });
}

test("an owned object is repaired after an edit, a deletion or the loss of its label", async () => {
  const s = await owner();
  await s.start(NO_ADMISSION);
  const thing = await s.create("a");
  const child = () => client.get(ConfigMap, s.ref("a-0"));
  const first = await waitFor(child);
  expect(first.metadata.ownerReferences).toMatchObject([
    { uid: thing.metadata.uid, controller: true },
  ]);

  await client.patch(ConfigMap, s.ref("a-0"), { data: { key: "drift", theirs: "kept" } });
  await waitFor(async () => (await child())?.data?.key === "value");
  expect((await child())?.data?.theirs).toBe("kept");
  await client.patch(ConfigMap, s.ref("a-0"), { metadata: { labels: null } });
  await waitFor(async () => (await child())?.metadata.labels);
  await client.delete(ConfigMap, s.ref("a-0"));
  expect((await waitFor(child)).metadata.uid).not.toBe(first.metadata.uid);
});

test("our own writes wake nothing, and a converged system writes nothing and does not grow", async () => {
  const proxy = await forTest(apiProxy(cluster.address));
  const s = await owner();
  await s.start({ ...NO_ADMISSION, ...proxy.runtime });
  const child = await s
    .create("a", { n: 2 })
    .then(() => waitFor(() => client.get(ConfigMap, s.ref("a-2"))));
  await s.converged("a", 2);
  const store = await s.store();
  const children = store.index((await store.presence.catalog())[0]!.watches[1]!.id);
  await waitFor(async () => (await children.read([s.key("a-2")]))[0]?.uid === child.metadata.uid);
  await s.settled();
  expect(s.runsOf("a")).toHaveLength(1);

  const rerun = async (times: number) => {
    for (let round = 0; round < times; round++) {
      const next = s.runsOf("a").length + 1;
      await store.queues.wake("thing", [s.key("a")], "manual");
      await s.ran("a", next);
    }
    await waitFor(async () => (await store.queues.counts("thing")).running === 0);
    return {
      keys: (await store.redis.keys(`${store.keys.prefix}:*`)).filter(
        (key) => !/:(stalled|marker)/.test(key),
      ).length,
      record: JSON.parse((await store.redis.hget(store.keys.book("records", "thing"), s.key("a")))!)
        .runs.length,
    };
  };
  proxy.seen.length = 0;
  expect(await rerun(10)).toEqual(await rerun(10));
  expect(proxy.seen.filter(({ method }) => method !== "GET")).toEqual([]);
});

test("fields that are dropped go, `exact` removes foreign keys, and unwanted children are pruned", async () => {
  const s = await owner(["data"]);
  await s.start(NO_ADMISSION);
  await s.create("a", { n: 2 });
  await s.create("b");
  await s.converged("a", 2);
  await client.patch(Thing, s.ref("a"), { spec: { n: 0, note: "renamed" } });
  await s.converged("a", 0);
  await client.patch(ConfigMap, s.ref("a-0"), { data: { theirs: "x" } });
  await waitFor(async () => !(await client.get(ConfigMap, s.ref("a-0")))?.data?.theirs);
  await s.converged("b", 0);
  const left = await client.list(ConfigMap, { namespace: s.namespace });
  expect(left.map(({ metadata, data }) => [metadata.name, data])).toEqual([
    ["a-0", { renamed: "value" }],
    ["b-0", { key: "value" }],
  ]);
});

test("an object that belongs to someone else is never adopted, and the failure names its owner", async () => {
  const s = await owner();
  const namesake = { apiVersion: Thing.apiVersion, kind: "Thing", name: "c", uid: "earlier" };
  const cases = [
    ["a", [], ", so it was left alone"],
    [
      "b",
      [{ apiVersion: "apps/v1", kind: "Deployment", name: "web", uid: "1" }],
      " but by Deployment web,",
    ],
    ["c", [namesake], " but by an earlier Thing c (UID earlier),"],
  ] as const;
  const operator = await s.start(NO_ADMISSION);
  for (const [name, owners, words] of cases) {
    const theirs = await client.create(ConfigMap, {
      metadata: { ...s.ref(`${name}-0`), ownerReferences: [...owners] },
      data: { key: "theirs" },
    });
    await s.create(name);
    const failure = await waitFor(() =>
      operator.logs.find(({ key, outcome }) => key === s.key(name) && outcome === "error"),
    );
    expect(failure.msg).toContain(
      `ConfigMap ${s.key(`${name}-0`)} exists and is not owned by Thing ${s.key(name)}${words}`,
    );
    expect(await client.get(ConfigMap, theirs.metadata)).toEqual(theirs);
  }
});

test("a Secret's values reach neither Redis nor the logs, even through kubectl's annotation or a refusal", async () => {
  const value = "hunter2-hunter2";
  const encoded = Buffer.from(value).toString("base64");
  const s = await stage(cluster, Thing, {
    owns: [Secret],
    backoff: { base: "1h", max: "1h" },
    async reconcile({ metadata: { name }, spec }, ctx) {
      const annotations = {
        "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify({ value }),
      };
      const body = spec.n === 0 ? { stringData: { value } } : { data: { value: [value] as never } };
      await ctx.own(Secret, { metadata: { name, annotations }, ...body });
      await ctx.status({ n: spec.n });
    },
  });
  const operator = await s.start();
  await s.create("good");
  await s.create("refused", { n: 1 });
  await s.converged("good", 0);
  await waitFor(() => operator.logs.some((entry) => entry.outcome === "error"));
  await s.settled();
  expect((await client.get(Secret, s.ref("good")))?.data).toEqual({ value: encoded });
  const dump = await dumpRedis(s.redisUrl, `*:${s.name}:*`);
  expect(dump).toContain(s.key("good"));
  expect(dump + JSON.stringify(operator.logs)).not.toMatch(new RegExp(`${value}|${encoded}`));
  expect(
    await cluster.kubectl("get", "validatingwebhookconfiguration", s.name, "-o", "json"),
  ).not.toContain("secrets");
});
