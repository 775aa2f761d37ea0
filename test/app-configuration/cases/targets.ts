import { expect, test } from "vitest";
import { Provider } from "../../../controllers/app-configuration/provider.ts";
import { ConfigMap, LAST_APPLIED, Secret } from "../../../operator/index.ts";
import { waitFor } from "../../support/cluster.ts";
import { certificates, file, kv, PEM, TLS, vaultRef } from "../fixtures.ts";
import type { World } from "../world.ts";

const WRITTEN_AT = "azconfig.io/LastReconcileTime";

export function targets(world: World) {
  test("edits and deletions of both kinds of target are undone", async () => {
    const site = await world.site(kv("a", "1"));
    site.store.set(vaultRef("pw", site.vault.set("pw", "otter")));
    await site.sync(site.secrets());
    const creds = { namespace: site.namespace, name: "creds" };
    for (const damage of [
      () => site.client.patch(ConfigMap, site.ref, { data: { a: "2" } }),
      () => site.client.patch(ConfigMap, site.ref, { data: { a: "2" }, immutable: true }),
      () => site.client.delete(ConfigMap, site.ref),
      () => site.client.patch(Secret, creds, { data: { pw: "eA==", more: "eA==" } }),
      () => site.client.delete(Secret, creds),
    ]) {
      await damage();
      await waitFor(async () => {
        expect([await site.data(), (await site.secret())?.data]).toEqual([
          { a: "1" },
          { pw: "otter" },
        ]);
        return true;
      });
    }
  });

  test("its own writes and status changes wake nothing, and an idle run writes nothing", async () => {
    const site = await world.site(kv("a", "1"));
    await site.sync(site.secrets());
    await site.setPhase("Complete", "edited");
    const before = [await site.configMap(), await site.client.get(Provider, site.ref)];
    // Each watch delivers in order, so once a later provider is repaired, ours has had its events.
    const later = await world.site(kv("a", "1"));
    await later.sync();
    await later.after(() => later.client.patch(ConfigMap, later.ref, { data: { a: "2" } }));
    expect(await site.runs()).toHaveLength(1);
    await site.wake();
    expect(site.store.take()).toEqual(["200 /kv"]);
    expect([await site.configMap(), await site.client.get(Provider, site.ref)]).toEqual(before);
  });

  test("F1: an edit that also changes the time annotation is still undone", async () => {
    const site = await world.site(kv("a", "1"));
    await site.sync();
    const metadata = { annotations: { [WRITTEN_AT]: "2001-01-01T00:00:00Z" } };
    await site.after(() =>
      site.client.patch(ConfigMap, site.ref, { metadata, data: { a: "old" } }),
    );
    expect(await site.data()).toEqual({ a: "1" });
  });

  test("F2: entries beside the file go, and losing the owner reference is reported", async () => {
    const site = await world.site(kv("a", "1"));
    const data = await site.sync(file("json"));
    await site.after(() =>
      site.client.patch(ConfigMap, site.ref, { data: { x: "1" }, binaryData: { y: "eA==" } }),
    );
    expect([await site.data(), (await site.configMap())?.binaryData]).toEqual([data, undefined]);
    const disown = { metadata: { ownerReferences: null }, data: { f: "mine" } };
    const status = await site.after(() => site.client.patch(ConfigMap, site.ref, disown));
    expect(status).toMatchObject({
      phase: "UpdateFailed",
      message: expect.stringMatching(/not owned/),
    });
    expect(await site.data()).toEqual({ f: "mine" });
  });

  test("F7: targets that are no longer wanted go, even when the state was lost", async () => {
    const site = await world.site();
    const { key, leaf } = certificates("ec");
    site.store.set(vaultRef("edge", site.vault.set("edge", key + leaf, PEM), TLS));
    await site.sync(site.secrets());
    site.store.delete("edge");
    await site.later((saved) => delete saved.synced);
    expect(await site.secret("edge")).toBeUndefined();
    expect(await site.secret()).toBeDefined();
    await site.sync({ target: { configMapName: "renamed" } });
    expect([await site.configMap(), await site.secret()]).toEqual([undefined, undefined]);
    expect(await site.configMap("renamed")).toBeDefined();
    expect(await site.secret("store")).toBeDefined();
  });

  test("F15: only our own labels and annotations are managed, and labels need no load", async () => {
    const site = await world.site(kv("a", "1"));
    const annotations = { note: "n", [LAST_APPLIED]: "{}" };
    await site.sync({}, { labels: { team: "x", old: "y" }, annotations });
    const theirs = { metadata: { labels: { tool: "t" }, annotations: { tool: "t" } } };
    await site.after(() => site.client.patch(ConfigMap, site.ref, theirs));
    site.store.take();
    await site.sync({}, { labels: { team: "z" }, annotations });
    const { metadata } = (await site.configMap())!;
    expect(metadata.labels).toMatchObject({ team: "z", tool: "t" });
    expect(metadata.labels).not.toHaveProperty("old");
    expect(metadata.annotations).toEqual({
      note: "n",
      tool: "t",
      [WRITTEN_AT]: expect.any(String),
    });
    expect(site.store.take()).toEqual([]);
    site.store.set(kv("a", "2"));
    expect(await site.sync({}, { annotations: { note: "reload" } })).toEqual({ a: "2" });
  });

  test("targets that Azure's provider made for the same resource are carried on", async () => {
    const site = await world.site(kv("a", "1"));
    await site.apply({ connectionStringReference: "not-yet" });
    const {
      apiVersion,
      kind,
      metadata: { uid },
    } = (await site.client.get(Provider, site.ref))!;
    const ownerReferences = [
      { apiVersion, kind, name: "app", uid, controller: true, blockOwnerDeletion: true },
    ];
    const metadata = {
      ...site.ref,
      ownerReferences,
      annotations: { [WRITTEN_AT]: "2025-01-01 00:00:00" },
    };
    const old = await site.client.create(ConfigMap, { metadata, data: { a: "0", stale: "x" } });
    await site.client.create(Secret, {
      metadata: { ...metadata, name: "creds" },
      stringData: { stale: "x" },
    });
    expect(await site.sync(site.secrets())).toEqual({ a: "1" });
    expect((await site.configMap())?.metadata.uid).toBe(old.metadata.uid);
    expect((await site.secret())?.data).toEqual({});
  });
}
