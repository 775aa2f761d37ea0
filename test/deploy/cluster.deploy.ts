import { cp, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import * as z from "zod";
import { writeKubeconfig } from "../../cli/cluster/control-plane.ts";
import { freePort } from "../../cli/cluster/daemon.ts";
import { startCluster } from "../../cli/testing.ts";
import { BUILT_INS } from "../../controllers/index.ts";
import { FUNCTIONS } from "../../functions/settings.ts";
import {
  crdOf,
  Deployment,
  defineResource,
  Namespace,
  Pod,
  Secret,
  ValidatingWebhookConfiguration,
} from "../../operator/index.ts";
import { kubeloop, scratch } from "../support/cli.ts";
import { spawnRun, waitFor } from "../support/cluster.ts";

const cluster = await startCluster();
afterAll(() => cluster.stop());
const { client } = cluster;
const namespace = "kubeloop-system";

// KEDA and cert-manager do not run here, so their kinds take any spec.
const ADD_ONS = [
  ["keda.sh", "v1alpha1", "ScaledObject"],
  ["keda.sh", "v1alpha1", "TriggerAuthentication"],
  ["cert-manager.io", "v1", "Issuer"],
  ["cert-manager.io", "v1", "Certificate"],
] as const;
await cluster.apply(
  ADD_ONS.map(([group, version, kind]) =>
    crdOf(defineResource({ group, version, kind, spec: z.looseObject({}) })),
  ),
);

test("the generated manifests of an operator apply, with cert-manager and KEDA", async () => {
  const out = await scratch();
  expect(
    await kubeloop([
      "manifests",
      "examples/website/operator.ts",
      "--cert-manager",
      "--keda",
      "--out",
      out,
    ]),
  ).toMatchObject({ code: 0 });
  await waitFor(() => cluster.kubectl("apply", "--warnings-as-errors", "-k", out));
  const configuration = await client.get(ValidatingWebhookConfiguration, { name: "websites" });
  expect(configuration?.metadata.annotations?.["cert-manager.io/inject-ca-from"]).toBe(
    "websites-system/websites-admission",
  );
  for (const webhook of configuration!.webhooks!)
    expect(webhook.namespaceSelector?.matchExpressions?.[0]?.values).toEqual([
      "kube-system",
      "websites-system",
    ]);
  await cluster.kubectl(
    "delete",
    "validatingwebhookconfiguration,mutatingwebhookconfiguration",
    "websites",
  );
});

test("the base with every component applies, its pods pass `restricted`, and each function starts under its own account", async () => {
  const dir = await scratch();
  await cp("manifests", join(dir, "base"), { recursive: true });
  const components = (await readdir("manifests/components")).map(
    (name) => `base/components/${name}`,
  );
  await writeFile(
    join(dir, "kustomization.yaml"),
    JSON.stringify({ resources: ["base"], components }),
  );
  await client.create(Namespace, { metadata: { name: "garden" } });
  await cluster.kubectl("apply", "--server-side", "--warnings-as-errors", "-k", dir);
  await cluster.local!.startControllerManager();
  expect(
    (await client.get(Namespace, { name: namespace }))?.metadata.labels?.[
      "pod-security.kubernetes.io/enforce"
    ],
  ).toBe("restricted");
  await waitFor(
    async () =>
      new Set(
        (await client.list(Pod, { namespace })).map(
          ({ metadata }) => metadata.labels?.["app.kubernetes.io/component"],
        ),
      ).size === 5,
    { timeoutMs: 60_000 },
  );

  for (const fn of FUNCTIONS) {
    const pod = (await client.get(Deployment, { namespace, name: `kubeloop-${fn}` }))!.spec!
      .template.spec!;
    const [{ args = [], env = [] }] = pod.containers as [(typeof pod.containers)[0]];
    const controllers = args.slice(1).map((arg) => arg.replace("--controllers=", ""));
    expect(controllers.toSorted()).toEqual(Object.keys(BUILT_INS).sort());
    const kubeconfig = join(dir, fn);
    await writeKubeconfig(kubeconfig, cluster.address, {
      pod: (
        await cluster.kubectl("create", "token", pod.serviceAccountName!, "-n", namespace)
      ).trim(),
    });
    const variables = Object.fromEntries(
      env.map(({ name, value }) => [name, value ?? "a-value-from-the-secret"]),
    );
    const local = {
      kubeconfig,
      controllers,
      host: "127.0.0.1",
      port: 0,
      admissionPort: await freePort(),
      redisUrl: cluster.address.redisUrl,
    };
    const cloud = {
      AWS_REGION: "us-east-1",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_ENDPOINT_URL: "http://127.0.0.1:9",
    };
    const url = await spawnRun({ env: { ...variables, ...cloud }, settings: local }).ready;
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
  }
  const certificate = (await client.get(Secret, { namespace, name: "kubeloop-admission-tls" }))
    ?.data?.["tls.crt"];
  const { webhooks = [] } = (await client.get(ValidatingWebhookConfiguration, {
    name: "kubeloop",
  }))!;
  expect(new Set(webhooks.map(({ clientConfig }) => clientConfig.caBundle))).toEqual(
    new Set([certificate]),
  );
  for (const fn of ["admission", "dashboard"]) {
    await expect(
      cluster.kubectl(
        "auth",
        "can-i",
        "get",
        "secrets",
        "-n",
        "garden",
        `--as=system:serviceaccount:${namespace}:kubeloop-${fn}`,
      ),
    ).rejects.toMatchObject({ stdout: "no\n" });
  }
}, 240_000);
