import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { RunProcess } from "../../cli/child.ts";
import type { Installation } from "../../cli/test-cluster.ts";
import definition from "../../controllers/app-configuration/index.ts";
import { Provider } from "../../controllers/app-configuration/provider.ts";
import { type State, state } from "../../controllers/app-configuration/state.ts";
import type { Timer } from "../../controllers/app-configuration/timers.ts";
import { ConfigMap, Secret } from "../../operator/index.ts";
import { decodeRecord } from "../../queue/records.ts";
import { sharedCluster, storeOf, unique, waitFor } from "../support/cluster.ts";
import { TENANT } from "./azure/identity.ts";
import { type Azure, startAzure } from "./azure/index.ts";
import type { Setting } from "./azure/store.ts";

const CONTROLLER = "app-configuration";

/**
 * The built `kubeloop run` on the shared cluster, with Azure's double around it. It reconciles every
 * namespace, so only one test file of a suite may have one.
 */
export class World {
  readonly cluster = sharedCluster();
  readonly name = unique("appconfig");
  azure!: Azure;
  installation!: Installation;
  url = "";
  logs = "";
  #child: RunProcess | undefined;

  /** With `crd`, that file is installed instead of our CRD. */
  constructor(crd?: string) {
    beforeAll(async () => {
      this.azure = await startAzure(this.cluster.address.dir);
      if (crd) {
        await this.cluster.apply(crd);
        await this.cluster.kubectl("wait", "--for=condition=Established", "-f", crd);
      }
      const runtime = { name: this.name, controllers: [CONTROLLER], logLevel: "debug" };
      this.installation = await this.cluster.install(definition, { crds: !crd, runtime });
      await this.restart();
    });
    afterAll(async () => {
      await this.#child?.stop(0);
      this.azure.stop();
    });
  }

  /** Kills the operator, and starts it with these of its settings. */
  async restart(settings: Record<string, string> = {}, env = {}) {
    await this.#child?.stop(0);
    const set = Object.entries(settings).map(([name, value]) => [`${CONTROLLER}.${name}`, value]);
    this.#child = new RunProcess({
      settings: this.installation.runtime,
      set: { ...this.azure.set, ...Object.fromEntries(set) },
      env: { ...this.azure.env, ...env },
      stdio: "pipe",
    });
    for (const stream of [this.#child.process.stdout, this.#child.process.stderr])
      stream?.on("data", (chunk) => (this.logs += chunk));
    this.url = await this.#child.ready.catch(() => Promise.reject(new Error(this.logs)));
  }

  /** A namespace with a store and a vault of its own, and Secrets that open them. */
  async site(...settings: Setting[]) {
    const site = new Site(
      this,
      await this.cluster.namespace(),
      await storeOf(this.cluster, this.name),
    );
    site.store.set(...settings);
    await Promise.all([site.connect(), site.principal()]);
    onTestFinished(async () => {
      await site.client.delete(Provider, site.ref);
    });
    return site;
  }
}

/** One provider, named `app` like its ConfigMap. */
class Site {
  readonly store;
  readonly vault;
  readonly client;
  readonly ref;
  readonly key;
  readonly clientId = randomUUID();

  constructor(
    readonly world: World,
    readonly namespace: string,
    readonly redis: Awaited<ReturnType<typeof storeOf>>,
  ) {
    this.store = world.azure.store();
    this.vault = world.azure.vault();
    this.client = world.cluster.client;
    this.ref = { namespace, name: "app" };
    this.key = `${namespace}/app`;
    for (const { readers } of [this.store, this.vault]) readers.add(this.clientId);
  }

  putSecret(name: string, stringData: Record<string, string>) {
    return this.client.apply(Secret, { metadata: { namespace: this.namespace, name }, stringData });
  }

  connect(text = this.store.connectionString) {
    return this.putSecret("store", { azure_app_configuration_connection_string: text });
  }

  /** Registers a service principal, and puts it in a Secret. */
  principal(
    name = "principal",
    clientId: string = this.clientId,
    secret = unique("client-secret"),
  ) {
    this.world.azure.identity.clients.set(clientId, { secret });
    return this.putSecret(name, {
      azure_client_id: clientId,
      azure_client_secret: secret,
      azure_tenant_id: TENANT,
    });
  }

  /** The `secret` section for the Secret `creds`. */
  secrets(secretData?: object, more = {}) {
    const auth = { servicePrincipalReference: "principal" };
    return { secret: { target: { secretName: "creds", secretData }, auth, ...more } };
  }

  /** The spec fields that reach the store with a token. */
  bearer(auth?: object) {
    return { connectionStringReference: undefined, endpoint: this.store.url, auth };
  }

  create(spec: object = {}, metadata = {}) {
    const whole = { connectionStringReference: "store", target: { configMapName: "app" }, ...spec };
    return this.client.apply(Provider, { metadata: { ...this.ref, ...metadata }, spec: whole });
  }

  /** Creates or changes the provider, and returns its status once that has been reconciled. */
  apply(spec?: object, metadata?: object) {
    return this.after(() => this.create(spec, metadata));
  }

  /** Like `apply`, for a sync that must succeed. Returns the ConfigMap's data. */
  async sync(spec?: object, metadata?: object) {
    expect(await this.apply(spec, metadata)).toMatchObject({ phase: "Complete" });
    return this.data();
  }

  /** Does something that must wake the provider, and returns its status after that run. */
  async after(action: () => Promise<unknown>) {
    const since = Date.now();
    await action();
    const done = Date.now();
    // A resync that follows a restart may begin at any time, and so before the action took effect.
    await waitFor(async () =>
      (await this.runs()).some(
        ({ startedAt, cause }) => startedAt >= (cause === "resync" ? done : since),
      ),
    );
    return (await this.client.get(Provider, this.ref))?.status ?? {};
  }

  /** Runs the provider once more. Its runs are in order, so any that was queued has then ended too. */
  wake() {
    return this.after(() => this.redis.queues.wake(CONTROLLER, [this.key], "manual"));
  }

  /** Changes the saved state as the passing of time would, and runs the provider. */
  async later(edit: (saved: State) => void) {
    const owner = (await this.client.get(Provider, this.ref))?.metadata.uid;
    const cell = this.redis.state(CONTROLLER, this.key, state, { owner });
    const saved = (await cell.get())!;
    edit(saved);
    await cell.set(saved);
    return this.wake();
  }

  /** Makes one timer due, and returns the status after its run. */
  elapse(timer: Timer) {
    this.store.take();
    this.vault.take();
    return this.later(({ synced }) => {
      expect(synced?.due[timer]).toBeDefined();
      synced!.due[timer] = 0;
    });
  }

  setPhase(phase: string, message?: string) {
    return this.client.patch(
      Provider,
      this.ref,
      { status: { phase, message } },
      { subresource: "status" },
    );
  }

  async runs() {
    const { redis, keys } = this.redis;
    return decodeRecord(await redis.hget(keys.book("records", CONTROLLER), this.key))?.runs ?? [];
  }

  /** How long after the last run the next was set for. */
  async delayMs() {
    const { nextAt, startedAt, durationMs } = (await this.runs())[0]!;
    return nextAt && nextAt - startedAt - durationMs;
  }

  configMap(name = "app") {
    return this.client.get(ConfigMap, { namespace: this.namespace, name });
  }

  async data() {
    const configMap = await this.configMap();
    return configMap && (configMap.data ?? {});
  }

  async version() {
    return (await this.configMap())?.metadata.resourceVersion;
  }

  /** A Secret's type and decoded data. */
  async secret(name = "creds") {
    const secret = await this.client.get(Secret, { namespace: this.namespace, name });
    const entries = Object.entries(secret?.data ?? {}).map(([key, text]) => [
      key,
      Buffer.from(text, "base64").toString(),
    ]);
    return secret && { type: secret.type, data: Object.fromEntries(entries) };
  }
}
