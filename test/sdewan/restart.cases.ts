import { expect, test } from "vitest";
import { Namespace } from "../../operator/index.ts";
import { redisClient, waitFor } from "../support/cluster.ts";
import { refuse } from "./failures.cases.ts";
import { connection, EVERY_KIND, nat, PSK, proposal, remote, zone } from "./fixtures.ts";
import type { Harness } from "./harness.ts";
import { kindNamed } from "./site.ts";

const finalizers = (prefix: string) => ({
  finalizers: [`${prefix}.finalizers.sdewan.akraino.org`],
});

/** The first case replaces the operator, and the others use its replacement. */
export function restartCases(h: Harness) {
  const { client } = h.cluster;

  test("an owed restart outlives the operator and Redis, and no other is made", async () => {
    const site = await h.site({ purpose: "owing" });
    const pod = await site.addPod();
    await site.create("IpsecHost", "hub", EVERY_KIND.find(([kind]) => kind === "IpsecHost")![2]);
    await site.reaches("IpsecHost", "hub");
    pod.intercept = refuse(/service\/firewall/, 500);
    await site.create("FirewallZone", "lan", zone);
    await site.reaches("FirewallZone", "lan", /firewall did not restart/);

    await h.operator.stop();
    await redisClient(h.operator.runtime.redisUrl).flushall();
    pod.intercept = undefined;
    pod.forgetCalls();
    const settings = {
      crossNamespace: "true",
      updownPrograms: "/etc/updown",
      pollEvery: "1s",
      contactTimeout: "1s",
      requestTimeout: "1h",
      statusNamespace: "sdewan-reports",
    };
    await h.start(settings, { admission: false });
    await site.reaches("FirewallZone", "lan");
    expect([pod.writes, pod.restarts]).toEqual([[], ["firewall"]]);
  });

  test("what the original controller left is taken over, and what it let in is never sent", async () => {
    const site = await h.site({ purpose: "older" });
    const { namespace } = site;
    const old = { target: "DNAT", proto: "tcp", index: "2", dest_ip: "127.0.0.4" };
    const pod = await site.addPod(({ store }) => {
      store.post("nat/nats", { ...old, name: "shopnat" });
      store.post("networkfirewall/rules", {
        name: "bad",
        src: "net1",
        target: "MARK",
        set_mark: "1; true",
      });
    });
    const child = await site.create("CNFNAT", "shopnat", old, finalizers("cnfnat"));
    await site.create("CNFService", "shop", { fullname: "127.0.0.4" }, finalizers("cnfservice"));
    await site.reaches("CNFService", "shop", /is not owned by/);
    await client.patch(
      kindNamed("CNFService"),
      { namespace, name: "shop" },
      { status: { sip: "127.0.0.4" } },
      { subresource: "status" },
    );
    await site.create(
      "NetworkFirewallRule",
      "bad",
      { src: "net1", target: "MARK", set_mark: "2; true" },
      finalizers("networkfirewallrule"),
    );
    await site.reaches("NetworkFirewallRule", "bad", /is invalid: spec.set_mark/);
    await waitFor(async () => (await site.get("CNFNAT", "shopnat")).metadata.ownerReferences);
    expect((await site.reaches("CNFNAT", "shopnat")).metadata.uid).toBe(child.metadata.uid);
    expect(pod.writes).toEqual([]);
    await site.delete("NetworkFirewallRule", "bad");
    await site.delete("CNFService", "shop");
    await site.gone("NetworkFirewallRule", "bad");
    await site.gone("CNFNAT", "shopnat");
    expect(pod.writes.sort()).toEqual([
      "DELETE nat/v1/nats/shopnat",
      "DELETE networkfirewall/v1/rules/bad",
    ]);
  });

  test("settings can admit other namespaces and updown programs, and CNFStatus reports", async () => {
    const site = await h.site({ purpose: "shared" });
    const pod = await site.addPod();
    await site.create("CNFNAT", "web", nat, { namespace: await h.cluster.namespace() });
    await site.create("IpsecProposal", "strong", proposal);
    await site.create("IpsecSite", "east", {
      ...remote(),
      connections: [connection("a", { local_updown: "/etc/updown" })],
    });
    await site.reaches("IpsecSite", "east");
    expect(pod.store.names("nat/nats")).toEqual(["web"]);

    pod.forgetCalls();
    pod.ipsecStatus = { InitConnection: "fail", log: `remote east ${PSK}` };
    await client.create(Namespace, { metadata: { name: "sdewan-reports" } });
    const entry = await waitFor(async () => {
      const report: any = await client.get(kindNamed("CNFStatus"), {
        namespace: "sdewan-reports",
        name: "cnf-status",
      });
      return report?.status?.information.find(
        (one: any) => one.name === pod.name && /fail/.test(one.status),
      );
    });
    expect(entry).toMatchObject({ namespace: site.namespace, purpose: "shared" });
    expect(JSON.parse(entry.status)).toContainEqual({
      name: "ipsec",
      status: { InitConnection: "fail", log: "remote east [redacted]" },
    });
    await waitFor(() => pod.restarts.includes("ipsec"));
  });

  test("a pod that hangs keeps new resources from the others only for contactTimeout", async () => {
    const site = await h.site({ purpose: "hanging" });
    const hung = await site.addPod((double) => (double.intercept = () => new Promise(() => {})));
    const good = await site.addPod();
    await site.create("CNFNAT", "web", nat);
    await site.reaches("CNFNAT", "web", new RegExp(`Pod ${hung.name}: no answer within 1000 ms`));
    expect(good.store.names("nat/nats")).toEqual(["web"]);
  });
}
