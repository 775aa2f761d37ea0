import { once } from "node:events";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import {
  admit,
  allow,
  ConfigMap,
  defineOperator,
  defineWebhook,
  deny,
  mutate,
  ruleFor,
  validate,
} from "../../operator/index.ts";
import { TRIAGE_QUEUE } from "../../queue/jobs.ts";
import {
  dumpRedis,
  forTest,
  metric,
  ownValkey,
  runOperator,
  sharedCluster,
  unique,
  waitFor,
} from "../support/cluster.ts";
import { apiProxy, refuse, tcpProxy } from "../support/proxies.ts";
import { postReview, reviewOf } from "../support/reviews.ts";
import { latch, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const { client } = cluster;
const Thing = thingKind();
const NO_BRIDGE = { functions: ["admission", "worker"] };

test("with no bridge, hints alone carry creates, generated names, edits, owned objects and deletions", async () => {
  const gone: string[] = [];
  const s = await stage(cluster, Thing, {
    owns: [ConfigMap],
    gone: (key) => void gone.push(key),
    async reconcile({ metadata: { name }, spec: { n } }, ctx) {
      await ctx.own(ConfigMap, { metadata: { name }, data: { n: String(n) } });
      await ctx.status({ n });
    },
  });
  await s.start(NO_BRIDGE);
  await s.create("a").then(() => s.converged("a", 0));
  const { name } = (
    await client.create(Thing, {
      metadata: { namespace: s.namespace, generateName: "g-" },
      spec: {},
    })
  ).metadata;
  await s.converged(name, 0);
  await Promise.all(Array.from({ length: 10 }, (_, index) => s.edit("a", index + 1)));
  await s.converged("a", (await s.get("a"))!.spec.n);
  await client.delete(ConfigMap, s.ref("a"));
  await waitFor(() => client.get(ConfigMap, s.ref("a")));
  await cluster.kubectl(
    "delete",
    "--raw",
    `/apis/${Thing.apiVersion}/namespaces/${s.namespace}/things`,
  );
  await waitFor(() => gone.includes(s.key("a")) && gone.includes(s.key(name)));
  expect(new Set(s.runs.map(({ cause }) => cause))).toEqual(new Set(["admission"]));
});

test("the API server ignores a finalizer added while it asks about a deletion, so hints stay out of those", async () => {
  const [asked, answer] = [latch(), latch()];
  const slow = validate(
    Thing,
    ({ metadata }) => (metadata.name === "raced" ? (asked.open(), answer.opened) : undefined),
    { operations: ["DELETE"] },
  );
  const s = await stage(cluster, Thing, { finalize: () => undefined }, { webhooks: [slow] });
  const { url } = await s.start({ functions: ["admission"] });
  const hints = () => metric(url, "controller_runtime_webhook_requests_total", "thing.hints");
  await waitFor(() => s.create(unique("first")).then(hints).then(Boolean));

  const raced = await s.create("raced");
  const deleting = s.remove("raced");
  await asked.opened;
  expect(await client.addFinalizer(Thing, raced, "kubeloop.io/thing")).toBeDefined();
  answer.open();
  await deleting;
  expect(await s.get("raced")).toBeUndefined();

  await Promise.all([
    s.create("bare"),
    s.create("held", {}, { finalizers: ["kubeloop.io/thing"] }),
  ]);
  const before = await hints();
  await s.remove("bare");
  expect(await hints()).toBe(before);
  await s.remove("held");
  await waitFor(async () => (await hints()) === before + 1);
});

test("an object that such a deletion takes during its first run is still cleaned up", async () => {
  const [asked, reconciling] = [latch(), latch()];
  const cleaned: number[] = [];
  const slow = validate(Thing, () => (asked.open(), reconciling.opened), {
    operations: ["DELETE"],
  });
  const options = {
    async reconcile() {
      reconciling.open();
      await waitFor(async () => !(await s.get("a")));
    },
    finalize: ({ spec }: { spec: { n: number } }) => void cleaned.push(spec.n),
  };
  const s = await stage(cluster, Thing, options, { webhooks: [slow] });
  await s.start({ functions: ["admission"] });
  await s.create("a", { n: 7 });
  const deleting = s.remove("a");
  await asked.opened;
  await s.start({ functions: ["bridge", "worker"] });
  await deleting;
  expect(await waitFor(() => cleaned[0])).toBe(7);
});

test("a resync finds an object that came by a hint and went without one", async () => {
  const gone: string[] = [];
  const s = await stage(cluster, Thing, { gone: (key) => void gone.push(key) });
  const operator = await s.start(NO_BRIDGE);
  await s.create("a").then(() => s.converged("a", 0));
  const { queues } = await s.store();
  await queues.setPaused(TRIAGE_QUEUE, true);
  await operator.unregisterWebhooks();
  await s.remove("a");
  await queues.resync("thing");
  expect(await waitFor(() => gone[0])).toBe(s.key("a"));
});

test("admission is not a commit: dry runs, no-ops, refused writes and forged reviews run nothing, and a slow write converges", async () => {
  const slow = latch();
  const later = validate(Thing, async ({ spec }) =>
    spec.n === 13 ? deny("unlucky") : spec.n === 7 ? slow.opened : undefined,
  );
  const s = await stage(cluster, Thing, {}, { webhooks: [later] });
  const operator = await s.start(NO_BRIDGE);
  await s.create("a").then(() => s.converged("a", 0));
  const store = await s.store();
  await store.queues.setPaused(TRIAGE_QUEUE, true);
  await cluster.kubectl(
    "patch",
    `things.${Thing.group}/a`,
    "-n",
    s.namespace,
    "--type=merge",
    "-p",
    '{"spec":{"n":1}}',
    "--dry-run=server",
  );
  await s.edit("a", 0);
  expect((await store.queues.counts(TRIAGE_QUEUE)).waiting).toBe(0);

  await expect(s.edit("a", 13)).rejects.toThrow("unlucky");
  await expect(s.create("a")).rejects.toThrow("already exists");
  const forged = {
    metadata: { ...s.ref("forged"), uid: "made-up" },
    spec: { note: "a forged body" },
  };
  expect(
    (await postReview(operator, "/webhooks/thing.hints", reviewOf(Thing, forged))).status,
  ).toBe(200);
  expect(await dumpRedis(s.redisUrl, `*:${s.name}:*`)).not.toContain("a forged body");
  await store.queues.setPaused(TRIAGE_QUEUE, false);
  await s.settled();
  expect(s.runs.filter(({ name }) => !name.startsWith("marker"))).toHaveLength(1);

  const editing = s.edit("a", 7);
  await waitFor(async () => (await store.queues.counts(TRIAGE_QUEUE)).running > 0);
  slow.open();
  await editing.then(() => s.converged("a", 7));
});

test("with the bridge alive, a hint that the index has passed costs no read and no run", async () => {
  const proxy = await forTest(apiProxy(cluster.address));
  const s = await stage(cluster, Thing);
  const operator = await s.start(proxy.runtime);
  const store = await s.store();
  const first = await s.create("a");
  await s.converged("a", 0);
  await s.edit("a", 1).then(() => s.converged("a", 1));
  await waitFor(async () => (await store.index(s.watchId).read([s.key("a")]))[0]?.generation === 2);
  await s.settled();
  await store.queues.setPaused(TRIAGE_QUEUE, true);

  // Admission drops the first of these itself. The second shows that it has had time to.
  for (const object of [first, { metadata: { ...s.ref("b"), uid: "u" } }])
    await postReview(operator, "/webhooks/thing.hints", reviewOf(Thing, object));
  const queued = async () =>
    (await store.queues.queue(TRIAGE_QUEUE).getWaiting()).map(({ data }) => (data as any).key);
  await waitFor(async () => (await queued()).includes(s.key("b")));
  expect(await queued()).not.toContain(s.key("a"));

  // A worker drops one that was passed while it waited in the queue.
  const { uid, resourceVersion: after } = first.metadata;
  await store.queues.add(TRIAGE_QUEUE, [
    { type: "hint", watch: s.watchId, key: s.key("a"), uid, after, at: 0 },
  ]);
  proxy.seen.length = 0;
  await store.queues.setPaused(TRIAGE_QUEUE, false);
  await s.settled();
  expect(proxy.seen.filter(({ url }) => url.pathname.endsWith("/a"))).toEqual([]);
  expect(s.runsOf("a")).toHaveLength(2);
});

test("mutating and validating webhooks work through kubectl, and never trap an object", async () => {
  let strict = false;
  const webhooks = [
    mutate(Thing, (thing) => void (thing.spec.note ??= "defaulted")),
    validate(Thing, ({ spec }) => {
      if (spec.n === 500) throw new Error("a bug");
      return strict || spec.n < 0
        ? deny("spec.n must not be negative")
        : admit(...(spec.n > 10 ? ["spec.n is large"] : []));
    }),
  ];
  const s = await stage(cluster, Thing, { finalize: () => undefined }, { webhooks });
  await s.start();
  expect((await s.create("a")).spec.note).toBe("defaulted");
  await expect(s.edit("a", -1)).rejects.toThrow("spec.n must not be negative");
  await expect(s.create("b", { note: "invalid" })).rejects.toThrow(
    `Thing ${s.key("b")} is invalid: spec.note: must not be invalid`,
  );
  await expect(s.edit("a", 500)).rejects.toThrow("The webhook validate-things failed: a bug");
  const patch = [
    "patch",
    `things.${Thing.group}/a`,
    "-n",
    s.namespace,
    "--type=merge",
    "-p",
    '{"spec":{"n":11}}',
  ];
  await expect(cluster.kubectl(...patch, "--warnings-as-errors")).rejects.toThrow(
    "spec.n is large",
  );
  await s.converged("a", 11);
  strict = true;
  await s.remove("a");
  await waitFor(async () => !(await s.get("a")));
});

test("admission starts without Redis, answers while it is silent, and hints again when it is back", async () => {
  const valkey = await ownValkey(cluster);
  const link = await forTest(tcpProxy(valkey.port));
  const s = await stage(
    cluster,
    Thing,
    {},
    { webhooks: [validate(Thing, ({ spec }) => (spec.n < 0 ? deny("negative") : undefined))] },
  );
  await valkey.stop();
  const admission = await s.start({
    functions: ["admission"],
    redisUrl: valkey.url.replace(/\d+$/, String(link.port)),
  });
  await s.create("a");
  await expect(s.edit("a", -1)).rejects.toThrow("negative");
  expect((await fetch(`${admission.url}/readyz`)).status).toBe(200);

  await valkey.start();
  await s.start({ functions: ["worker"], redisUrl: valkey.url });
  await waitFor(() => metric(admission.url, "kubeloop_redis_up").then(Boolean));
  await s.edit("a", 1).then(() => s.converged("a", 1));

  link.silence();
  const review = reviewOf(Thing, { metadata: { ...s.ref("b"), uid: "u" } });
  const answered = await Promise.race([
    postReview(admission, "/webhooks/thing.hints", review),
    once(AbortSignal.timeout(4000), "abort"),
  ]);
  expect(answered).toMatchObject({ body: { response: { allowed: true } } });
});

test("malformed and oversized reviews get a 4xx, a large one is served, and the path needs a secret", async () => {
  const [current, previous] = [unique("current-secret"), unique("previous-secret")];
  const definition = defineOperator({ name: unique("op"), webhooks: [validate(Thing)] });
  const operator = await runOperator(cluster, definition, {
    runtime: { functions: ["admission"], admissionSecrets: [current, previous] },
  });
  const post = (body: unknown, secret = current, headers = {}) =>
    postReview(operator, `/${secret}/webhooks/validate-things`, body, headers);
  const good = reviewOf(Thing, { metadata: { name: "a" }, spec: {} });

  for (const bad of [
    "",
    "{",
    "null",
    "[]",
    { ...good, apiVersion: "v0" },
    { ...good, request: {} },
    reviewOf(Thing, { metadata: 7 }),
  ]) {
    expect((await post(bad)).status).toBe(400);
  }
  expect((await post(good, current, { "content-type": "text/plain" })).status).toBe(415);
  const socket = connect({
    host: "127.0.0.1",
    port: operator.runtime.admissionPort,
    ca: operator.ca,
  });
  socket.write(
    `POST /${current}/webhooks/validate-things HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 9000000\r\n\r\n`,
  );
  expect(String(await once(socket, "data"))).toMatch(/413[^]*the limit is 8388608 bytes/);
  socket.destroy();
  expect((await post(good, "wrong-secret")).status).toBe(404);
  expect((await postReview(operator, "/webhooks/validate-things", good)).status).toBe(404);

  const large = { metadata: { name: "a" }, spec: { note: "x".repeat(3_000_000) } };
  const odd = JSON.stringify(good).replace('"spec":{}', '"spec":{"__proto__":{"n":"polluted"}}');
  for (const fine of [
    good,
    odd,
    reviewOf(Thing, large, { operation: "UPDATE", oldObject: large }),
  ]) {
    expect((await post(fine, previous)).body.response).toEqual({ uid: "r1", allowed: true });
  }
  expect(JSON.stringify(operator.logs)).not.toContain("-secret");
});

test("a controller sets a dynamic webhook's rules, and its cache follows the cluster or refuses to answer", async () => {
  const proxy = await forTest(apiProxy(cluster.address));
  const guard = defineWebhook({
    name: "guard",
    type: "validating",
    rules: "dynamic",
    rbac: [allow(ConfigMap, ["list", "watch"])],
    handle: async (_request, ctx) =>
      (await ctx.cached(ConfigMap, { namespace: s.namespace })).length > 0
        ? deny("frozen")
        : admit(),
  });
  const s = await stage(
    cluster,
    Thing,
    { reconcile: (_thing, ctx) => ctx.setWebhookRules("guard", [ruleFor(Thing, ["UPDATE"])]) },
    { webhooks: [guard] },
  );
  await s.start(proxy.runtime);
  await client.create(ConfigMap, { metadata: s.ref("freeze") });
  await s.create("a");
  let n = 0;
  const verdict = () =>
    s.edit("a", ++n).then(
      () => "admitted",
      (error) => error.message,
    );
  await waitFor(async () => (await verdict()).includes("frozen"));
  await client.delete(ConfigMap, s.ref("freeze"));
  await waitFor(async () => (await verdict()) === "admitted");
  proxy.intercept = (exchange) =>
    exchange.url.pathname.endsWith("configmaps") && refuse(exchange, 503);
  for (const { response } of proxy.watches()) response.destroy();
  expect(await waitFor(async () => /failed.*503/.test(await verdict()))).toBe(true);
});
