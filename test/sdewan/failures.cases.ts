import { expect, test } from "vitest";
import { Deployment, Event, Secret } from "../../operator/index.ts";
import { issueCertificate } from "../../functions/admission/issue.ts";
import { dumpRedis, waitFor } from "../support/cluster.ts";
import { Fault } from "./cnf-rules.ts";
import { nat, PSK, proposal, remote, rule, zone } from "./fixtures.ts";
import type { Harness } from "./harness.ts";
import { PASSWORD } from "./site.ts";

export function refuse(pattern: RegExp, status: number, message = "broken") {
  return (request: string) => {
    if (pattern.test(request)) throw new Fault(status, message);
  };
}

export function failureCases(h: Harness) {
  const { client } = h.cluster;

  test("a bad resource blocks only its dependants, and its retries restart nothing", async () => {
    const site = await h.site();
    const pod = await site.addPod();
    await site.create("FirewallZone", "lan", zone);
    await site.create("FirewallZone", "dmz", { network: ["ovn-net9"] });
    await site.create("FirewallRule", "a", rule("22", "dmz"));
    await site.create("FirewallRule", "c", rule());
    await site.reaches("FirewallRule", "c");
    await site.reaches("FirewallZone", "dmz", /No matched network in annotation: ovn-net9/);
    await site.reaches("FirewallRule", "a", /the zone dmz is missing/);

    let attempts = 0;
    pod.forgetCalls();
    pod.intercept = (request) => {
      if (request === "PUT firewall/v1/rules/b" && ++attempts) throw new Fault(500, "crash");
    };
    await site.create("FirewallRule", "b", rule());
    await waitFor(() => attempts >= 2);
    await site.reaches("FirewallRule", "b", /Error Code: 500/);
    expect([pod.writes, pod.restarts]).toEqual([[], []]);

    pod.intercept = undefined;
    await site.edit("FirewallZone", "dmz", { spec: zone });
    await site.reaches("FirewallRule", "a");
    expect(pod.store.names("firewall/rules")).toEqual(["a", "b", "c"]);
  });

  test("a dead pod holds up no other, is named, and is skipped once it is gone", async () => {
    const site = await h.site();
    const [dead, good] = [await site.addPod(), await site.addPod()];
    await dead.close();
    await site.create("CNFNAT", "web", nat);
    await site.reaches(
      "CNFNAT",
      "web",
      new RegExp(`^Trying to apply: Pod ${dead.name}: .*ECONNREFUSED`),
    );
    expect(good.store.names("nat/nats")).toEqual(["web"]);
    await site.delete("CNFNAT", "web");
    await site.reaches("CNFNAT", "web", new RegExp(`^Being delete: Pod ${dead.name}`));
    expect(good.store.names("nat/nats")).toEqual([]);
    await dead.remove();
    await site.gone("CNFNAT", "web");
  });

  test("a missing or doubled CNF shows in the status, and traps no resource", async () => {
    const site = await h.site();
    const pod = await site.addPod();
    await site.create("CNFNAT", "lost", nat, { labels: { sdewanPurpose: "elsewhere" } });
    await site.create("CNFNAT", "bare", nat, { labels: {} });
    for (const name of ["one", "two"]) await site.create("CNFNAT", name, nat);
    await site.reaches("CNFNAT", "two");
    expect((await site.reaches("CNFNAT", "lost", /No CNF/)).metadata.finalizers).toBeUndefined();
    await site.reaches("CNFNAT", "bare", /with the label sdewanPurpose/);
    const second = await site.addDeployment();
    await site.reaches("CNFNAT", "one", /^Unknown status: More than one Deployment/);
    await site.delete("CNFNAT", "one");
    await site.gone("CNFNAT", "one");
    expect(pod.store.names("nat/nats")).toEqual(["two"]);
    for (const { metadata } of [second, site.deployment]) await client.delete(Deployment, metadata);
    await site.delete("CNFNAT", "two");
    await site.gone("CNFNAT", "two");
  });

  test("it trusts only the pod's CA, and follows rotated Secrets and expired sessions", async () => {
    const site = await h.site();
    const pod = await site.addPod((double) => (double.password = "rotated"));
    const ref = { namespace: site.namespace, name: site.secret };
    const { data } = (await client.get(Secret, ref))!;
    const { cert } = await issueCertificate([`*.${site.namespace}.pod.cluster.local`], 3600_000);
    await client.patch(Secret, ref, { stringData: { "ca.crt": cert } });
    await site.create("CNFNAT", "web", nat);
    await site.reaches("CNFNAT", "web", /certificate/);
    await client.patch(Secret, ref, { data });
    await site.reaches("CNFNAT", "web", /login refused \(403\)/);
    await client.patch(Secret, ref, { stringData: { password: "rotated" } });
    await site.reaches("CNFNAT", "web");

    pod.expireSessions();
    pod.intercept = refuse(/^DELETE/, 403);
    await site.delete("CNFNAT", "web");
    await site.reaches("CNFNAT", "web", /^Being delete: .*refuses a session/);
    pod.intercept = undefined;
    await site.gone("CNFNAT", "web");
    expect(pod.store.names("nat/nats")).toEqual([]);
  });

  test("keys can come from a Secret, and reach no log, status, Event or Redis value", async () => {
    const site = await h.site();
    const pod = await site.addPod();
    const { namespace } = site;
    pod.intercept = refuse(/^PUT ipsec\/v1\/remotes/, 400, `bad ${PSK} for ${PASSWORD}`);
    await site.create("IpsecProposal", "strong", proposal);
    await site.create("IpsecSite", "inline", remote("a"));
    const annotations = { "sdewan.kubeloop.io/keys-from": "keys" };
    await site.create(
      "IpsecSite",
      "referred",
      { ...remote("b"), pre_shared_key: undefined },
      { annotations },
    );
    await site.reaches("IpsecSite", "referred", /The Secret keys must exist/);
    const statuses = [(await site.reaches("IpsecSite", "inline", /Error Code: 400/)).status];
    await client.create(Secret, {
      metadata: { namespace, name: "keys" },
      stringData: { pre_shared_key: `${PSK}-2\n` },
    });
    pod.intercept = refuse(/^PUT nat/, 400, `bad ${PSK} for ${PASSWORD}`);
    await site.create("CNFNAT", "web", nat);
    await site.reaches("IpsecSite", "referred");
    statuses.push(
      (await site.reaches("CNFNAT", "web", /bad \[redacted\] for \[redacted\]/)).status,
    );
    expect(pod.store.find("ipsec/remotes", "referred")?.pre_shared_key).toBe(`${PSK}-2`);
    await waitFor(() => JSON.stringify(h.operator.logs).includes("[redacted]"));
    const seen = JSON.stringify([
      statuses,
      h.operator.logs,
      await client.list(Event),
      await dumpRedis(h.operator.runtime.redisUrl),
    ]);
    for (const secret of [PSK, PASSWORD]) expect(seen.includes(secret)).toBe(false);
  });
}
