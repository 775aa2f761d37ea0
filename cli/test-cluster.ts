import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { pino } from "pino";
import { CONFIGURATION_KINDS } from "../functions/admission/registration.ts";
import { configure, type Installed } from "../functions/configure.ts";
import { type Host, startHost } from "../functions/process-host.ts";
import { FUNCTIONS, readSettings, runtimeSettings, type Settings } from "../functions/settings.ts";
import type { Api } from "../kube/api.ts";
import { KubeClient } from "../kube/client.ts";
import type { Client } from "../operator/client.ts";
import type { Manifest } from "../operator/crd.ts";
import { Namespace } from "../operator/kinds.ts";
import type { OperatorDefinition } from "../operator/operator.ts";
import { apiFor } from "./cluster/control-plane.ts";
import { freePort } from "./cluster/daemon.ts";
import {
  applyAll,
  installAccounts,
  installCrds,
  issueInto,
  registerWebhooks,
} from "./cluster/install.ts";
import type { ClusterAddress, LocalCluster } from "./cluster/local.ts";
import { readManifests } from "./read-manifests.ts";
import { waitFor } from "./wait.ts";

export interface OperatorOptions {
  /** Runtime settings, as their flags would give them: `{ functions: ["worker"], lockDuration: "1s" }`. */
  runtime?: Partial<Record<keyof Settings, unknown>>;
  /** The operator's own settings. */
  settings?: Record<string, unknown>;
  /** Set to false to leave the cluster's CRDs as they are. */
  crds?: boolean;
}

/** What `install` put in the cluster. */
export interface Installation {
  operator: Installed;
  /** Runtime settings that run its functions here, each under its own service account. */
  runtime: Record<string, unknown> & {
    token: string;
    redisUrl: string;
    admissionPort: number;
    tlsDir: string;
  };
  /** PEM of admission's certificate. */
  ca: string;
  /** Points the API server at admission. */
  registerWebhooks(): Promise<void>;
  unregisterWebhooks(): Promise<void>;
}

/** An operator that is running in this process. */
export interface TestOperator extends Installation {
  /** Where its dashboard, `/events`, `/metrics` and health checks are. They take `runtime.token`. */
  url: string;
  /** Every log entry so far, debug included. */
  logs: Record<string, unknown>[];
  /** Stops its functions and removes its webhooks. Its CRDs, objects and Redis state stay. */
  stop(): Promise<void>;
}

/** A local cluster, as a test uses it. Give `address` to the constructor to share it with another process. */
export class TestCluster {
  readonly address: ClusterAddress;
  /** The cluster's processes, if this is the handle that started them. */
  readonly local: LocalCluster | undefined;
  /** Has every permission. */
  readonly client: Client;
  readonly #api: Api;
  readonly #running = new Set<TestOperator>();

  constructor(address: ClusterAddress, local?: LocalCluster) {
    this.address = address;
    this.local = local;
    this.#api = apiFor(address);
    this.client = new KubeClient(this.#api, "test");
  }

  /** Creates a namespace with a new name, and returns the name. */
  async namespace(prefix = "test"): Promise<string> {
    return (await this.client.create(Namespace, { metadata: { generateName: `${prefix}-` } }))
      .metadata.name;
  }

  /** Runs kubectl, and returns what it printed. If it fails, the error holds its message. */
  async kubectl(...args: string[]): Promise<string> {
    const { kubectl, kubeconfig, dir } = this.address;
    const all = [
      `--kubeconfig=${kubeconfig}`,
      `--cache-dir=${await mkdtemp(join(dir, "kubectl-"))}`,
      ...args,
    ];
    return (await promisify(execFile)(kubectl, all, { maxBuffer: 256 * 1024 * 1024 })).stdout;
  }

  /** Applies a YAML file, or objects. */
  async apply(source: string | readonly Manifest[]): Promise<void> {
    await applyAll(this.client, typeof source === "string" ? await readManifests(source) : source);
  }

  /** Installs an operator's CRDs, service accounts and roles, and runs nothing. */
  async install(
    definition: OperatorDefinition,
    options: OperatorOptions = {},
  ): Promise<Installation> {
    const dir = await mkdtemp(join(this.address.dir, "operator-"));
    const runtime = {
      kubeconfig: join(dir, "kubeconfig"),
      context: "{function}",
      redisUrl: this.address.redisUrl,
      token: randomBytes(16).toString("hex"),
      port: 0,
      admissionPort: await freePort(),
      tlsDir: dir,
      shutdownGrace: "2s",
      ...(options.runtime as object),
    };
    const settings = readSettings(runtimeSettings, runtime, {});
    const set = Object.entries(options.settings ?? {}).map(
      ([name, value]) => [`${definition.name}.${name}`, value] as const,
    );
    const program = { name: definition.name, definitions: [definition], codeDigest: "test" };
    const operator = configure(program, settings, Object.fromEntries(set), {});
    const [ca] = await Promise.all([
      issueInto(dir),
      options.crds === false || installCrds(this.client, operator),
      installAccounts(
        this.client,
        this.address,
        operator,
        join(dir, "kubeconfig"),
        settings.tlsSecret,
      ),
    ]);
    const address = {
      url: `https://127.0.0.1:${runtime.admissionPort}`,
      secret: settings.admissionSecrets[0],
      ca,
    };
    return {
      operator,
      runtime,
      ca,
      registerWebhooks: () => registerWebhooks(this.client, operator, address),
      unregisterWebhooks: async () => {
        for (const kind of Object.values(CONFIGURATION_KINDS))
          await this.client.delete(kind, { name: operator.name });
      },
    };
  }

  /** Installs an operator, runs its functions in this process, and waits until they are ready. */
  async run(definition: OperatorDefinition, options: OperatorOptions = {}): Promise<TestOperator> {
    const installation = await this.install(definition, options);
    const settings = readSettings(
      runtimeSettings,
      { functions: [...FUNCTIONS], ...installation.runtime },
      {},
    );
    const admission = settings.functions?.includes("admission");
    const logs: Record<string, unknown>[] = [];
    const log = pino(
      { level: "debug" },
      { write: (line) => logs.push(JSON.parse(line) as Record<string, unknown>) },
    );
    if (admission) await installation.registerWebhooks();
    const host: Host = await startHost(installation.operator, settings, log, {});
    const running: TestOperator = {
      ...installation,
      url: host.url,
      logs,
      stop: async () => {
        if (!this.#running.delete(running)) return;
        // The API server may be down, if that is what the test was about.
        if (admission) await installation.unregisterWebhooks().catch(() => {});
        await host.stop();
      },
    };
    this.#running.add(running);
    await waitFor(() => host.ready(), { what: `${installation.operator.name} to be ready` });
    return running;
  }

  /** Stops every operator that this handle runs, and then the cluster if this handle started it. */
  async stop(): Promise<void> {
    await Promise.all([...this.#running].map((operator) => operator.stop()));
    await this.#api.close();
    await this.local?.stop();
  }
}
