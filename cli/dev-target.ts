import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { homedir } from "node:os";
import type { Installed } from "../functions/configure.ts";
import { clusterIdentity } from "../kube/access.ts";
import { Api } from "../kube/api.ts";
import { KubeClient } from "../kube/client.ts";
import { findCredentials } from "../kube/kubeconfig.ts";
import type { Client } from "../operator/client.ts";
import { findBinaries } from "./cluster/binaries.ts";
import { apiFor } from "./cluster/control-plane.ts";
import { freePort } from "./cluster/daemon.ts";
import { installAccounts, installCrds, issueInto, registerWebhooks } from "./cluster/install.ts";
import { type LocalClusterOptions, startLocalCluster } from "./cluster/local.ts";
import { startValkey } from "./cluster/valkey.ts";

/** The cluster and Redis that `dev` runs an operator against. */
export interface DevTarget {
  client: Client;
  /** For the user's shell. */
  kubeconfig: string;
  kubectl: string;
  /** Runtime settings that lead the operator here. */
  settings: { redisUrl: string } & Record<string, unknown>;
  /** Installs or updates what the operator needs. */
  install(operator: Installed, admission: boolean): Promise<void>;
  stop(): Promise<void>;
}

export async function localTarget(options: LocalClusterOptions): Promise<DevTarget> {
  const cluster = await startLocalCluster(options);
  const { dir, kubeconfig, kubectl, redisUrl } = cluster.address;
  const api = apiFor(cluster.address);
  const client = new KubeClient(api, "kubeloop-dev");
  const own = {
    kubeconfig: join(dir, "functions.kubeconfig"),
    tlsDir: join(dir, "tls"),
    admissionPort: await freePort(),
  };
  const ca = await issueInto(own.tlsDir);
  return {
    client,
    kubeconfig,
    kubectl,
    settings: { ...own, context: "{function}", redisUrl },
    async install(operator, admission) {
      await Promise.all([
        installCrds(client, operator),
        installAccounts(client, cluster.address, operator, own.kubeconfig),
      ]);
      if (admission)
        await registerWebhooks(client, operator, {
          url: `https://127.0.0.1:${own.admissionPort}`,
          ca,
        });
      await cluster.startControllerManager();
    },
    async stop() {
      await api.close();
      await cluster.stop();
    },
  };
}

/** The user's own cluster gets CRDs and nothing else: it could not reach a webhook on loopback. */
export async function contextTarget(
  context: string,
  { parent, progress, signal }: LocalClusterOptions,
): Promise<DevTarget> {
  const api = new Api(findCredentials(undefined, context, process.env));
  await clusterIdentity(api);
  const client = new KubeClient(api, "kubeloop-dev");
  const binaries = await findBinaries(progress, signal);
  await mkdir(parent, { recursive: true });
  const dir = await mkdtemp(join(resolve(parent), "valkey-"));
  const valkey = await startValkey(binaries["valkey-server"], dir, [], signal);
  progress?.(`Using your context ${context}. Webhooks are not registered there`);
  const files = process.env.KUBECONFIG?.split(delimiter) ?? [join(homedir(), ".kube", "config")];
  return {
    client,
    kubeconfig: files.map((file) => resolve(file)).join(delimiter),
    kubectl: binaries.kubectl,
    settings: { context, redisUrl: valkey.url, tlsDir: "" },
    install: (operator) => installCrds(client, operator),
    async stop() {
      await Promise.all([api.close(), valkey.stop()]);
      await rm(dir, { recursive: true, force: true });
    },
  };
}
