import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { readManifests } from "../../cli/read-manifests.ts";
import { backoffAfter } from "../../controllers/app-configuration/failover.ts";
import { Provider } from "../../controllers/app-configuration/provider.ts";
import { refusalOf } from "../../controllers/app-configuration/rules.ts";
import { settingsSchema } from "../../controllers/app-configuration/settings.ts";
import { intervalMs } from "../../controllers/app-configuration/timers.ts";
import { ALL, file } from "./fixtures.ts";

const auth = { servicePrincipalReference: "sp" };
const secret = (more: object) => ({ secret: { target: { secretName: "s" }, ...more } });
const selector = (one: object) => ({ configuration: { selectors: [ALL, one] } });
const data = (configMapData: object) => ({ target: { configMapName: "c", configMapData } });
const refusal = (object: object) =>
  refusalOf(Provider.parse(object as never), settingsSchema.parse({}));

function review(spec: object) {
  const base = { endpoint: "https://shop.azconfig.io", auth, target: { configMapName: "c" } };
  return refusal({
    kind: Provider.kind,
    metadata: { namespace: "n", name: "p" },
    spec: { ...base, ...spec },
  });
}

test.each([
  ["endpoint", { endpoint: undefined }],
  ["endpoint", { connectionStringReference: "s" }],
  ["endpoint", { endpoint: "http://shop.azconfig.io" }],
  ["endpoint", { endpoint: "https://shop.azconfig.io/kv" }],
  ["endpoint", { endpoint: "https://user@shop.azconfig.io" }],
  ["endpoint", { endpoint: "https://shop.azconfig.io:8443" }],
  ["endpoint", { endpoint: "https://notazconfig.io" }],
  ["endpoint", { endpoint: "https://shop.azconfig.io.example.com" }],
  ["auth", { endpoint: undefined, connectionStringReference: "s" }],
  ["auth", { auth: { ...auth, workloadIdentity: { serviceAccountName: "a" } } }],
  ["auth.workloadIdentity", { auth: { workloadIdentity: {} } }],
  ["auth.managedIdentityClientId", { auth: { managedIdentityClientId: "me" } }],
  ["auth.servicePrincipalReference", { auth: { servicePrincipalReference: "../other/sp" } }],
  ["target.configMapName", { target: { configMapName: "Bad_Name" } }],
  ["target.configMapData.key", data({ key: "f" })],
  ["target.configMapData.key", data({ type: "json" })],
  ["target.configMapData.key", data({ type: "json", key: "a/b" })],
  ["target.configMapData.separator", data({ type: "properties", key: "f", separator: "." })],
  ["target.configMapData.type", { featureFlag: { selectors: [ALL] } }],
  ["featureFlag.selectors", { ...file("json"), featureFlag: {} }],
  ["configuration.selectors", { configuration: { selectors: Array(101).fill(ALL) } }],
  ["configuration.selectors[1]", selector({})],
  ["configuration.selectors[1]", selector({ ...ALL, snapshotName: "s" })],
  ["configuration.selectors[1]", selector({ snapshotName: "s", labelFilter: "l" })],
  ["configuration.selectors[1].snapshotName", selector({ snapshotName: ".." })],
  ["configuration.selectors[1].labelFilter", selector({ ...ALL, labelFilter: "a,b" })],
  ["configuration.selectors[1].labelFilter", selector({ ...ALL, labelFilter: "a\\\\*" })],
  ["configuration.refresh.interval", { configuration: { refresh: { interval: "999ms" } } }],
  ["secret.refresh.interval", secret({ refresh: { interval: "59s" } })],
  ["secret.auth", secret({ auth: {} })],
  [
    "secret.auth.keyVaults[0]",
    secret({ auth: { keyVaults: [{ uri: "https://v.vault.azure.net" }] } }),
  ],
  [
    "secret.auth.keyVaults[0].uri",
    secret({ auth: { keyVaults: [{ ...auth, uri: "https://example.com" }] } }),
  ],
])("spec.%s is named for %j", (field, spec) => {
  expect(review(spec)).toContain(`AzureAppConfigurationProvider n/p is invalid: spec.${field}: `);
});

test.each([
  { endpoint: "https://Shop.azconfig.azure.cn/" },
  selector({ ...ALL, labelFilter: "a\\*\\,", tagFilters: ["t="] }),
  secret({ auth: { keyVaults: [{ ...auth, uri: "https://v.vault.azure.net/" }] } }),
])("%j is valid", (spec) => {
  expect(review(spec)).toBeUndefined();
});

test("the sample is valid", async () => {
  const manifests = await readManifests("examples/app-configuration/sample.yaml");
  expect(refusal(manifests.find(({ kind }) => kind === Provider.kind)!)).toBeUndefined();
});

test("intervals follow Go's syntax", () => {
  expect(["90s", "1h30m", "1.5h", ".5s", "+2000000µs"].map(intervalMs)).toEqual([
    90e3, 5400e3, 5400e3, 500, 2000,
  ]);
  for (const bad of ["", "5", "1d", "-1s", "1 s", "1s ", "s", "9999999h"])
    expect(intervalMs(bad)).toBeNaN();
});

test("an endpoint's back-off doubles from 30 s to 10 min, with jitter", () => {
  expect(backoffAfter(1)).toBe(30_000);
  for (const [failures, ms] of [
    [2, 60_000],
    [3, 120_000],
    [2000, 600_000],
  ] as const)
    expect(Math.abs(backoffAfter(failures) / ms - 1)).toBeLessThanOrEqual(0.25);
});

test("loading the definition, as admission and the bridge do, loads no Azure SDK", () => {
  const hook = `export const resolve = (name, context, next) => name.startsWith("@azure/") ? Promise.reject(Error("sdk")) : next(name, context)`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    for (const file of ["index", "reconcile"])
      console.log(await import("./dist/controllers/app-configuration/" + file + ".js").then(() => "none", (error) => error.message));`;
  expect(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }),
  ).toBe("none\nsdk\n");
});
