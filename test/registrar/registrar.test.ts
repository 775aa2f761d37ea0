import { expect, test } from "vitest";
import * as z from "zod";
import { Garden } from "../../controllers/registrar/garden.ts";
import { PROTECTION } from "../../controllers/registrar/garden-reference.ts";
import registrar from "../../controllers/registrar/index.ts";
import { referencesOf } from "../../controllers/registrar/references.ts";
import { VerticalPodAutoscaler as Vpa } from "../../controllers/registrar/vpa-eviction-requirements.ts";
import {
  ConfigMap,
  CustomResourceDefinition,
  crdOf,
  defineResource,
  Event,
  type Resource,
  Secret,
} from "../../operator/index.ts";
import {
  forTest,
  ownValkey,
  redisClient,
  runOperator,
  sharedCluster,
  storeOf,
  unique,
  waitFor,
} from "../support/cluster.ts";
import { apiProxy, refuse } from "../support/proxies.ts";
import { BRISK, NO_ADMISSION } from "../support/things.ts";

const cluster = sharedCluster();
const { client } = cluster;
const GARDEN = { name: "local" };
const VPA = "vpa-eviction-requirements";

/** The real CRDs belong to other projects. These take any spec. */
async function installLoosely({ group, version, kind, scope }: Resource) {
  const loose = defineResource({ group, version, kind, scope, spec: z.looseObject({}) });
  const crd = crdOf(loose);
  crd.metadata.annotations = { "api-approved.kubernetes.io": "unapproved, for tests" };
  await cluster.apply([crd]);
  await waitFor(() => client.list(loose));
}

async function start(runtime: Record<string, unknown> = {}, existing?: string) {
  const name = unique("registrar");
  const namespace = existing ?? (await cluster.namespace("garden"));
  const operator = await runOperator(cluster, registrar, {
    settings: { gardenNamespace: namespace },
    runtime: { name, ...BRISK, ...runtime },
  });
  const store = await storeOf(cluster, name, operator.runtime.redisUrl);
  const record = () => store.gate("registrar").get();
  return {
    operator,
    namespace,
    store,
    record,
    becomes: (member: string, state: string, reason = "") =>
      waitFor(
        async () => {
          const entry = (await record())?.members[member];
          return (
            entry?.state === state &&
            entry.reason.includes(reason) &&
            !entry.cleanupPending &&
            !entry.backfillPending
          );
        },
        { what: `${member} to be ${state}` },
      ),
    lastRun: async (controller: string, key: string) =>
      (await store.history.runs(controller, key))[0],
    protects: (...names: string[]) =>
      waitFor(async () => {
        const all = [
          ...(await client.list(Secret, { namespace })),
          ...(await client.list(ConfigMap, { namespace })),
        ];
        expect(
          all
            .filter(({ metadata }) => metadata.finalizers?.includes(PROTECTION))
            .map(({ metadata }) => metadata.name),
        ).toEqual(names);
        return true;
      }),
  };
}

function plant(secrets: string[], metadata = {}) {
  const spec = {
    dns: { providers: secrets.map((name) => ({ secretRef: { name } })) },
    resources: [{ resourceRef: { apiVersion: "v1", kind: "ConfigMap", name: "config" } }],
  };
  return client.apply(Garden, { metadata: { ...GARDEN, ...metadata }, spec });
}

async function stock(namespace: string) {
  for (const name of ["one", "two", "other"])
    await client.create(Secret, {
      metadata: { namespace, name, finalizers: ["gardener.cloud/reference-protection"] },
    });
  await client.create(ConfigMap, { metadata: { namespace, name: "config" } });
}

const gardenGone = () => waitFor(async () => !(await client.get(Garden, GARDEN)));

test("references are protected from a Garden's arrival until its teardown is over", async () => {
  const { namespace, becomes, protects, record, lastRun } = await start();
  await stock(namespace);
  await becomes("garden-reference", "waiting", "no Garden exists");
  await installLoosely(Garden);
  await plant(["one", "late"], { finalizers: ["gardener.cloud/operator"] });
  await protects("one", "config");
  expect((await client.get(Garden, GARDEN))?.metadata.finalizers).toContain(PROTECTION);
  await waitFor(async () =>
    (await client.list(Event, { namespace: "default" })).some(({ message }) =>
      message?.includes(`${namespace}/late does not exist`),
    ),
  );

  await becomes(VPA, "waiting", "verticalpodautoscalers.autoscaling.k8s.io");
  const pass = await waitFor(async () => {
    const run = await lastRun("registrar", "cluster");
    return run?.cause === "timer" && run;
  });
  expect(pass.nextAt! - pass.startedAt - pass.durationMs).toBe(2000);

  await client.create(Secret, { metadata: { namespace, name: "late" } });
  await protects("late", "one", "config");
  await client.delete(Garden, GARDEN);
  await client.patch(Garden, GARDEN, {
    spec: { dns: { providers: [{ secretRef: { name: "two" } }] } },
  });
  await protects("two", "config");
  const { epoch } = (await record())!;

  await client.removeFinalizer(
    Garden,
    (await client.get(Garden, GARDEN))!,
    "gardener.cloud/operator",
  );
  await Promise.all([
    protects(),
    gardenGone(),
    becomes("garden-reference", "waiting", "no Garden exists"),
  ]);
  expect((await record())?.epoch).toBe(epoch + 1);
  expect((await client.get(Secret, { namespace, name: "two" }))?.metadata.finalizers).toEqual([
    "gardener.cloud/reference-protection",
  ]);
});

test("VPAs are backfilled when their CRD arrives, follow their annotations, and wait again when it goes", async () => {
  await installLoosely(Garden);
  const { namespace, becomes, lastRun, store } = await start();
  const put = (name: string, restriction: string, window?: string, managed = true) =>
    client.apply(Vpa, {
      metadata: {
        namespace,
        name,
        labels: managed
          ? { "autoscaling.gardener.cloud/eviction-requirements": "managed-by-controller" }
          : {},
        annotations: {
          "eviction-requirements.autoscaling.gardener.cloud/downscale-restriction": restriction,
          ...(window && { "shoot.gardener.cloud/maintenance-window": window }),
        },
      },
      spec: {},
    });
  const requirements = async (name: string) =>
    (await client.get(Vpa, { namespace, name }))?.spec?.updatePolicy?.evictionRequirements;
  const clock = (hours: number) =>
    `${new Date(Date.now() + hours * 3600_000).toISOString().slice(11, 19).replaceAll(":", "")}+0000`;

  await installLoosely(Vpa);
  await Promise.all([
    put("early", "never"),
    put("foreign", "never", undefined, false),
    put("malformed", "in-maintenance-window-only", "tonight"),
  ]);
  await becomes(VPA, "waiting", "no Garden exists");
  expect(await requirements("early")).toBeUndefined();
  await plant([]);
  expect(await waitFor(() => requirements("early"))).toEqual([
    { resources: ["memory", "cpu"], changeRequirement: "TargetHigherThanRequests" },
  ]);

  await put("early", "in-maintenance-window-only", `${clock(-1)},${clock(1)}`);
  await waitFor(async () => !(await requirements("early")));
  const nextAt = await waitFor(async () => (await lastRun(VPA, `${namespace}/early`))?.nextAt);
  expect(Math.round((nextAt - Date.now()) / 60_000)).toBe(55);
  const warning = await waitFor(async () => (await client.list(Event, { namespace }))[0]);
  expect(warning).toMatchObject({
    type: "Warning",
    message: expect.stringContaining('maintenance-window is "tonight"'),
  });
  expect(await waitFor(() => lastRun(VPA, `${namespace}/malformed`))).toMatchObject({
    outcome: "terminal",
    nextAt: undefined,
  });
  expect([await requirements("foreign"), await requirements("malformed")]).toEqual([
    undefined,
    undefined,
  ]);

  await client.delete(Garden, GARDEN).then(gardenGone);
  await waitFor(async () => (await store.history.failingCount(VPA)) === 0);
  await plant([]);
  await becomes(VPA, "registered");
  await client.delete(CustomResourceDefinition, {
    name: "verticalpodautoscalers.autoscaling.k8s.io",
  });
  await becomes(VPA, "waiting", "is not served");
  const [watch] = (await store.presence.catalog()).find(({ name }) => name === VPA)!.watches;
  await waitFor(async () => !(await store.index(watch!.id).status()).holder);
  await client.delete(Garden, GARDEN).then(gardenGone);
});

test("an error deregisters nothing, a lost record is rebuilt, and a Garden removed by force is cleaned up after", async () => {
  await installLoosely(Garden);
  const [proxy, valkey] = [await forTest(apiProxy(cluster.address)), await ownValkey(cluster)];
  const runtime = { ...NO_ADMISSION, ...proxy.runtime, redisUrl: valkey.url };
  const { operator, namespace, becomes, protects, record, lastRun, store } = await start(runtime);
  await stock(namespace);
  const { metadata } = await plant(["one"]);
  await protects("one", "config");

  proxy.intercept = (exchange) =>
    exchange.url.pathname.endsWith("/gardens") && refuse(exchange, 403);
  await store.queues.wake("registrar", ["cluster"], "manual");
  await waitFor(async () => (await lastRun("registrar", "cluster"))?.outcome === "error");
  expect(await record()).toMatchObject({
    subject: { uid: metadata.uid },
    members: { "garden-reference": { state: "registered" } },
  });

  proxy.intercept = (exchange) =>
    exchange.url.pathname === "/apis/autoscaling.k8s.io/v1" && refuse(exchange, 500);
  await redisClient(valkey.url).flushall();
  await Promise.all([becomes("garden-reference", "registered"), becomes(VPA, "failed", "500")]);
  proxy.intercept = () => false;

  await operator.stop();
  await client.patch(Garden, GARDEN, { metadata: { finalizers: null } });
  await client.delete(Garden, GARDEN);
  await start(runtime, namespace);
  await protects();
});

test("every place in which a Garden can name a Secret or ConfigMap is read", () => {
  const server = (prefix: string) => ({
    admissionPlugins: [
      { kubeconfigSecretName: `${prefix}-plugin` },
      { kubeconfigSecretName: "" },
      {},
    ],
    auditWebhook: { kubeconfigSecretName: `${prefix}-audit` },
    auditConfig: { auditPolicy: { configMapRef: { name: `${prefix}-policy` } } },
  });
  const kubeAPIServer = {
    ...server("kube"),
    sni: { secretName: "sni" },
    authentication: { webhook: { kubeconfigSecretName: "authn" } },
    structuredAuthentication: { configMapName: "authn" },
    structuredAuthorization: { configMapName: "authz", kubeconfigs: [{ secretName: "authz" }] },
  };
  const spec = {
    dns: { providers: [{ secretRef: { name: "dns" } }, { secretRef: { name: "dns" } }] },
    resources: [
      ["v1", "Secret"],
      ["v1", "ConfigMap"],
      ["other/v1", "Secret"],
    ].map(([apiVersion, kind]) => ({
      resourceRef: { apiVersion, kind, name: `${apiVersion}-${kind}` },
    })),
    virtualCluster: {
      etcd: { main: { backup: { secretRef: { name: "backup" } } } },
      kubernetes: { kubeAPIServer },
      gardener: { gardenerAPIServer: server("gardener"), gardenerDashboard: null },
    },
  };
  const names = (kind: "Secret" | "ConfigMap") =>
    [...referencesOf({ spec } as Garden, kind)].sort().join(" ");
  expect(names("Secret")).toBe(
    "authn authz backup dns gardener-audit gardener-plugin kube-audit kube-plugin sni v1-Secret",
  );
  expect(names("ConfigMap")).toBe("authn authz gardener-policy kube-policy v1-ConfigMap");
});
