import type { TestProject } from "vitest/node";
import { type ClusterAddress, startCluster } from "../../cli/testing.ts";

declare module "vitest" {
  interface ProvidedContext {
    cluster: ClusterAddress;
  }
}

/** One cluster for the whole run. `NO_CLUSTER=1` skips it, for a quick turn on tests that need none. */
export default async function setup(project: TestProject) {
  if (process.env.NO_CLUSTER) return undefined;
  const cluster = await startCluster();
  project.provide("cluster", cluster.address);
  return () => cluster.stop();
}
