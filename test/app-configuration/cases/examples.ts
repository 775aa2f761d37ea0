import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Provider } from "../../../controllers/app-configuration/provider.ts";
import { ConfigMap } from "../../../operator/index.ts";
import {
  ALL,
  certificates,
  file,
  flag,
  HOURLY,
  json,
  kv,
  labelled,
  PEM,
  snapshotRef,
  TLS,
  vaultRef,
} from "../fixtures.ts";
import type { World } from "../world.ts";

const selecting = (...selectors: object[]) => ({ configuration: { selectors } });

/** Store, spec and the ConfigMap's data. */
const OUTPUTS = {
  "1: no selectors means no label, and null is dropped": [
    [kv("tone", "teal"), kv("tone@eu", "plum"), kv("gap", null)],
    {},
    { tone: "teal" },
  ],
  "3: the first listed prefix is trimmed": [
    [kv("shop.api.port", "81"), kv("shop.", "x")],
    { configuration: { trimKeyPrefixes: ["shop.", "shop.api."] } },
    { "api.port": "81" },
  ],
  "4: every tag must match": [
    [kv("a", "1", { tags: { ring: "b", zone: "w" } }), kv("c", "2", { tags: { ring: "b" } })],
    selecting({ ...ALL, tagFilters: ["ring=b", "zone=w"] }),
    { a: "1" },
  ],
  "6: JSON values are parsed, comments and all": [
    [kv("db:port", "5433"), json("lim", '{"n":4 /* max */}'), json("bad", "{x")],
    file("json"),
    { f: '{"bad":"{x","db:port":"5433","lim":{"n":4}}' },
  ],
  "7: a separator makes a tree": [
    [kv("h:0", "u"), kv("h:1", "v"), kv("g:0", "u"), kv("g:2", "w"), kv("d", "1"), kv("d:e", "2")],
    file("json", ":"),
    { f: '{"d":{"e":"2"},"g":{"0":"u","2":"w"},"h":["u","v"]}' },
  ],
  "9: properties hold raw text": [
    [kv("b", "2"), json("a", '{"k":1}')],
    file("properties"),
    { f: 'a={"k":1}\nb=2' },
  ],
  "10: a repeated flag takes its later place": [
    [flag("Cart", false), flag("Dark", true), flag("Cart@eu", true)],
    { ...file("json"), featureFlag: { selectors: [ALL, labelled("eu")] } },
    {
      f: '{"feature_management":{"feature_flags":[{"enabled":true,"id":"Dark"},{"enabled":true,"id":"Cart"}]}}',
    },
  ],
} as const;

export function examples(world: World) {
  for (const [name, [settings, spec, data]] of Object.entries(OUTPUTS)) {
    test(name, async () => {
      const site = await world.site(...settings);
      expect(await site.sync(spec)).toEqual(data);
    });
  }

  test("2: the later selector wins", async () => {
    const site = await world.site(kv("tone", "teal"), kv("size", "9"), kv("tone@eu", "plum"));
    expect(await site.sync(selecting(ALL, labelled("eu")))).toEqual({ size: "9", tone: "plum" });
    site.store.take();
    expect(await site.sync(selecting(ALL, labelled("eu"), ALL))).toEqual({
      size: "9",
      tone: "teal",
    });
    expect(site.store.take()).toHaveLength(2);
  });

  test("5: a snapshot takes its reference's place in the order", async () => {
    const site = await world.site(snapshotRef("base", "r7"), kv("y@hot", "5"));
    site.store.snapshot("r7", [kv("x", "1"), kv("y", "2"), snapshotRef("inner", "missing")]);
    const selectors = [{ keyFilter: "base" }, labelled("hot")];
    expect(await site.sync(selecting(...selectors))).toEqual({ x: "1", y: "5" });
    expect(await site.sync(selecting(...selectors.reverse()))).toEqual({ x: "1", y: "2" });
  });

  test("8: YAML keeps strings as strings", async () => {
    const site = await world.site(kv("log.on", "true"), json("log.max", "7"));
    const data = await site.sync(file("yaml", "."));
    expect(parse(data!.f!, { version: "1.1" })).toEqual({ log: { max: 7, on: "true" } });
  });

  test("11: vault references need spec.secret, and make Opaque and TLS Secrets", async () => {
    const site = await world.site();
    const { key, leaf } = certificates("ec");
    site.store.set(
      vaultRef("pw", site.vault.set("pw", "otter")),
      vaultRef("edge", site.vault.set("edge", key + leaf, PEM), TLS),
    );
    expect(await site.apply()).toMatchObject({
      phase: "Failed",
      message: expect.stringMatching(/Add spec\.secret/),
    });
    expect(await site.data()).toBeUndefined();
    expect(await site.sync(site.secrets())).toEqual({});
    expect(await site.secret()).toEqual({ type: "Opaque", data: { pw: "otter" } });
    expect(await site.secret("edge")).toEqual({
      type: TLS,
      data: { "tls.crt": leaf, "tls.key": key },
    });
  });

  test("12: with a sentinel, only its change reloads", async () => {
    const site = await world.site(kv("tone", "teal"), kv("rev", "1"));
    await site.sync({
      configuration: { refresh: { ...HOURLY, monitoring: { keyValues: [{ key: "rev" }] } } },
    });
    const version = await site.version();
    site.store.set(kv("tone", "plum"));
    expect((await site.elapse("configuration")).refreshStatus).toEqual({});
    expect(site.store.take()).toEqual(["304 /kv/rev"]);
    expect(await site.version()).toBe(version);
    site.store.set(kv("rev", "2"));
    expect((await site.elapse("configuration")).refreshStatus).toHaveProperty(
      "lastKeyValueRefreshTime",
    );
    expect(site.store.take()).toEqual(["200 /kv/rev", "200 /kv"]);
    expect(await site.data()).toEqual({ tone: "plum", rev: "2" });
  });

  test.each([
    [{ type: "json", key: "f" }, { f: '{"p":"ash","q":"oak"}' }],
    [{ type: "yaml", key: "f", separator: "." }, { f: "p: ash\nq: oak\n" }],
    [{ type: "properties", key: "f" }, { f: "p=ash\nq=oak" }],
    [{}, { p: "ash", q: "oak" }],
  ])(
    "13, F6: a vault refresh keeps pinned values without reading them, as %o",
    async (options, data) => {
      const site = await world.site();
      site.store.set(
        vaultRef("p", `${site.vault.set("p", "ash")}/v1`),
        vaultRef("q", site.vault.set("q", "elm")),
      );
      await site.sync(site.secrets(options, { refresh: HOURLY }));
      site.vault.set("p", "yew");
      site.vault.set("q", "oak");
      expect((await site.elapse("secret")).refreshStatus).toHaveProperty(
        "lastKeyVaultReferenceRefreshTime",
      );
      expect((await site.secret())?.data).toEqual(data);
      expect(site.vault.take()).toEqual(["401 /secrets/q/", "200 /secrets/q/"]);
      expect(site.store.take()).toEqual([]);
    },
  );

  test("14: a target of an earlier provider of the same name is left alone", async () => {
    const site = await world.site(kv("a", "1"));
    const { apiVersion, kind } = Provider;
    const ownerReferences = [
      { apiVersion, kind, name: "app", uid: randomUUID(), controller: true },
    ];
    const theirs = await site.client.create(ConfigMap, {
      metadata: { ...site.ref, ownerReferences },
      data: { b: "2" },
    });
    expect(await site.apply()).toMatchObject({
      phase: "Failed",
      message: expect.stringMatching(/not owned/),
    });
    expect(await site.configMap()).toEqual(theirs);
    expect(await site.delayMs()).toBe(30_000);
  });
}
