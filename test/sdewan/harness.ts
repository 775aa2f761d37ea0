import { afterAll, beforeAll, onTestFinished } from "vitest";
import { findBinaries } from "../../cli/cluster/binaries.ts";
import { freePort } from "../../cli/cluster/daemon.ts";
import { startValkey } from "../../cli/cluster/valkey.ts";
import type { TestOperator } from "../../cli/test-cluster.ts";
import sdewan from "../../controllers/sdewan/index.ts";
import { sharedCluster, waitFor } from "../support/cluster.ts";
import { createSite, type SiteOptions } from "./site.ts";

/**
 * Runs the built-in for a whole file, with a Valkey of its own. It handles every SDEWAN resource in
 * the cluster, so only one file of a suite may call this.
 */
export function useSdewan() {
  const cluster = sharedCluster();
  let port = 0;
  let valkey: Awaited<ReturnType<typeof startValkey>>;
  const harness = {
    cluster,
    operator: undefined as unknown as TestOperator,

    /** Starts the operator, or replaces the running one. */
    async start(settings: object = {}, { crds = false, admission = true } = {}) {
      await harness.operator?.stop();
      const functions = ["bridge", "worker", ...(admission ? ["admission"] : [])];
      harness.operator = await cluster.run(sdewan, {
        crds,
        settings: { port, ...settings },
        runtime: { redisUrl: valkey.url, functions },
      });
    },

    async site(options: Partial<SiteOptions> = {}) {
      return createSite(cluster, { port, defer: onTestFinished, ...options });
    },

    /** Does something, and waits for a run of the CNF that began after it and left nothing to retry. */
    async afterRun(key: string, wake: () => Promise<unknown>) {
      const since = Date.now();
      await wake();
      const isIt = (entry: any) =>
        entry.controller === "sdewan" &&
        entry.key === key &&
        ["ok", "terminal"].includes(entry.outcome) &&
        entry.time - entry.durationMs >= since;
      await waitFor(() => harness.operator.logs.some(isIt), { what: `a run of ${key}` });
    },
  };
  beforeAll(async () => {
    port = await freePort();
    valkey = await startValkey((await findBinaries())["valkey-server"], cluster.address.dir, []);
  });
  afterAll(async () => {
    await harness.operator?.stop();
    await valkey?.stop();
  });
  return harness;
}

export type Harness = ReturnType<typeof useSdewan>;
