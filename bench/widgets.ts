import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { apiFor } from "../cli/cluster/control-plane.ts";
import type { Installation } from "../cli/test-cluster.ts";
import { type TestCluster, waitFor } from "../cli/testing.ts";
import type { Api } from "../kube/api.ts";
import { currentVersion, watchBatches } from "../kube/list-watch.ts";
import {
  defineController,
  defineOperator,
  defineResource,
  type ObjectOf,
} from "../operator/index.ts";
import type { Store } from "../queue/store.ts";
import { Contender, type Name } from "./contender.ts";
import { WIDGET } from "./contenders/widget.mjs";
import { type Bench, inParallel, storeOf } from "./suite.ts";
import { cpuMsIn } from "./timing.ts";

const Widget = defineResource(WIDGET);

/** About 1 kB. */
const SETTINGS = Object.fromEntries(
  Array.from({ length: 20 }, (_, index) => [`setting-${index}`, "v".repeat(34)]),
);

export interface Convergence {
  perSecond: number;
  /** Of the contender and of Redis. */
  cpuMsEach: number;
  apiCpuMsEach: number;
  rssMiB: number;
}

/** A namespace of widgets, and the means to set contenders on it. */
export class Field {
  count = 0;
  readonly #bench: Bench;
  readonly #api: Api;
  readonly cluster: TestCluster;
  readonly namespace: string;
  readonly installation: Installation;
  readonly store: Store;
  #revision = 0;

  private constructor(
    bench: Bench,
    cluster: TestCluster,
    namespace: string,
    installation: Installation,
    api: Api,
    store: Store,
  ) {
    [this.#bench, this.cluster, this.namespace, this.installation, this.#api, this.store] = [
      bench,
      cluster,
      namespace,
      installation,
      api,
      store,
    ];
  }

  static async open(bench: Bench, count: number): Promise<Field> {
    const cluster = await bench.cluster();
    const namespace = await cluster.namespace();
    const controller = defineController({
      name: "widget",
      for: Widget,
      filter: { namespace },
      reconcile() {},
    });
    const installation = await cluster.install(
      defineOperator({ name: "bench", controllers: [controller] }),
    );
    const api = apiFor(cluster.address);
    bench.defer(() => api.close());
    const store = await storeOf(bench, cluster, "bench");
    const field = new Field(bench, cluster, namespace, installation, api, store);
    await field.grow(count);
    return field;
  }

  async grow(count: number): Promise<void> {
    await inParallel(this.count, count, 32, async (index) => {
      const name = `w${index}`;
      await this.cluster.client.create(Widget, {
        metadata: { namespace: this.namespace, name },
        spec: { revision: 0, settings: SETTINGS },
      });
    });
    this.count = count;
  }

  /** Contenders with one `tag` agree on what converged means. */
  spawn(name: Name, tag: string, functions = ["bridge", "worker"], more: object = {}): Contender {
    const runtime = { ...this.installation.runtime, functions };
    return new Contender(this.#bench, this.cluster, name, {
      namespace: this.namespace,
      count: this.count,
      tag,
      runtime,
      ...more,
    });
  }

  async redisInfo(...fields: string[]): Promise<number> {
    const info = await this.store.redis.info();
    return fields.reduce(
      (sum, field) => sum + Number(new RegExp(`^${field}:(.+)$`, "m").exec(info)?.[1]),
      0,
    );
  }

  async redisCpuMs(): Promise<number> {
    return 1000 * (await this.redisInfo("used_cpu_sys", "used_cpu_user"));
  }

  /** Starts a loaded contender on an empty Redis, and times it until it has written every status. */
  async converge(contender: Contender, tag: string): Promise<Convergence> {
    await this.store.redis.flushall();
    await contender.loaded;
    const cpuMs = async (): Promise<number> =>
      (await contender.usage()).cpuMs + (await this.redisCpuMs());
    const apiCpuMs = async (): Promise<number> =>
      cpuMsIn(
        await text(
          await this.#api.stream(
            { method: "GET", path: "/metrics", accept: "text/plain" },
            AbortSignal.timeout(30_000),
          ),
        ),
      );
    const apiCpuBefore = await apiCpuMs();
    const cpuBefore = await cpuMs();
    const startedAt = performance.now();
    await Promise.all([contender.message("converged"), contender.start()]);
    const perSecond = this.count / ((performance.now() - startedAt) / 1000);
    const result = {
      perSecond,
      cpuMsEach: ((await cpuMs()) - cpuBefore) / this.count,
      apiCpuMsEach: ((await apiCpuMs()) - apiCpuBefore) / this.count,
      rssMiB: (await contender.usage()).rssMiB,
    };
    for await (const page of this.cluster.client.pages(Widget, { namespace: this.namespace })) {
      if (page.some(({ status }) => status?.tag !== tag))
        throw new Error("A contender said that it had converged, and it had not");
    }
    return result;
  }

  async idle(): Promise<void> {
    await waitFor(
      async () =>
        Object.values(await this.store.queues.backlog(["widget"])).every((count) => count === 0),
      { timeoutMs: 600_000 },
    );
  }

  /** For each of `times` edits to one widget, the ms from sending it to seeing its status. `meanwhile` runs after each is stored. */
  async editLatencies(times: number, name = "w0", meanwhile?: () => void): Promise<number[]> {
    const ref = { namespace: this.namespace, name };
    const over = new AbortController();
    const source = {
      kind: Widget,
      selector: { namespace: this.namespace, fieldSelector: { "metadata.name": name } },
      metadataOnly: false,
    };
    const batches = watchBatches(this.#api, source, {
      resourceVersion: await currentVersion(this.#api, source),
      seconds: 600,
      signal: over.signal,
    });
    await batches.next();
    const latencies: number[] = [];
    while (latencies.length < times) {
      const startedAt = performance.now();
      const { metadata } = await this.cluster.client.patch(Widget, ref, {
        spec: { revision: ++this.#revision },
      });
      meanwhile?.();
      const handled = ({ object }: { object: unknown }): boolean =>
        (object as ObjectOf<typeof Widget>).status?.observedGeneration === metadata.generation;
      while (!((await batches.next()).value as { object: unknown }[]).some(handled));
      latencies.push(performance.now() - startedAt);
    }
    await batches.return(undefined);
    over.abort();
    return latencies;
  }
}

export function newTag(): string {
  return randomUUID().slice(0, 8);
}
