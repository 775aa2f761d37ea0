import { createInterface } from "node:readline";
import { RunProcess } from "../cli/child.ts";
import { type TestCluster, waitFor } from "../cli/testing.ts";
import definition from "../controllers/app-configuration/index.ts";
import { Provider } from "../controllers/app-configuration/provider.ts";
import { mapConcurrently, Secret } from "../operator/index.ts";
import { type Azure, startAzure } from "../test/app-configuration/azure/index.ts";
import type { Store } from "../test/app-configuration/azure/store.ts";
import { type Row, ratio } from "./report.ts";
import { interleave, type Suite } from "./suite.ts";

const PROVIDERS = 1000;
const PATIENCE = { timeoutMs: 300_000 };

interface Rig {
  cluster: TestCluster;
  azure: Azure;
  /** The latest run of each key, as the worker logged it. */
  runs: Map<string, { outcome: string; durationMs: number; msg: string }>;
  /** Kills the one process that holds every worker, and starts another. */
  restart(): Promise<void>;
}

/** A store of `count` settings, and a way to create providers for it in a namespace of its own. */
async function site({ cluster, azure }: Rig, count: number, valueBytes: number) {
  const store = azure.store();
  for (let n = 0; n < count; n++)
    store.set({ key: `group${n % PROVIDERS}.setting${n}`, value: "v".repeat(valueBytes) });
  const namespace = await cluster.namespace();
  const stringData = { azure_app_configuration_connection_string: store.connectionString };
  await cluster.client.create(Secret, { metadata: { namespace, name: "store" }, stringData });
  const create = async (name: string, configMapData?: object, configuration?: object) => {
    const target = { configMapName: name, configMapData };
    const spec = { connectionStringReference: "store", target, configuration };
    await cluster.client.create(Provider, { metadata: { namespace, name }, spec });
    return `${namespace}/${name}`;
  };
  return { store, create };
}

async function firstSync(rig: Rig, count: number, valueBytes: number, options?: object) {
  const key = await (await site(rig, count, valueBytes)).create("large", options);
  return waitFor(() => rig.runs.get(key), PATIENCE);
}

async function size(rig: Rig, rounds: number): Promise<Row[]> {
  const rows: Row[] = [];
  for (const type of ["default", "json", "yaml"]) {
    const options = type === "default" ? undefined : { type, key: "f", separator: "." };
    const load = (count: number) => async () => {
      const run = await firstSync(rig, count, 40, options);
      if (run.outcome !== "ok") throw new Error(run.msg);
      return run.durationMs;
    };
    const contenders = { "1,000 settings": load(1000), "10,000 settings": load(10_000) };
    await interleave(1, contenders);
    const samples = await interleave(rounds, contenders);
    const checks = [ratio(samples, "10,000 settings", "1,000 settings", { atMost: 12 })];
    rows.push({ name: `App Configuration, full load as ${type}`, unit: "ms", samples, checks });
  }
  const refused = await firstSync(rig, 10_000, 200);
  if (!refused.msg.includes("(1 MiB)")) throw new Error(`Not refused for its size: ${refused.msg}`);
  const samples = { "10,000 settings, 2 MiB": [refused.durationMs] };
  return [...rows, { name: "App Configuration, refusing what cannot fit", unit: "ms", samples }];
}

/** Counted by the API server, so that a write which changes nothing counts too. */
async function targetWrites(cluster: TestCluster): Promise<number> {
  const lines = (await cluster.kubectl("get", "--raw", "/metrics")).split("\n");
  const write =
    /^apiserver_request_total.*resource="(configmaps|secrets)".*verb="(?!GET|LIST|WATCH)/;
  return lines.reduce(
    (sum, line) => sum + (write.test(line) ? Number(line.split(" ").at(-1)) : 0),
    0,
  );
}

/** Does something, and counts what it costs until every provider has asked the store again. */
async function round(
  rig: Rig,
  store: Store,
  name: string,
  action?: () => Promise<void>,
): Promise<Row> {
  const before = await targetWrites(rig.cluster);
  if (before < PROVIDERS) throw new Error("The API server's metrics do not show the first writes.");
  store.calls.length = 0;
  await action?.();
  const askers = () => new Set(store.calls.map(({ url }) => url.searchParams.get("key"))).size;
  await waitFor(() => askers() === PROVIDERS, PATIENCE);
  const conditional = store.calls.filter(({ status }) => status === 304).length;
  const other = store.calls.length - conditional;
  const writes = (await targetWrites(rig.cluster)) - before;
  return {
    name: `App Configuration, 1,000 providers on a 30 s refresh, ${name}`,
    unit: "requests",
    samples: {
      "answered 304": [conditional],
      "other store requests": [other],
      "writes to targets": [writes],
    },
    checks: [
      { label: "other store requests", value: other, atMost: 0 },
      { label: "writes to targets", value: writes, atMost: 0 },
    ],
  };
}

async function fleet(rig: Rig): Promise<Row[]> {
  const { store, create } = await site(rig, PROVIDERS * 5, 40);
  const refresh = { enabled: true, interval: "30s" };
  const keys = await mapConcurrently(Array(PROVIDERS).keys(), (n) =>
    create(`p${n}`, undefined, { selectors: [{ keyFilter: `group${n}.*` }], refresh }),
  );
  await waitFor(() => keys.every((key) => rig.runs.get(key)?.outcome === "requeue"), PATIENCE);
  return [
    await round(rig, store, "idle"),
    await round(rig, store, "across kill -9", () => rig.restart()),
  ];
}

const appConfiguration: Suite = async (bench) => {
  const cluster = await bench.cluster();
  const azure = await startAzure(cluster.address.dir);
  bench.defer(() => azure.stop());
  const { runtime } = await cluster.install(definition);
  const settings = {
    ...runtime,
    name: definition.name,
    controllers: definition.name,
    functions: "bridge,worker",
    logRuns: true,
  };
  let child: RunProcess | undefined;
  bench.defer(() => child?.stop());
  const rig: Rig = {
    cluster,
    azure,
    runs: new Map(),
    async restart() {
      child?.process.kill("SIGKILL");
      await child?.exited;
      child = new RunProcess({ settings, set: azure.set, env: azure.env, stdio: "pipe" });
      for (const input of [child.process.stdout!, child.process.stderr!]) {
        createInterface({ input }).on("line", (line) => {
          const entry = /^\{.*"outcome".*\}$/.test(line) && JSON.parse(line);
          if (entry) rig.runs.set(entry.key, entry);
        });
      }
      await child.ready;
    },
  };
  await rig.restart();
  return [...(await size(rig, bench.rounds)), ...(await fleet(rig))];
};

export default appConfiguration;
