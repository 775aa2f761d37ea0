import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestCluster } from "../../cli/testing.ts";
import { readJournal } from "../soak/checker.ts";
import soak, { itemKind } from "../soak/operator.ts";
import { spawnRun, unique } from "./cluster.ts";

/** The soak's operator, installed under a name of its own, with the means to start its processes. */
export async function fleet(cluster: TestCluster, shared: object = {}) {
  const name = unique("fleet");
  const settings = { group: `${name}.test`, journal: join(cluster.address.dir, `${name}.journal`) };
  writeFileSync(settings.journal, "");
  const Item = itemKind(settings.group);
  const namespace = await cluster.namespace();
  const installation = await cluster.install(soak, { settings, runtime: { ...shared, name } });
  const { client } = cluster;
  return {
    ...installation,
    name,
    watchId: `item/items.${settings.group}`,
    journal: () => readJournal(settings.journal),
    put: (item: string, n: number, workMs = 20) =>
      client.apply(Item, { metadata: { namespace, name: item }, spec: { n, workMs } }),
    remove: (item: string) => client.delete(Item, { namespace, name: item }),
    items: () => client.list(Item, { namespace }),
    start: (functions: string, { file = "operator.ts", release = "", runtime = {} } = {}) =>
      spawnRun({
        file: `test/soak/${file}`,
        settings: { ...installation.runtime, functions, ...runtime },
        set: {
          "soak.group": settings.group,
          "soak.journal": settings.journal,
          ...(release && { "soak.release": release }),
        },
      }),
  };
}
