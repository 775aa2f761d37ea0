import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { RunProcess } from "../../cli/child.ts";
import { findBinaries } from "../../cli/cluster/binaries.ts";
import { writeKubeconfig } from "../../cli/cluster/control-plane.ts";
import { freePort } from "../../cli/cluster/daemon.ts";
import { registerWebhooks } from "../../cli/cluster/install.ts";
import { startValkey, type Valkey } from "../../cli/cluster/valkey.ts";
import { startCluster, waitFor } from "../../cli/testing.ts";
import { tcpProxy } from "../support/proxies.ts";
import soak, { itemKind } from "./operator.ts";

export const ROLES = [
  "bridge",
  "bridge",
  "admission",
  "admission",
  "worker",
  "worker",
  "worker",
] as const;

/** A cluster, and seven kubeloop processes with default settings that reach it and Redis through relays. */
export async function startWorld(env: NodeJS.ProcessEnv) {
  const cluster = await startCluster();
  const { dir } = cluster.address;
  const settings = { group: "soak.test", journal: join(dir, "journal") };
  writeFileSync(settings.journal, "");
  const { operator, runtime, ca } = await cluster.install(soak, { settings });
  const binary = (await findBinaries())["valkey-server"];
  const { password } = cluster.local!.valkey;
  const newValkey = (...config: string[]) =>
    startValkey(binary, dir, [
      `requirepass ${password}`,
      `masterauth ${password}`,
      "repl-diskless-sync-delay 0",
      ...config,
    ]);
  const connect = ({ port }: Valkey) =>
    new Redis({ host: "127.0.0.1", port, password }).on("error", () => {});
  const redis = { server: await newValkey() };

  const admissionPorts = await Promise.all(ROLES.map(() => freePort()));
  const relays = {
    redis: await tcpProxy(redis.server.port),
    api: await tcpProxy(Number(new URL(cluster.address.server).port)),
    admission: await tcpProxy(...admissionPorts.filter((_, slot) => ROLES[slot] === "admission")),
  };
  const kubeconfig = join(dir, "relayed.kubeconfig");
  await writeKubeconfig(
    kubeconfig,
    { ...cluster.address, server: `https://127.0.0.1:${relays.api.port}` },
    { relayed: cluster.address.token },
  );
  await registerWebhooks(cluster.client, operator, {
    url: `https://127.0.0.1:${relays.admission.port}`,
    ca,
  });

  let stopping = false;
  const crashes: string[] = [];
  const processes: RunProcess[] = [];
  /** Like a kubelet, it starts again whatever exits. */
  function launch(slot: number) {
    const redisUrl = `redis://:${password}@127.0.0.1:${relays.redis.port}`;
    const child = new RunProcess({
      file: "test/soak/operator.ts",
      settings: {
        ...runtime,
        kubeconfig,
        context: "relayed",
        redisUrl,
        functions: ROLES[slot],
        admissionPort: admissionPorts[slot],
        logLevel: "silent",
      },
      set: { "soak.group": settings.group, "soak.journal": settings.journal },
      env: {
        ...env,
        NODE_OPTIONS: `--expose-gc --import=${new URL("collect-garbage.mjs", import.meta.url).href} ${env.NODE_OPTIONS ?? ""}`,
      },
      stdio: "pipe",
    });
    let output = "";
    child.process.stderr?.on("data", (chunk) => (output += chunk));
    processes[slot] = child;
    void child.exited.then((code) => {
      // Refusing to start during an outage is right. Any other exit is a crash.
      if (code && !output.startsWith("kubeloop: "))
        crashes.push(`a ${ROLES[slot]} crashed: ${output.slice(0, 600)}`);
      if (!stopping) launch(slot);
    });
  }
  for (const slot of ROLES.keys()) launch(slot);

  return {
    cluster,
    relays,
    redis,
    processes,
    crashes,
    newValkey,
    connect,
    journal: settings.journal,
    Item: itemKind(settings.group),
    /** The HTTP address of every process, once all are ready. */
    ready: () =>
      waitFor(() => Promise.all(processes.map(({ ready }) => ready)), { timeoutMs: 120_000 }),
    async stop() {
      stopping = true;
      await Promise.all([...processes.map((child) => child.stop(0)), redis.server.stop()]);
      for (const relay of Object.values(relays)) relay.close();
      await cluster.stop();
    },
  };
}

export type World = Awaited<ReturnType<typeof startWorld>>;
