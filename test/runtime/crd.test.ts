import { expect, test } from "vitest";
import * as z from "zod";
import { installCrds } from "../../cli/cluster/install.ts";
import { assemble } from "../../operator/assemble.ts";
import {
  crdOf,
  defineController,
  defineResource,
  duration,
  Pod,
  toMs,
} from "../../operator/index.ts";
import { sharedCluster, unique } from "../support/cluster.ts";

const cluster = sharedCluster();
const names = { group: `${unique("crd")}.test`, version: "v1", kind: "Sample" };

test("the API server takes every shape that can be rewritten, and keeps and checks the values", async () => {
  const named = z.object({ name: z.string() }).meta({ id: "Named" });
  const Sample = defineResource({
    ...names,
    spec: z.strictObject({
      port: z.union([z.int(), z.string()]),
      mode: z.union([z.literal("a"), z.literal("b")]).default("a"),
      source: z.discriminatedUnion("type", [
        z.object({ type: z.literal("git"), url: z.url() }),
        z.object({ type: z.literal("oci"), tag: z.string().default("latest") }),
      ]),
      mixed: z.union([z.boolean(), z.array(z.string())]),
      loose: z.looseObject({ known: z.string() }),
      anything: z.unknown(),
      bag: z.record(z.string(), z.unknown()),
      counts: z.record(z.string(), z.int().positive()),
      pair: z.tuple([z.string(), z.int()]),
      email: z.email(),
      maybe: z.string().nullable(),
      name: z.string().startsWith("a").regex(/z$/),
      first: named,
      second: named.optional(),
      size: z.string().transform(Number),
    }),
  });
  await installCrds(cluster.client, { resources: [Sample] });
  const namespace = await cluster.namespace();
  const spec = {
    port: "http",
    source: { type: "oci" as const },
    mixed: ["x"],
    loose: { known: "k", more: { deep: 1 } },
    anything: [1, { a: 2 }],
    bag: { a: { b: 1 } },
    counts: { a: 1 },
    pair: ["a", 1] as [string, number],
    email: "a@example.com",
    maybe: null,
    name: "az",
    first: { name: "n" },
    size: "12",
  };
  const create = (change = {}) =>
    cluster.client.create(Sample, {
      metadata: { namespace, generateName: "s-" },
      spec: { ...spec, ...change },
    });
  const stored = await create();
  expect(stored.spec).toEqual({ ...spec, mode: "a" });
  expect(Sample.parse(stored).spec).toMatchObject({ size: 12, source: { tag: "latest" } });
  for (const [field, bad] of Object.entries({
    port: true,
    mode: "c",
    source: { type: "git" },
    counts: { a: 0 },
    pair: ["a"],
    name: "ab",
    first: {},
  })) {
    await expect(create({ [field]: bad })).rejects.toThrow(`spec.${field}`);
  }
});

test("what cannot be rewritten is refused with its field", () => {
  const tree: z.ZodType = z.object({ children: z.array(z.lazy(() => tree)) });
  const crd = (field: z.ZodType) => () =>
    crdOf(defineResource({ ...names, spec: z.object({ outer: z.object({ field }) }) }));
  expect(crd(tree)).toThrow(/Sample.spec.outer.field.* it is recursive/);
  expect(crd(z.string().regex(/^(?!x)/))).toThrow(/Sample.spec.outer.field .* RE2/);
  expect(crd(z.date())).toThrow(/Sample.spec.outer.field .* JSON has no date/);
});

test("mistakes in a definition are named", () => {
  const controller = (options: object) =>
    defineController({ name: "pods", for: Pod, reconcile() {}, ...options });
  const build =
    (...controllers: ReturnType<typeof controller>[]) =>
    () =>
      assemble("op", "", [{ controllers }]);
  expect(build(controller({ name: "My:Pods" }))).toThrow('"My:Pods" is not allowed');
  expect(build(controller({}), controller({}))).toThrow('Two controllers are named "pods"');
  expect(build(controller({ finalise() {} }))).toThrow("has no option `finalise`");
  expect(build(controller as never)).toThrow("controllers[0] is not a controller");
  expect(build(controller({ timeout: "soon" }))).toThrow('Controller "pods" has a bad `timeout`');
  expect(() => defineResource({ ...names, group: "nodots" })).toThrow("group: must be a domain");
});

test("the API server checks a duration, and selects by a declared field", async () => {
  const Backup = defineResource({
    ...names,
    kind: "Backup",
    spec: z.object({ tenant: z.string(), every: duration.default("1h30m") }),
    selectableFields: ["spec.tenant"],
  });
  await installCrds(cluster.client, { resources: [Backup] });
  const namespace = await cluster.namespace();
  const create = (name: string, every?: string) =>
    cluster.client.create(Backup, { metadata: { namespace, name }, spec: { tenant: name, every } });
  const [a, b] = await Promise.all([create("a"), create("b", "1.5s20ms")]);
  expect([toMs(a.spec.every), toMs(b.spec.every)]).toEqual([5_400_000, 1520]);
  await expect(create("c", "soon")).rejects.toThrow("spec.every");
  const fieldSelector = { "spec.tenant": "b" };
  expect(await cluster.client.list(Backup, { namespace, fieldSelector })).toEqual([b]);
});
