import { expect, test } from "vitest";
import * as z from "zod";
import { GATE_KEY } from "../../operator/assemble.ts";
import {
  allow,
  ConfigMap,
  type Context,
  defineGate,
  defineKeyedController,
  defineState,
  Event,
  fieldsChanged,
  keyOf,
  mapConcurrently,
  no,
  requeueAfter,
  Secret,
  StateConflictError,
  sameLabel,
  watch,
  yes,
} from "../../operator/index.ts";
import { dumpRedis, sharedCluster, waitFor } from "../support/cluster.ts";
import { latch, NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const { client } = cluster;
const Thing = thingKind();

test("spec, labels and annotations wake a custom resource, and status does not", async () => {
  const s = await stage(cluster, Thing);
  await s.start(NO_ADMISSION);
  await s.create("a");
  await s.converged("a", 0);
  await client.patch(Thing, s.ref("a"), { status: { note: "by hand" } }, { subresource: "status" });
  await s.settled();
  expect(s.runsOf("a")).toHaveLength(1);
  for (const [index, patch] of [
    { metadata: { labels: { a: "b" } } },
    { metadata: { annotations: { a: "b" } } },
    { spec: { n: 1 } },
  ].entries()) {
    await client.patch(Thing, s.ref("a"), patch);
    await s.ran("a", index + 2);
  }
  await s.converged("a", 1);
  expect((await s.get("a"))?.status).toEqual({ n: 1, note: "by hand", observedGeneration: 2 });
});

test("conditions merge by type, and keep their transition time until they flip", async () => {
  const s = await stage(cluster, Thing, {
    reconcile: ({ spec: { n } }, ctx) =>
      ctx.status({ n, conditions: [{ type: "Ready", status: n > 1, reason: `N${n}` }] }),
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  await s.converged("a", 0);
  const old = {
    status: "False",
    reason: "Old",
    message: "",
    lastTransitionTime: "2020-01-01T00:00:00Z",
  } as const;
  await client.patch(
    Thing,
    s.ref("a"),
    {
      status: {
        conditions: [
          { type: "Theirs", ...old },
          { type: "Ready", ...old },
        ],
      },
    },
    { subresource: "status" },
  );
  await s.edit("a", 1);
  await s.converged("a", 1);
  expect((await s.get("a"))?.status?.conditions).toEqual([
    { type: "Theirs", ...old },
    { type: "Ready", ...old, reason: "N1", observedGeneration: 2 },
  ]);
  await s.edit("a", 2);
  await s.converged("a", 2);
  expect((await s.get("a"))?.status?.conditions?.[1]).toMatchObject({
    status: "True",
    lastTransitionTime: expect.not.stringContaining("2020"),
  });
});

test("a status reports the generation that was reconciled, and never lands on a replacement", async () => {
  const [first, done] = [latch(), latch()];
  const s = await stage(cluster, Thing, {
    async reconcile({ metadata, spec }, ctx) {
      if (spec.n > 0) return;
      await first.opened;
      await ctx.status({ note: "first" });
      if (metadata.name === "replaced") done.open();
    },
  });
  await s.start(NO_ADMISSION);
  for (const name of ["edited", "replaced"]) await s.create(name).then(() => s.ran(name));
  await s.edit("edited", 1);
  await s.remove("replaced");
  await s.create("replaced", { n: 1 });
  first.open();
  await done.opened;
  expect(await waitFor(async () => (await s.get("edited"))?.status)).toEqual({
    note: "first",
    observedGeneration: 1,
  });
  expect((await s.get("replaced"))?.status).toBeUndefined();
});

test("the finalizer is on before the first reconcile, and off only after cleanup succeeds", async () => {
  const before: unknown[] = [];
  const held: unknown[] = [];
  const s = await stage(cluster, Thing, {
    reconcile: (thing) => void before.push(thing.metadata.finalizers),
    async finalize(thing) {
      held.push((await s.get("a"))?.metadata.finalizers?.includes("kubeloop.io/thing"));
      if (held.length <= 2) throw new Error("the cloud is down");
      if (held.length === 3) return requeueAfter(10);
      // Another controller finishes with one of its own meanwhile.
      await client.removeFinalizer(Thing, thing, "other.test/first");
    },
  });
  await s.start(NO_ADMISSION);
  await s.create("a", {}, { finalizers: ["other.test/first", "other.test/second"] });
  await s.ran("a");
  await s.remove("a");
  await waitFor(async () => (await s.get("a"))?.metadata.finalizers?.length === 1);
  expect(before).toEqual([["other.test/first", "other.test/second", "kubeloop.io/thing"]]);
  expect(held).toEqual([true, true, true, true]);
  expect((await s.get("a"))?.metadata.finalizers).toEqual(["other.test/second"]);
});

test("an object that fails its schema fails alone, names the field, does not spin, and can be deleted", async () => {
  const s = await stage(cluster, Thing, { finalize: () => undefined });
  const operator = await s.start(NO_ADMISSION);
  for (const name of ["good", "bad"]) await s.create(name).then(() => s.converged(name, 0));
  await client.patch(Thing, s.ref("bad"), { spec: { note: "invalid" } });
  const event = await waitFor(
    async () => (await client.list(Event, { namespace: s.namespace }))[0],
  );
  expect(event).toMatchObject({
    type: "Warning",
    message: `Thing ${s.key("bad")} is invalid: spec.note: must not be invalid`,
  });
  await s.edit("good", 1).then(() => s.converged("good", 1));
  await s.settled();
  expect(operator.logs.filter((entry) => entry.outcome === "terminal")).toHaveLength(1);
  await s.remove("bad");
  await waitFor(async () => !(await s.get("bad")));
});

test("leaving a label filter counts as gone, and the finalizer is still honoured later", async () => {
  const calls: string[] = [];
  const labels = { managed: "yes" };
  const s = await stage(cluster, Thing, {
    filter: { labels },
    gone: () => void calls.push("gone"),
    finalize: () => void calls.push("finalize"),
  });
  await s.start(NO_ADMISSION);
  await s.create("a", {}, { labels });
  await s.converged("a", 0);
  await client.patch(Thing, s.ref("a"), { metadata: { labels: null }, spec: { n: 1 } });
  await waitFor(() => calls.length > 0);
  await s.remove("a");
  await waitFor(async () => !(await s.get("a")));
  expect(calls.slice(0, 2)).toEqual(["gone", "finalize"]);
  expect(s.runsOf("a")).toHaveLength(1);
});

test("a mapper wakes the old and the new target, and only declared fields are stored", async () => {
  const namespace = await cluster.namespace();
  const map = ({ labels }: { labels: Record<string, string> }) => {
    if (labels.thing === "explode") throw new Error("mapper bug");
    return sameLabel("thing")({ labels, namespace: s.namespace } as never);
  };
  const s = await stage(cluster, Thing, {
    watches: [
      watch(ConfigMap, {
        namespace,
        fields: { data: { mode: true } },
        when: (a, b) => a.labels.thing !== b.labels.thing || fieldsChanged(a, b),
        map,
      }),
    ],
  });
  const operator = await s.start(NO_ADMISSION);
  for (const name of ["a", "b"]) await s.create(name).then(() => s.ran(name));
  const ref = { namespace, name: "config" };
  await client.create(ConfigMap, {
    metadata: { ...ref, labels: { thing: "a" } },
    data: { mode: "declared", other: "undeclared" },
  });
  await s.ran("a", 2);
  await client.patch(ConfigMap, ref, { data: { other: "undeclared too" } });
  await client.patch(ConfigMap, ref, { metadata: { labels: { thing: "b" } } });
  await s.ran("b", 2);
  await s.settled();
  expect(s.runsOf("a").map(({ cause }) => cause)).toEqual(["watch", "mapped", "mapped"]);
  const dump = await dumpRedis(s.redisUrl, `*:${s.name}:*`);
  expect(dump).toContain("declared");
  expect(dump).not.toContain("undeclared");

  await client.patch(ConfigMap, ref, { metadata: { labels: { thing: "explode" } } });
  await waitFor(() => s.runsOf("a").at(-1)?.cause === "resync");
  expect(JSON.stringify(operator.logs)).toContain("mapper bug");
});

test("a lookup runs as a job, and is retried until it succeeds", async () => {
  const namespace = await cluster.namespace();
  let attempts = 0;
  const s = await stage(cluster, Thing, {
    watches: [
      watch(ConfigMap, {
        namespace,
        async lookup(_config, reader) {
          if (++attempts < 3) throw new Error("not yet");
          return (await reader.listMetadata(Thing, { namespace: s.namespace })).map(
            ({ metadata }) => keyOf(metadata),
          );
        },
      }),
    ],
  });
  await s.start(NO_ADMISSION);
  for (const name of ["a", "b"]) await s.create(name).then(() => s.ran(name));
  await client.create(ConfigMap, { metadata: { namespace, name: "config" } });
  await Promise.all([s.ran("a", 2), s.ran("b", 2)]);
  expect(attempts).toBe(3);
});

test("a keyed controller runs its fixed keys, keys that others enqueue, and kinds chosen at run time", async () => {
  const keys: string[] = [];
  const namespace = await cluster.namespace();
  const keyed = defineKeyedController({
    name: "keyed",
    keys: ["fixed"],
    dynamicWatch: {
      labels: { test: namespace },
      map: (object, kind) => `${kind.kind} ${object.name}`,
    },
    rbac: [allow(ConfigMap, ["list", "watch"])],
    reconcile: (key) => void keys.push(key),
  });
  const reconcile = async (_thing: unknown, ctx: Context) => {
    await ctx.enqueue("keyed", "any: text/at all");
    await ctx.watchKinds("keyed", [ConfigMap]);
  };
  const s = await stage(cluster, Thing, { reconcile }, { controllers: [keyed] });
  await s.start(NO_ADMISSION);
  await client.create(ConfigMap, {
    metadata: { namespace, name: "late", labels: { test: namespace } },
  });
  await waitFor(() => keys.includes("fixed"));
  await s.create("a");
  await waitFor(() => keys.includes("ConfigMap late"));
  expect(keys).toEqual(["fixed", "any: text/at all", "ConfigMap late"]);
});

test("shared state is compare-and-set, and refuses what it could not read back", async () => {
  const Counter = defineState("counter", z.number());
  const errors: unknown[] = [];
  const s = await stage(cluster, Thing, {
    async reconcile(_thing, ctx) {
      const [mine, theirs] = [ctx.shared(Counter), ctx.shared(Counter)];
      await mine.get();
      await theirs.set(1);
      for (const value of [2, Number.NaN])
        await mine.set(value).catch((error) => errors.push(error));
      await ctx.status({ n: await mine.get() });
    },
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  await s.converged("a", 1);
  expect(errors).toEqual([expect.any(StateConflictError), expect.any(TypeError)]);
});

test("a closed gate keeps an object's state, whatever wakes it meanwhile", async () => {
  let open = true;
  const gate = defineGate({ name: "switch", check: async () => (open ? yes() : no("it is off")) });
  const s = await stage(cluster, Thing, {
    gate,
    state: z.number(),
    async reconcile({ spec }, ctx) {
      await ctx.status({ n: spec.n, note: String(await ctx.state.get()) });
      await ctx.state.set(7);
    },
  });
  await s.start();
  const store = await s.store();
  const turn = async (to: boolean) => {
    open = to;
    await store.queues.wake("switch", [GATE_KEY], "manual");
    const state = async () => (await store.gate("switch").get())?.members.thing?.state;
    await waitFor(async () => ((await state()) === "registered") === to);
  };
  const outcome = async () => (await store.history.runs("thing", s.key("a")))[0]?.outcome;
  await s.create("a");
  await waitFor(async () => (await outcome()) === "ok");
  await turn(false);
  await s.edit("a", 1);
  await store.queues.wake("thing", [s.key("a")], "manual");
  await waitFor(async () => (await outcome()) !== "ok");
  expect(await outcome()).toBe("gated");
  await turn(true);
  await s.converged("a", 1);
  expect((await s.get("a"))?.status?.note).toBe("7");
});

test("racing updates of one cell all count", async () => {
  const Counter = defineState("counter", z.number());
  const s = await stage(cluster, Thing, {
    async reconcile(_thing, ctx) {
      await Promise.all(
        Array.from({ length: 20 }, () => ctx.shared(Counter).update((n = 0) => n + 1)),
      );
      await ctx.status({ n: await ctx.shared(Counter).get() });
    },
  });
  await s.start(NO_ADMISSION);
  await s.create("a");
  expect(await waitFor(async () => (await s.get("a"))?.status?.n)).toBe(20);
  expect(s.runsOf("a")).toHaveLength(1);
});

test("a name from a spec cannot reach another path or widen a selector", async () => {
  await expect(
    client.get(ConfigMap, { namespace: "default", name: "../secrets/x" }),
  ).rejects.toThrow("not a valid ConfigMap name");
  await expect(client.list(ConfigMap, { labels: { a: "b,c!=d" } })).rejects.toThrow(
    "not a valid label",
  );
  expect(await client.list(ConfigMap, { fieldSelector: { "metadata.name": "a,b=c" } })).toEqual([]);
});

test("a watch cannot declare a Secret's values", () => {
  for (const fields of [
    { data: true },
    { metadata: true },
    { metadata: { annotations: true } },
  ] as const) {
    expect(() => watch(Secret, { fields: fields as never, map: () => "x" })).toThrow(
      "declared fields are stored in Redis",
    );
  }
});

test("mapConcurrently keeps order and its bound, and after a failure leaves no step running", async () => {
  const [started, ended] = [[] as number[], [] as number[]];
  const step = (failing?: number) => async (n: number) => {
    started.push(n);
    expect(started.length - ended.length).toBeLessThanOrEqual(2);
    for (let turn = n; turn < 4; turn++) await new Promise(setImmediate);
    ended.push(n);
    if (n === failing) throw new Error(`step ${n}`);
    return n * 2;
  };
  expect(await mapConcurrently([0, 1, 2, 3], step(), 2)).toEqual([0, 2, 4, 6]);
  started.length = ended.length = 0;
  await expect(mapConcurrently([0, 3, 1, 2], step(3), 2)).rejects.toThrow("step 3");
  expect({ started, ended }).toEqual({ started: [0, 3], ended: [3, 0] });
});
