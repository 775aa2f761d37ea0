import { expect, test } from "vitest";
import {
  ALL,
  certificates,
  file,
  flag,
  json,
  kv,
  labelled,
  PEM,
  snapshotRef,
  TLS,
  vaultRef,
} from "../fixtures.ts";
import type { World } from "../world.ts";

export function content(world: World) {
  test("F9: a missing snapshot fails and keeps the data; only flags in a snapshot are flags", async () => {
    const site = await world.site();
    site.store.snapshot("good", [
      kv("a", "1"),
      flag("On", true),
      kv(".appconfig.featureflag/No", "{}"),
    ]);
    site.store.snapshot("mixed", [], "key_label");
    const spec = (snapshotName: string) => ({
      ...file("json"),
      configuration: {
        selectors: [{ snapshotName }],
        trimKeyPrefixes: [".appconfig.featureflag/"],
      },
      featureFlag: { selectors: [{ snapshotName: "good" }] },
    });
    const data = await site.sync(spec("good"));
    expect(JSON.parse(data!.f!)).toEqual({
      a: "1",
      No: "{}",
      feature_management: { feature_flags: [{ id: "On", enabled: true }] },
    });
    expect(await site.apply(spec("typo"))).toMatchObject({
      phase: "UpdateFailed",
      message: expect.stringMatching(/"typo" does not exist/),
    });
    expect((await site.apply(spec("mixed"))).message).toMatch(/composition type/);
    expect(await site.data()).toEqual(data);
  });

  test("F12: the last setting wins, whether a value or a vault reference", async () => {
    const site = await world.site();
    const uri = site.vault.set("s", "hidden");
    site.store.set(kv("a", "plain"), vaultRef("a@x", uri), vaultRef("b", uri), kv("b@x", "plain"));
    const data = await site.sync({
      ...site.secrets(),
      configuration: { selectors: [ALL, labelled("x")] },
    });
    expect(data).toEqual({ b: "plain" });
    expect((await site.secret())?.data).toEqual({ a: "hidden" });
  });

  test("F14: what cannot be stored is named, and nothing at all is written", async () => {
    const site = await world.site();
    const { key, leaf } = certificates("ec");
    const uri = site.vault.set("s", key + leaf, PEM);
    const cases = [
      [kv("Db:Host", "x"), /"Db:Host".*configMapData\.type to json/],
      [vaultRef("Db:Key", uri), /"Db:Key".*secretData\.type to json/],
      [vaultRef("Bad_Name", uri, TLS), /"Bad_Name" names a TLS Secret/],
      [vaultRef("creds", uri, TLS), /must differ from/],
      [vaultRef("typed", uri, "opaque"), /unknown \.kubernetes\.secret\.type/],
      [vaultRef("gone", `${site.vault.url}/secrets/gone`), /"gone".*404 \(SecretNotFound\)/],
      [vaultRef("climb", `${site.vault.url}/secrets/../keys/k`), /"climb" is refused/],
      [{ ...vaultRef("empty", uri), value: null }, /"empty" is malformed/],
      [snapshotRef("nameless", ""), /"nameless" is malformed/],
      [kv("big", "x".repeat(1024 * 1024)), /limit is 1048576/],
      [kv("huge", "x".repeat(9 * 1024 * 1024)), /8 MiB/],
    ] as const;
    for (const [index, [setting, message]] of cases.entries()) {
      site.store.set(setting);
      const status = await site.apply(site.secrets(), { annotations: { attempt: String(index) } });
      expect([status.phase, status.message]).toEqual(["Failed", expect.stringMatching(message)]);
      site.store.delete(setting.key);
    }
    expect([await site.data(), await site.secret()]).toEqual([undefined, undefined]);
  });

  test("F14: keys that would overflow etcd are refused with the remedy, and fit as a file", async () => {
    const keys = Array.from({ length: 4000 }, (_, n) => String(n).padEnd(250, "k"));
    const site = await world.site(...keys.map((key) => kv(key, "v")));
    site.store.pageSize = keys.length;
    expect((await site.apply()).message).toMatch(/too many keys.*type to json/);
    expect(Object.keys(JSON.parse((await site.sync(file("json")))!.f!))).toHaveLength(4000);
    for (const key of keys.slice(2900)) site.store.delete(key);
    expect(Object.keys((await site.sync())!)).toHaveLength(2900);
  });

  test("F17: optional sections, null values and a stored Running phase do no harm", async () => {
    const site = await world.site();
    expect(
      await site.sync({ ...file("json"), ...site.secrets({ type: "json", key: "f" }) }),
    ).toEqual({});
    expect(await site.secret()).toEqual({ type: "Opaque", data: {} });
    expect(await site.delayMs()).toBeUndefined();
    await site.setPhase("Running");
    site.store.set(
      kv("gap", null),
      { ...json("hole", ""), value: null },
      { ...snapshotRef("none", ""), value: null },
    );
    const data = await site.sync({ ...file("json"), configuration: { refresh: {} } });
    expect(data).toEqual({ f: '{"gap":null,"hole":null}' });
  });

  test("flags with telemetry get their ETag and address, and replace a setting of their name", async () => {
    const telemetry = { enabled: true, metadata: { team: "x" } };
    const site = await world.site(
      flag("A@eu", true, { telemetry }),
      flag("B@eu", true),
      flag("C@eu", true),
      kv("feature_management", "x"),
    );
    const data = await site.sync({
      ...file("json"),
      featureFlag: { selectors: [{ keyFilter: "A,B", labelFilter: "eu" }] },
    });
    const [a, ...rest] = JSON.parse(data!.f!).feature_management.feature_flags;
    expect(rest).toEqual([{ id: "B", enabled: true }]);
    expect(a.telemetry.metadata).toEqual({
      team: "x",
      ETag: expect.stringMatching(/^[\da-f-]{36}$/),
      FeatureFlagReference: `${site.store.url}/kv/.appconfig.featureflag/A?label=eu`,
    });
  });

  test("text with URL syntax in it stays text, on every page", async () => {
    const odd = "a&label=*#?/+ $&é";
    const label = "l&key=#+";
    const site = await world.site(kv("other", "no"));
    site.store.pageSize = 1;
    site.store.set(...["1", "2"].map((n) => kv(odd + n, n, { label, tags: { "t&#": "v+ #" } })));
    site.store.snapshot(odd, [kv("s", "3"), kv("__proto__", "4")]);
    const data = await site.sync({
      ...file("json"),
      configuration: {
        selectors: [
          {
            keyFilter: `${odd.replace("*", "\\*")}*`,
            labelFilter: label,
            tagFilters: ["t&#=v+ #"],
          },
          { snapshotName: odd },
        ],
        trimKeyPrefixes: [odd],
        refresh: {
          enabled: true,
          interval: "1h",
          monitoring: { keyValues: [{ key: `${odd}1`, label }] },
        },
      },
    });
    expect(data).toEqual({ f: '{"1":"1","2":"2","__proto__":"4","s":"3"}' });
    expect(site.store.take()[0]).toBe(`200 /kv/${odd}1`);
  });
}
