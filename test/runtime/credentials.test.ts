import { mkdtemp, readFile, rename, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { clusterIdentity } from "../../kube/access.ts";
import { Api } from "../../kube/api.ts";
import { findCredentials } from "../../kube/kubeconfig.ts";
import { forTest, sharedCluster } from "../support/cluster.ts";
import { apiProxy, refuse } from "../support/proxies.ts";
import { BRISK, NO_ADMISSION, stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const Thing = thingKind();

/** A kubeconfig for a proxy that accepts only the token most recently given to `rotate`. */
async function rotating(userIn: (dir: string) => object) {
  const proxy = await forTest(apiProxy(cluster.address));
  const dir = await mkdtemp(join(cluster.address.dir, "credentials-"));
  const kubeconfig = join(dir, "config");
  const server = {
    server: proxy.access.server,
    "certificate-authority-data": Buffer.from(proxy.access.ca).toString("base64"),
  };
  const contexts = [{ name: "c", context: { cluster: "c", user: "u" } }];
  await writeFile(
    kubeconfig,
    stringify({
      clusters: [{ name: "c", cluster: server }],
      users: [{ name: "u", user: userIn(dir) }],
      contexts,
      "current-context": "c",
    }),
  );
  const rotate = async (token: string) => {
    await writeFile(join(dir, token), `${token}\n`);
    await symlink(join(dir, token), join(dir, "link"));
    await rename(join(dir, "link"), join(dir, "token"));
    proxy.intercept = (exchange) => exchange.token !== token && refuse(exchange, 401);
    for (const { response } of proxy.watches()) response.destroy();
  };
  await rotate("first");
  return { dir, kubeconfig, rotate, proxy };
}

function plugin(dir: string) {
  const answer = '{"status":{"token":"%s","expirationTimestamp":"2999-01-01T00:00:00Z"}}';
  return {
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      command: "sh",
      args: ["-c", `echo call >> "$0/calls"; printf '${answer}' "$(cat "$0/token")"`, dir],
    },
  };
}

test.each([
  ["a token file", () => ({ tokenFile: "token" })],
  ["an exec plugin", plugin],
])("requests and watches outlive the rotation of %s", async (_name, user) => {
  const { kubeconfig, rotate } = await rotating(user);
  const s = await stage(cluster, Thing);
  const operator = await s.start({ ...NO_ADMISSION, ...BRISK, kubeconfig, context: "c" });
  await s.create("a").then(() => s.converged("a", 0));
  await rotate("second");
  await s.edit("a", 1).then(() => s.converged("a", 1));
  expect(operator.logs.filter((entry) => entry.outcome === "error")).toEqual([]);
});

function connect(kubeconfig: string) {
  const api = new Api(findCredentials(kubeconfig, undefined, {}));
  onTestFinished(() => api.close());
  return api;
}

test("concurrent requests start the plugin once, and later ones reuse their connections", async () => {
  const { dir, kubeconfig, proxy } = await rotating(plugin);
  const api = connect(kubeconfig);
  await Promise.all(Array.from({ length: 5 }, () => clusterIdentity(api)));
  for (let count = 0; count < 30; count++) await clusterIdentity(api);
  expect(await readFile(join(dir, "calls"), "utf8")).toBe("call\n");
  expect(new Set(proxy.seen.map(({ response }) => response.req.socket)).size).toBeLessThanOrEqual(
    5,
  );
});

test("a kubeconfig with a BOM and CRLF, or an empty one beside it, reads the same", async () => {
  const clean = cluster.address.kubeconfig;
  const [windows, empty] = [`${clean}.windows`, `${clean}.empty`];
  await writeFile(windows, `\uFEFF${(await readFile(clean, "utf8")).replaceAll("\n", "\r\n")}`);
  await writeFile(empty, "");
  expect(await clusterIdentity(connect(`${empty}:${windows}:${clean}`))).toBe(
    await clusterIdentity(connect(clean)),
  );
});
