import { randomBytes, randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { Provider } from "../../../controllers/app-configuration/provider.ts";
import { ConfigMap, Event, ServiceAccount } from "../../../operator/index.ts";
import { dumpRedis, unique, waitFor } from "../../support/cluster.ts";
import { SYSTEM_IDENTITY, TENANT } from "../azure/identity.ts";
import { certificates, HOURLY, kv, PEM, TLS, vaultRef } from "../fixtures.ts";
import type { World } from "../world.ts";

const PRINCIPAL = { servicePrincipalReference: "principal" };

export function access(world: World) {
  test("a service principal opens the store, and each vault gets its own credential", async () => {
    const site = await world.site(kv("a", "1"));
    const [second, id] = [world.azure.vault(), randomUUID()];
    second.readers.add(id);
    await site.principal("second", id);
    site.store.set(vaultRef("x", site.vault.set("x", "1")), vaultRef("y", second.set("y", "2")));
    const keyVaults = [{ uri: second.url.toUpperCase(), servicePrincipalReference: "second" }];
    const data = await site.sync({
      ...site.bearer(PRINCIPAL),
      ...site.secrets(undefined, { auth: { ...PRINCIPAL, keyVaults } }),
    });
    expect([data, (await site.secret())?.data]).toEqual([{ a: "1" }, { x: "1", y: "2" }]);
  });

  test("a service account's token is exchanged for Azure's", async () => {
    const site = await world.site(kv("a", "1"));
    const spec = site.bearer({ workloadIdentity: { serviceAccountName: "app" } });
    await site.client.create(ServiceAccount, { metadata: site.ref });
    expect((await site.apply(spec)).message).toMatch(
      /no annotation azure\.workload\.identity\/client-id/,
    );
    const annotations = { "azure.workload.identity/client-id": site.clientId };
    await site.client.patch(ServiceAccount, site.ref, { metadata: { annotations } });
    world.azure.identity.clients.set(site.clientId, {
      subject: `system:serviceaccount:${site.namespace}:app`,
    });
    await site.wake();
    expect(await site.data()).toEqual({ a: "1" });
  });

  test("F3: shared identities are off, and a vault does not inherit the store's credential", async () => {
    const site = await world.site();
    expect((await site.apply(site.bearer({}))).message).toMatch(/spec\.auth: set exactly one/);
    for (const auth of [
      undefined,
      { managedIdentityClientId: site.clientId },
      { workloadIdentity: { managedIdentityClientId: site.clientId } },
    ])
      expect(await site.apply(site.bearer(auth))).toMatchObject({
        phase: "Failed",
        message: expect.stringMatching(/spec\.auth.*sharedIdentityNamespaces/),
      });
    expect(await site.delayMs()).toBeUndefined();
    expect(site.store.take()).toEqual([]);
    site.store.set(vaultRef("x", site.vault.set("x", "1")));
    const status = await site.apply({
      ...site.bearer(PRINCIPAL),
      ...site.secrets(undefined, { auth: undefined }),
    });
    expect(status.message).toMatch(/spec\.secret\.auth.*sharedIdentityNamespaces/);
    expect(site.vault.take()).toEqual([]);
  });

  test("F4: no other host is contacted, however it is named", async () => {
    const site = await world.site();
    const [store, vault] = [world.azure.store("other"), world.azure.vault("other")];
    expect((await site.apply({ ...site.bearer(PRINCIPAL), endpoint: store.url })).message).toMatch(
      /spec\.endpoint.*storeHosts/,
    );
    await site.connect(store.connectionString);
    expect((await site.apply(site.secrets())).message).toMatch(/connection string.*storeHosts/);
    await site.connect();
    for (const { url } of [store, site.store]) {
      site.store.faults.set(site.store.url, { status: 307, headers: { location: `${url}/kv` } });
      site.store.take();
      expect((await site.wake()).message).toMatch(/307/);
      expect(site.store.take()).toEqual(["307 /kv"]);
    }
    site.store.faults.clear();
    site.store.set(vaultRef("x", vault.set("x", "1")));
    expect((await site.wake()).message).toMatch(/"x" is refused.*vaultHosts/);
    expect([store.take(), vault.take()]).toEqual([[], []]);
    site.store.set(vaultRef("x", site.vault.set("x", "1")));
    site.vault.resource = "https://other.localhost";
    expect((await site.wake()).message).toMatch(/token for another domain/);
    expect(site.vault.take()).toEqual(["401 /secrets/x/"]);
  });

  test("F18: a rotated connection string counts at the next poll", async () => {
    const site = await world.site(kv("a", "1"));
    await site.sync({ configuration: { refresh: HOURLY } });
    site.store.secret = randomBytes(24).toString("base64");
    expect(await site.elapse("configuration")).toMatchObject({
      phase: "UpdateFailed",
      message: expect.stringMatching(/401/),
    });
    await site.connect();
    expect((await site.elapse("configuration")).phase).toBe("Complete");
    expect(site.store.take()).toEqual(["304 /kv"]);
  });

  test("F16: a failure gives its cause, and no secret reaches Redis, logs, Events, status or the dashboard", async () => {
    const site = await world.site();
    const [value, broken, wrong, clientSecret] = ["value", "broken", "wrong", "client"].map(
      unique,
    ) as [string, string, string, string];
    const { key, leaf } = certificates("ec");
    await site.principal("principal", site.clientId, clientSecret);
    site.store.set(
      vaultRef("pw", site.vault.set("pw", value)),
      vaultRef("edge", site.vault.set("edge", key + leaf, PEM), TLS),
    );
    await site.sync({
      ...site.secrets(undefined, { refresh: HOURLY }),
      configuration: { refresh: HOURLY },
    });
    const statuses: object[] = [];
    const fails = async (timer: "secret" | "configuration", message: RegExp) => {
      const status = await site.elapse(timer);
      expect([status.phase, status.message]).toEqual([
        "UpdateFailed",
        expect.stringMatching(message),
      ]);
      statuses.push(status);
    };
    site.vault.set("edge", broken, PEM);
    await fails("secret", /"edge" is not application\/x-pem-file/);
    site.vault.faults.set(site.vault.url, { status: 200, body: `{"value":${value}` });
    await fails("secret", /The vault /);
    site.vault.faults.clear();
    await site.putSecret("principal", {
      azure_client_id: site.clientId,
      azure_client_secret: wrong,
      azure_tenant_id: TENANT,
    });
    await fails("secret", /spec\.secret\.auth \(AADSTS7000215\)/);
    await site.connect(`Secret=${site.store.secret}`);
    await fails("configuration", /connection string in Secret store/);
    expect((await site.secret())?.data).toEqual({ pw: value });

    const events = await site.client.list(Event, { namespace: site.namespace });
    expect(events.map(({ reason }) => reason)).toContain("SyncFailed");
    await waitFor(() => world.logs.includes("is refused: expected Endpoint="));
    const redis = await dumpRedis(world.cluster.address.redisUrl, `*${world.name}*`);
    expect(redis).toContain(`${site.vault.url}/secrets/pw`);
    const paths = ["/", "/failing", `/key?controller=app-configuration&key=${site.key}`];
    const pages = await Promise.all(
      ["text/html", "application/json"].flatMap((accept) => {
        const headers = { accept, authorization: `Bearer ${world.installation.runtime.token}` };
        return paths.map(async (path) => (await fetch(world.url + path, { headers })).text());
      }),
    );
    expect(pages.at(-1)).toContain("AADSTS7000215");
    const visible = [redis, world.logs, ...pages, JSON.stringify([events, statuses])].join();
    const secrets = [value, broken, wrong, clientSecret, site.store.secret, key.split("\n")[1]!];
    const all = [...secrets, ...secrets.map(btoa), ...world.azure.identity.tokens.keys()];
    expect(all.filter((secret) => visible.includes(secret))).toEqual([]);
  });

  test("F19: a bad name or a repeated sentinel is refused at admission, with its field", async () => {
    const site = await world.site();
    const repeated = {
      configuration: {
        refresh: { monitoring: { keyValues: [{ key: "a" }, { key: "a", label: "" }] } },
      },
    };
    // Stored while no webhook looked, it is refused by the reconcile, and can still be labelled.
    expect(await site.apply(repeated)).toMatchObject({
      phase: "Failed",
      message: expect.stringMatching(/keyValues\[1\]/),
    });
    await world.installation.registerWebhooks();
    onTestFinished(() => world.installation.unregisterWebhooks());
    const refusal = (spec: object) =>
      site.create(spec, { name: unique("bad") }).then(() => undefined, String);
    expect(await waitFor(() => refusal(repeated))).toMatch(
      /denied.*spec\.configuration\.refresh\.monitoring\.keyValues\[1\]/,
    );
    expect(await refusal({ target: { configMapName: "Bad_Name" } })).toMatch(
      /spec\.target\.configMapName/,
    );
    await site.client.patch(Provider, site.ref, { metadata: { labels: { a: "b" } } });
    await site.create();
    await waitFor(() => site.data());
  });
}

/** These restart the operator with other settings, so they come last. */
export function installation(world: World) {
  test("F5, F18: a restart reloads nothing, and the workers' federated identity can be shared", async () => {
    const site = await world.site(kv("a", "1"));
    site.store.set(vaultRef("pw", site.vault.set("pw", "otter")));
    await site.sync({ ...site.secrets(), configuration: { refresh: HOURLY } });
    site.store.take();
    site.vault.take();
    await world.restart({
      sharedIdentityNamespaces: site.namespace,
      audience: "https://audience.localhost",
    });
    await site.wake();
    expect([site.store.take(), site.vault.take()]).toEqual([[], []]);
    await site.elapse("configuration");
    expect([site.store.take(), site.vault.take()]).toEqual([["304 /kv"], []]);

    site.store.delete("pw");
    site.store.audience = "https://audience.localhost";
    world.azure.identity.clients.set(site.clientId, { subject: "worker" });
    await site.client.create(ConfigMap, {
      metadata: { ...site.ref, name: "ids" },
      data: { id: site.clientId },
    });
    const byId = { managedIdentityClientId: site.clientId };
    for (const workloadIdentity of [
      byId,
      { managedIdentityClientIdReference: { configMap: "ids", key: "id" } },
    ]) {
      const text = unique("a");
      site.store.set(kv("a", text));
      await site.create(site.bearer({ workloadIdentity }));
      await waitFor(async () => (await site.data())?.a === text);
    }
    const other = await world.site();
    expect((await other.apply(other.bearer({ workloadIdentity: byId }))).message).toMatch(
      /may not use/,
    );
  });

  test("F18: the host's identities can be shared, and workload identity switched off", async () => {
    await world.restart(
      { sharedIdentityNamespaces: "*", workloadIdentity: "false" },
      { AZURE_FEDERATED_TOKEN_FILE: undefined },
    );
    const site = await world.site(kv("a", "1"));
    site.store.set(vaultRef("pw", site.vault.set("pw", "otter")));
    world.azure.identity.clients.set(site.clientId, { managed: true });
    site.vault.readers.clear();
    site.vault.readers.add(SYSTEM_IDENTITY);
    const secrets = site.secrets(undefined, { auth: undefined });
    expect((await site.apply({ ...site.bearer(), ...secrets })).message).toMatch(
      /The store .* 403/,
    );
    await site.sync({ ...site.bearer({ managedIdentityClientId: site.clientId }), ...secrets });
    expect((await site.secret())?.data).toEqual({ pw: "otter" });
    expect(
      (await site.apply(site.bearer({ workloadIdentity: { serviceAccountName: "app" } }))).message,
    ).toMatch(/switched it off/);
  });
}
