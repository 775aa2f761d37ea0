import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findBinaries } from "./binaries.ts";
import { type Access, type ControlPlane, prepareControlPlane } from "./control-plane.ts";
import { startValkey, type Valkey } from "./valkey.ts";

/** How to reach a local cluster. It is plain data, so another process can be given it. */
export interface ClusterAddress extends Access {
  dir: string;
  kubeconfig: string;
  kubectl: string;
  redisUrl: string;
}

/** A real etcd, kube-apiserver and Valkey on loopback. No kubelet runs, so pods never start. */
export interface LocalCluster {
  address: ClusterAddress;
  controlPlane: ControlPlane;
  valkey: Valkey;
  /** Starts garbage collection and Deployments. It notices a later CRD up to 40 s late. */
  startControllerManager(): Promise<void>;
  /** Ends every process, and removes the data. */
  stop(): Promise<void>;
}

export interface LocalClusterOptions {
  /** The cluster makes a folder of its own in here. */
  parent: string;
  progress?: (line: string) => void;
  signal?: AbortSignal;
}

export async function startLocalCluster({
  parent,
  progress,
  signal,
}: LocalClusterOptions): Promise<LocalCluster> {
  const binaries = await findBinaries(progress, signal);
  await mkdir(parent, { recursive: true });
  const dir = await mkdtemp(join(resolve(parent), "cluster-"));
  const controlPlane = await prepareControlPlane(binaries, dir);
  const { access, kubeconfig, daemons, ready } = controlPlane;
  let valkey: Valkey | undefined;
  const stop = async (): Promise<void> => {
    await Promise.all([...Object.values(daemons).map((daemon) => daemon.stop()), valkey?.stop()]);
    await rm(dir, { recursive: true, force: true });
  };
  try {
    progress?.("Starting etcd, kube-apiserver and Valkey");
    await daemons.etcd.start(() => true, signal);
    valkey = await startValkey(binaries["valkey-server"], dir, [], signal);
    await daemons.apiServer.start(ready, signal);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    address: { ...access, dir, kubeconfig, kubectl: binaries.kubectl, redisUrl: valkey.url },
    controlPlane,
    valkey,
    startControllerManager: async () =>
      daemons.controllerManager.pid
        ? undefined
        : daemons.controllerManager.start(() => true, signal),
    stop,
  };
}
