import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Pod, Service } from "../../operator/index.ts";
import { waitFor } from "../support/cluster.ts";
import type { Harness } from "./harness.ts";

export function indirectCases(h: Harness) {
  const { client } = h.cluster;

  test("an application follows the pods that its whole selector picks", async () => {
    const site = await h.site();
    const { namespace } = site;
    const pod = await site.addPod();
    const start = async (name: string, tier: string, podIP: string) => {
      const spec = { containers: [{ name: "app", image: "app" }] };
      await client.create(Pod, {
        metadata: { namespace, name, labels: { app: "shop", tier } },
        spec,
      });
      await client.patch(
        Pod,
        { namespace, name },
        { status: { phase: "Running", podIP } },
        { subresource: "status" },
      );
    };
    const holds = (iplist: string) =>
      waitFor(() => pod.store.find("application/applications", "shop")?.iplist === iplist, {
        what: iplist,
      });
    await start("a", "web", "127.0.9.2");
    await start("b", "db", "127.0.9.3");
    const matchExpressions = [{ key: "tier", operator: "NotIn", values: ["db"] }];
    await site.create("SdewanApplication", "shop", {
      podSelector: { matchLabels: { app: "shop" }, matchExpressions },
    });
    await holds("127.0.9.2");
    await start("c", "web", "127.0.9.1");
    await holds("127.0.9.1,127.0.9.2");
    await client.delete(Pod, { namespace, name: "a" });
    await holds("127.0.9.1");
  });

  test("services and hub sites become children that come and go with them", async () => {
    const site = await h.site();
    const { namespace } = site;
    const pod = await site.addPod();
    const service = await client.create(Service, {
      metadata: { namespace, name: "shop" },
      spec: { ports: [{ port: 80 }] },
    });
    const fullname = `shop.${namespace}.svc.cluster.local`;
    await site.create("CNFService", "shop", { fullname, port: "80", dport: "8080" });
    await site.create("CNFLocalService", "db", {
      localservice: "127.0.0.5",
      localport: "1",
      remoteservice: "127.0.0.6",
      remoteport: "2",
    });
    await site.create("CNFHubSite", "far", {
      type: "Device",
      devicepip: "172.16.1.1",
      subnet: "10.9.0.0/16",
      site: "127.0.0.7",
    });
    for (const name of ["shopnat", "dbnat0", "farsnat0", "farsnat1"])
      await site.reaches("CNFNAT", name);
    const dnat = { target: "DNAT", proto: "tcp" };
    const snat = { target: "SNAT", dest: "#source", src_dip: "172.16.1.1", index: "1" };
    expect(pod.store.objects("nat/nats")).toEqual([
      {
        ...dnat,
        name: "dbnat0",
        src_dip: "127.0.0.6",
        src_dport: "2",
        dest_ip: "127.0.0.5",
        dest_port: "1",
      },
      { ...snat, name: "farsnat0", dest_ip: "10.9.0.0/16" },
      { ...snat, name: "farsnat1", dest_ip: "127.0.0.7" },
      {
        ...dnat,
        name: "shopnat",
        index: "2",
        dest_ip: service.spec?.clusterIP,
        dest_port: "80",
        src_dport: "8080",
      },
    ]);

    await site.edit("CNFHubSite", "far", { spec: { type: "Hub", hubip: "10.8.0.1", site: null } });
    await site.reaches("CNFHubSite", "far", /CNFRoute farroute0: .*428.*vti_10.8.0.1/);
    await site.edit("CNFService", "shop", { spec: { fullname: `no${fullname}` } });
    await site.reaches("CNFService", "shop", /no such Service/);
    for (const [kind, name] of [
      ["CNFHubSite", "far"],
      ["CNFLocalService", "db"],
    ] as const)
      await site.delete(kind, name);
    await waitFor(
      () => [...pod.store.names("nat/nats"), ...pod.store.names("route/routes")].length === 0,
    );
  });

  test("the example reaches its CNF", async () => {
    const site = await h.site({ purpose: "branch" });
    const pod = await site.addPod();
    const file = fileURLToPath(new URL("../../examples/sdewan/branch.yaml", import.meta.url));
    await h.cluster.kubectl("apply", "-n", site.namespace, "-f", file);
    await site.reaches("IpsecSite", "headoffice");
    await h.cluster.kubectl(
      "wait",
      "-n",
      site.namespace,
      "sdewan",
      "--all",
      "--for=jsonpath={.status.state}=In Sync",
    );
    expect(pod.store.names("firewall/rules")).toEqual(["allow-ike", "drop-rest"]);
  });
}
