import { expect, test } from "vitest";
import { ConfigMap, Deployment } from "../../operator/index.ts";
import { waitFor } from "../support/cluster.ts";
import { connection, EVERY_KIND, nat, pem, proposal, remote, rule, zone } from "./fixtures.ts";
import type { Harness } from "./harness.ts";
import { kindNamed } from "./site.ts";

export function syncCases(h: Harness) {
  const { client } = h.cluster;

  test("every kind is applied, restored to an empty pod, left alone, and removed", async () => {
    const site = await h.site();
    const first = await site.addPod();
    for (const [kind, name, spec] of EVERY_KIND) await site.create(kind, name, spec);
    const expectAll = (pod: typeof first) => {
      for (const [, name, , collection, stored] of EVERY_KIND)
        expect(pod.store.find(collection, name)).toEqual({ ...stored, name });
    };
    for (const [kind, name] of EVERY_KIND) await site.reaches(kind, name);
    expectAll(first);

    await first.remove();
    const second = await site.addPod();
    await waitFor(() => second.store.has("application/applications", "idle"));
    expectAll(second);
    expect(second.restarts).toEqual(["mwan3", "firewall", "ipsec"]);
    expect(second.writes).toHaveLength(EVERY_KIND.length);

    const key = `${site.namespace}/edge`;
    await h.afterRun(key, second.bump);
    const versions = () =>
      Promise.all(
        EVERY_KIND.map(
          async ([kind, name]) => (await site.get(kind, name)).metadata.resourceVersion,
        ),
      );
    const before = await versions();
    second.forgetCalls();
    await h.afterRun(key, second.bump);
    expect([second.writes, second.restarts, second.logins]).toEqual([[], [], 1]);
    expect(await versions()).toEqual(before);

    second.wipe();
    await second.bump();
    await waitFor(() => second.store.has("application/applications", "idle"));
    expectAll(second);

    for (const [kind, name] of EVERY_KIND.toReversed()) await site.delete(kind, name);
    for (const [kind, name] of EVERY_KIND) await site.gone(kind, name);
    for (const [, , , collection] of EVERY_KIND) expect(second.store.names(collection)).toEqual([]);
    expect(second.mostAtOnce).toBe(1);

    const journals = async () =>
      (await client.list(ConfigMap)).filter(({ data }) => data?.pod?.startsWith(site.namespace));
    expect(await journals()).toHaveLength(1);
    await second.remove();
    await waitFor(async () => (await journals()).length === 0);
  });

  test("a renamed connection leaves only the new name on every pod, and names can be swapped", async () => {
    const site = await h.site();
    const pods = [await site.addPod(), await site.addPod()];
    const connections = () =>
      pods.map(({ store }) =>
        store
          .objects("ipsec/remotes")
          .map((one) => [one.name, ...one.connections.map(({ name }: any) => name)].join())
          .sort(),
      );
    const rename = (name: string, to: string) =>
      site.edit("IpsecSite", name, { spec: { connections: [connection(to)] } });
    await site.create("IpsecProposal", "strong", proposal);
    await site.create("IpsecSite", "east", remote("connA"));
    await site.reaches("IpsecSite", "east");
    await rename("east", "connB");
    await site.reaches("IpsecSite", "east");
    expect(connections()).toEqual([["east,connB"], ["east,connB"]]);

    await site.create("IpsecSite", "west", remote("connC"));
    await site.reaches("IpsecSite", "west");
    await rename("east", "connC");
    await site.reaches("IpsecSite", "east", /Conflict: IpsecSite .*west has the ipsec name connC/);
    expect(connections()[0]).toEqual(["east,connB", "west,connC"]);
    await rename("west", "connB");
    for (const name of ["east", "west"]) await site.reaches("IpsecSite", name);
    for (const held of connections()) expect(held).toEqual(["east,connC", "west,connB"]);
  });

  test("a changed certificate is sent, though it cannot be read back", async () => {
    const site = await h.site();
    const pod = await site.addPod();
    await site.create("IpsecHost", "hub", EVERY_KIND.find(([kind]) => kind === "IpsecHost")![2]);
    await site.reaches("IpsecHost", "hub");
    await site.edit("IpsecHost", "hub", { spec: { shared_ca: pem("NEW") } });
    await site.reaches("IpsecHost", "hub");
    expect(pod.store.find("ipsec/remotes", "hub")?.shared_ca).toBe(pem("NEW"));
    expect(pod.restarts).toEqual(["ipsec", "ipsec"]);
  });

  test("rules keep their order through edits and drift, and NAT survives a firewall restart", async () => {
    const site = await h.site();
    const pod = await site.addPod();
    await site.create("CNFNAT", "web", nat);
    await site.create("FirewallZone", "lan", zone);
    for (const name of ["c", "a", "b"]) await site.create("FirewallRule", name, rule());
    await site.create("FirewallRule", "z", rule(), {
      annotations: { "sdewan.kubeloop.io/order": "-1" },
    });
    await site.reaches("FirewallRule", "z");
    pod.forgetCalls();
    await site.edit("FirewallRule", "b", { spec: rule("23") });
    await site.reaches("FirewallRule", "b");
    expect(pod.writes).toEqual([
      "PUT firewall/v1/rules/b",
      "PUT firewall/v1/rules/c",
      "PUT nat/v1/nats/web",
    ]);
    expect([...pod.store.iptables]).toEqual(["nat/nats/web"]);

    pod.store.put("firewall/rules", "z", rule());
    pod.store.post("firewall/rules", { ...rule(), name: "c" });
    await h.afterRun(`${site.namespace}/edge`, pod.bump);
    expect(pod.store.names("firewall/rules")).toEqual(["z", "a", "b", "c"]);
  });

  test("a zone stays until its rule has gone, and is restored meanwhile", async () => {
    const site = await h.site();
    await site.addPod();
    await site.create("FirewallZone", "lan", zone);
    await site.create("FirewallRule", "ssh", rule());
    await site.reaches("FirewallRule", "ssh");
    await site.delete("FirewallZone", "lan");
    await site.reaches("FirewallZone", "lan", /^Being delete: It is used by FirewallRule .*ssh/);
    const pod = await site.addPod();
    await waitFor(() => pod.store.has("firewall/rules", "ssh"));
    await site.delete("FirewallRule", "ssh");
    await site.gone("FirewallZone", "lan");
    expect(pod.store.names("firewall/zones")).toEqual([]);
  });

  test("objects that no resource of ours put there are never replaced or deleted", async () => {
    const site = await h.site();
    const pod = await site.addPod(({ store }) => {
      store.post("firewall/zones", { name: "lan", input: "DROP" });
      store.post("firewall/rules", { name: "theirs", ...rule("25") });
    });
    const stranger = await site.addPod(undefined, { owned: false });
    await site.create("FirewallRule", "theirs", rule());
    await site.create("FirewallDNAT", "shared", { src: "lan" });
    await site.reaches("FirewallDNAT", "shared");
    await site.create("FirewallSNAT", "shared", { src_dip: "192.0.2.1", dest: "lan" });
    await site.reaches("FirewallSNAT", "shared", /Conflict: FirewallDNAT/);
    await site.reaches("FirewallRule", "theirs", /no resource put there/);
    await site.delete("FirewallRule", "theirs");
    await h.afterRun(`${site.namespace}/edge`, () => site.delete("FirewallSNAT", "shared"));
    expect(pod.writes).toEqual(["PUT firewall/v1/redirects/shared"]);
    expect(stranger.logins).toBe(0);
  });

  test("a status-only update wakes nothing", async () => {
    const [site, other] = [await h.site(), await h.site()];
    const pod = await site.addPod();
    await site.create("CNFNAT", "web", nat);
    await site.reaches("CNFNAT", "web");
    await h.afterRun(`${site.namespace}/edge`, pod.bump);
    const status = { subresource: "status" };
    const web = { namespace: site.namespace, name: "web" };
    // Events of one watch are handled in order, so a later one shows that the earlier has been.
    const flush = async (name: string) => {
      await h.afterRun(`${other.namespace}/edge`, () =>
        client.patch(Deployment, other.deployment.metadata, { metadata: { labels: { name } } }),
      );
      await other.create("CNFNAT", name, nat);
      await other.reaches("CNFNAT", name, /no running pod/);
    };
    await flush("before");
    const reads = pod.reads;
    await client.patch(kindNamed("CNFNAT"), web, { status: { message: "note" } }, status);
    await client.patch(Deployment, site.deployment.metadata, { status: { replicas: 1 } }, status);
    await flush("after");
    expect(h.operator.logs.findLast(({ key }) => key === `${other.namespace}/edge`)?.msg).toMatch(
      /^terminal.* resources wait.*no running pod/,
    );
    expect(pod.reads).toBe(reads);
    expect((await site.get("CNFNAT", "web")).status.message).toBe("note");
  });
}
