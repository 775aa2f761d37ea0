/** `kubeloop/testing`: run an operator on a real local cluster, and wait for what it should do. */
import { tmpdir } from "node:os";
import { startLocalCluster } from "./cluster/local.ts";
import { TestCluster } from "./test-cluster.ts";

export type { ClusterAddress } from "./cluster/local.ts";
export { type OperatorOptions, TestCluster, type TestOperator } from "./test-cluster.ts";
export { type WaitOptions, waitFor } from "./wait.ts";

/**
 * Starts etcd, kube-apiserver and Valkey on loopback, installing them first if need be. It takes a
 * few seconds, so share one among tests, and call `stop` at the end.
 */
export async function startCluster(): Promise<TestCluster> {
  const local = await startLocalCluster({
    parent: tmpdir(),
    progress: (line) => line.includes("nstalling") && console.error(line),
  });
  return new TestCluster(local.address, local);
}
