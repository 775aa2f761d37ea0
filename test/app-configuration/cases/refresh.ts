import { expect, test } from "vitest";
import { parse } from "yaml";
import { waitFor } from "../../support/cluster.ts";
import { ALL, file, flag, HOURLY, json, kv, snapshotRef, vaultRef } from "../fixtures.ts";
import type { World } from "../world.ts";

const watching = (key: string) => ({
  configuration: { refresh: { ...HOURLY, monitoring: { keyValues: [{ key }] } } },
});

export function refresh(world: World) {
  test("a timer fires by itself and picks up an edit", async () => {
    const site = await world.site(kv("a", "1"));
    await site.sync({ configuration: { refresh: { enabled: true, interval: "1s" } } });
    site.store.set(kv("a", "2"));
    await waitFor(async () => (await site.data())?.a === "2");
    await waitFor(async () => (await site.runs()).some(({ cause }) => cause === "timer"));
  });

  test("page ETags find an edit on a later page, a new page and a lost one", async () => {
    const site = await world.site(...["a", "b", "c", "d"].map((key) => kv(key, "1")));
    site.store.pageSize = 2;
    await site.sync({ configuration: { refresh: HOURLY } });
    expect(await site.delayMs()).toBeGreaterThan(3500_000);
    await site.elapse("configuration");
    expect(site.store.take()).toEqual(["304 /kv", "304 /kv"]);
    for (const [edit, keys] of [
      [() => site.store.set(kv("d", "2")), "a1b1c1d2"],
      [() => site.store.set(kv("e", "1")), "a1b1c1d2e1"],
      [() => site.store.delete("e"), "a1b1c1d2"],
    ] as const) {
      edit();
      await site.elapse("configuration");
      expect(
        Object.entries((await site.data())!)
          .flat()
          .join(""),
      ).toBe(keys);
    }
  });

  test.each(["json", "yaml"])("settings and flags in one %s file refresh apart", async (type) => {
    const site = await world.site(
      kv("a", "1"),
      json("n", "12345678901234567890"),
      flag("F", false),
    );
    await site.sync({
      ...file(type),
      configuration: { refresh: HOURLY },
      featureFlag: { selectors: [ALL], refresh: HOURLY },
    });
    const seen = async () => {
      const root = parse((await site.data())!.f!, { intAsBigInt: true });
      return [root.a, root.n, root.feature_management.feature_flags[0].enabled];
    };
    site.store.set(kv("a", "2"), flag("F", true));
    expect((await site.elapse("featureFlag")).refreshStatus).toHaveProperty(
      "lastFeatureFlagRefreshTime",
    );
    expect(await seen()).toEqual(["1", 12345678901234567890n, true]);
    site.store.set(flag("F", false));
    await site.elapse("configuration");
    expect(await seen()).toEqual(["2", 12345678901234567890n, true]);
  });

  test("a sentinel that goes changes nothing, and one that appears reloads", async () => {
    const site = await world.site(kv("rev", "1"));
    await site.sync(watching("rev"));
    site.store.delete("rev");
    expect((await site.elapse("configuration")).phase).toBe("Complete");
    expect(site.store.take()).toEqual(["404 /kv/rev"]);
    await site.sync(watching("next"));
    site.store.set(kv("next", "1"));
    await site.elapse("configuration");
    expect(await site.data()).toEqual({ next: "1" });
  });

  test("F10: an edit in the middle of a load shows at the next poll, and no label is spelled out", async () => {
    const site = await world.site(kv("a", "1"), kv("rev", "1"));
    site.store.afterCall = ({ url }) =>
      url.pathname === "/kv" && site.store.set(kv("a", "2"), kv("rev", "2"));
    const { configuration } = watching("rev");
    const data = await site.sync({
      configuration: { ...configuration, selectors: [{ ...ALL, labelFilter: "" }] },
    });
    expect(data).toEqual({ a: "1", rev: "1" });
    expect(site.store.calls.at(-1)?.url.searchParams.get("label")).toBe("\0");
    site.store.afterCall = undefined;
    await site.elapse("configuration");
    expect(await site.data()).toEqual({ a: "2", rev: "2" });
  });

  test("F5: a vault is challenged once, and each secret is read once, a few at a time", async () => {
    const site = await world.site();
    const uris = Array.from({ length: 30 }, (_, n) => site.vault.set(`s${n}`, "x"));
    site.store.set(...[...uris, ...uris].map((uri, n) => vaultRef(`k${n}`, uri)));
    await site.sync(site.secrets());
    // Unbounded, each call opens a connection. One may still be busy as its successor begins.
    expect(new Set(site.vault.calls.map(({ clientPort }) => clientPort)).size).toBeLessThanOrEqual(
      16,
    );
    expect(site.vault.take().map((call) => call.slice(0, 3))).toEqual([
      "401",
      ...uris.map(() => "200"),
    ]);
    expect(Object.keys((await site.secret())!.data)).toHaveLength(60);
  });

  test("F8: the throttling delay is honoured, and a 403 causes no back-off", async () => {
    const site = await world.site(kv("a", "1"));
    await site.sync({ configuration: { refresh: HOURLY } });
    const { store } = site;
    store.faults.set(store.url, { status: 403 });
    expect(await site.elapse("configuration")).toMatchObject({
      phase: "UpdateFailed",
      message: expect.stringMatching(/403/),
    });
    expect(await site.delayMs()).toBe(30_000);
    for (const [headers, minutes] of [
      [{ "retry-after-ms": "1200000", "retry-after": "1" }, 20],
      [{ "retry-after": "2400" }, 40],
    ] as const) {
      store.faults.set(store.url, { status: 429, headers });
      store.take();
      await site.later(({ endpoints }) => (endpoints!.failing = {}));
      expect((await site.wake()).message).toMatch(/429/);
      expect(store.take()).toEqual(["429 /kv"]);
      expect(Math.ceil((await site.delayMs())! / 60_000)).toBe(minutes);
    }
    expect(await site.data()).toEqual({ a: "1" });
  });

  test("F8: every read fails over, but only to hosts in the store's own domain", async () => {
    const site = await world.site(snapshotRef("base", "r1"));
    const { store } = site;
    store.snapshot("r1", [kv("a", "1")]);
    world.azure.replica(store, "other");
    const replica = world.azure.replica(store);
    store.afterCall = () => store.faults.set(store.url, "reset");
    expect(await site.sync({ configuration: { refresh: HOURLY } })).toEqual({ a: "1" });
    const origins = () => store.calls.map(({ url }) => url.origin);
    expect(origins()).toEqual([store.url, store.url, replica, replica, replica]);
    await site.elapse("configuration");
    expect(origins()).toEqual([replica]);
    store.faults.set(replica, { status: 503 });
    expect((await site.elapse("configuration")).message).toMatch(/cannot be reached.*503/);
    expect(origins()).toEqual([replica]);
  });

  test("load balancing takes turns, discovery is remembered, and it can be switched off", async () => {
    const site = await world.site(kv("a", "1"));
    const { store } = site;
    const replica = world.azure.replica(store);
    const lookups = () =>
      world.azure.dns.questions.filter((name) => name.endsWith(new URL(store.url).hostname)).length;
    const spec = { loadBalancingEnabled: true, configuration: { refresh: HOURLY } };
    await site.sync(spec);
    const asked = lookups();
    for (const expected of [replica, store.url]) {
      await site.elapse("configuration");
      expect(store.calls.map(({ url }) => url.origin)).toEqual([expected]);
    }
    store.faults.set(store.url, { status: 500 });
    expect((await site.apply({ ...spec, replicaDiscoveryEnabled: false })).phase).toBe(
      "UpdateFailed",
    );
    expect(lookups()).toBe(asked);
  });
}
