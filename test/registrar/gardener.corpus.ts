import { join } from "node:path";
import { expect, test } from "vitest";
import { startDev } from "../support/cli.ts";
import { waitFor } from "../support/cluster.ts";

const file = (name: string) => join(process.env.CORPUS ?? "", "registrar", name);

test("Gardener's own CRDs and example Garden work unchanged under dev", async () => {
  const { kubectl, output } = await startDev(["--controllers", "registrar"]);
  const protectedNames = async () => {
    const { items } = JSON.parse(
      await kubectl("get", "secrets,configmaps", "-n", "garden", "-o", "json"),
    );
    return items
      .filter((item: any) => item.metadata.finalizers?.includes("kubeloop.io/reference-protection"))
      .map((item: any) => item.metadata.name);
  };
  await kubectl("create", "namespace", "garden");
  await kubectl("create", "secret", "generic", "bystander", "-n", "garden");
  await kubectl("apply", "-f", file("10-crd-operator.gardener.cloud_gardens.yaml"));
  await waitFor(() => kubectl("apply", "-f", file("20-garden.yaml")));
  await waitFor(async () => (await protectedNames()).length === 2);
  expect(await protectedNames()).toEqual([
    "garden-dns-local",
    "virtual-garden-etcd-main-backup-local",
  ]);

  expect(output()).not.toContain("vpa-eviction-requirements is registered");
  await kubectl("apply", "-f", file("10-crd-autoscaling.k8s.io_verticalpodautoscalers.yaml"));
  await waitFor(() => output().includes("vpa-eviction-requirements is registered"));

  await kubectl("delete", "garden", "local");
  expect(await protectedNames()).toEqual([]);
}, 150_000);
