import { expect, test } from "vitest";
import { ClusterRole, Deployment, Role, RoleBinding } from "../../operator/index.ts";
import { waitFor } from "../support/cluster.ts";
import { connection, mwan3Rule, nat, policy, PSK, remote, rule, zone } from "./fixtures.ts";
import type { Harness } from "./harness.ts";

const marking = { src: "net1", target: "MARK" };
const connected = (more: object) => ({ ...remote(), connections: [connection("a", more)] });

/** Kind, name, spec, and the field that the refusal must name. */
const REFUSED: [string, string, object, string][] = [
  ["NetworkFirewallRule", "x", { ...marking, set_mark: "1; true" }, "spec.set_mark"],
  ["NetworkFirewallRule", "x", { ...marking, set_mark: "1", src: "-j" }, "spec.src"],
  ["NetworkFirewallRule", "x", marking, "spec.set_mark"],
  ["FirewallRule", "x", { ...rule(), extra: "-m comment" }, "spec.extra"],
  ["FirewallRule", "x", rule("80-90"), "spec.dest_port"],
  ["FirewallRule", "x", { icmp_type: ["address-mask-request"] }, "spec.icmp_type[0]"],
  ["FirewallZone", "twelve-chars", zone, "metadata.name"],
  ["FirewallSNAT", "x", { dest: "lan" }, "spec.src_dip"],
  ["Mwan3Rule", "has-dash", mwan3Rule, "metadata.name"],
  ["Mwan3Rule", "x", { ...mwan3Rule, family: "any" }, "spec.family"],
  [
    "Mwan3Policy",
    "x",
    { members: [...policy.members, ...policy.members] },
    "spec.members[1].network",
  ],
  ["IpsecSite", "x", { ...remote("a"), pre_shared_key: `${PSK}"` }, "spec.pre_shared_key"],
  ["IpsecSite", "x", { ...remote("a"), pre_shared_key: "" }, "spec.pre_shared_key"],
  ["IpsecSite", "x", { ...remote("a"), local_identifier: "a\nb" }, "spec.local_identifier"],
  ["IpsecSite", "x", remote("x"), "spec.connections[0].name"],
  [
    "IpsecSite",
    "x",
    connected({ local_updown: "/etc/updown" }),
    "spec.connections[0].local_updown",
  ],
  ["CNFNAT", "x", { target: "DNAT" }, "spec.dest_ip"],
  ["CNFRoute", "x", { dst: "default" }, "spec.dev"],
  ["SdewanApplication", "x", {}, "spec.podSelector"],
  ["CNFHubSite", "x", { type: "Hub", subnet: "10.0.0.0/8" }, "spec.hubip"],
];

export function admissionCases(h: Harness) {
  const { client } = h.cluster;

  test("what the CNF would refuse, mangle or run is refused with the field named", async () => {
    const site = await h.site();
    for (const [kind, name, spec, field] of REFUSED) {
      const outcome = await site.create(kind, name, spec).then(
        () => "admitted",
        (error) => error.message,
      );
      expect(outcome).toContain(`${field}: `);
      expect(outcome).not.toContain(PSK);
    }
  });

  test("the purpose label cannot be changed, added or removed", async () => {
    const site = await h.site();
    await site.create("CNFNAT", "web", nat);
    await site.create("CNFNAT", "bare", nat, { labels: {} });
    const to = (sdewanPurpose: string | null) => ({ metadata: { labels: { sdewanPurpose } } });
    const immutable = "Label 'sdewanPurpose' is immutable";
    await expect(site.edit("CNFNAT", "web", to("other"))).rejects.toThrow(immutable);
    await expect(site.edit("CNFNAT", "bare", to("edge"))).rejects.toThrow(immutable);
    await expect(client.patch(Deployment, site.deployment.metadata, to(null))).rejects.toThrow(
      immutable,
    );
  });

  test("a bucket needs a role that names it, for the old label and for the new", async () => {
    const site = await h.site();
    const { namespace } = site;
    await site.addPod();
    const rules = [{ apiGroups: ["batch.sdewan.akraino.org"], resources: ["*"], verbs: ["*"] }];
    const annotations = { "sdewan-bucket-type-permission": '{"cnf*":["app-?"]}' };
    await client.create(Role, { metadata: { namespace, name: namespace }, rules });
    await client.create(ClusterRole, { metadata: { name: namespace, annotations }, rules });
    for (const [kind, subject] of [
      ["Role", "User"],
      ["ClusterRole", "Group"],
    ] as const) {
      await client.create(RoleBinding, {
        metadata: { namespace, name: kind.toLowerCase() },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: namespace },
        subjects: [{ kind: subject, name: "netops" }],
      });
    }
    await site.create("CNFNAT", "web", nat, {
      labels: { sdewanPurpose: "edge", "sdewan-bucket-type": "app-1" },
    });
    await site.reaches("CNFNAT", "web");
    const as = (who: string[], verb: string, ...rest: string[]) =>
      h.cluster.kubectl(...who, "-n", namespace, verb, "cnfnat", "web", ...rest);
    const [user, member] = [["--as=netops"], ["--as=kim", "--as-group=netops"]];
    const relabel = (who: string[], label: string) => as(who, "label", "--overwrite", label);
    await waitFor(() => relabel(member, "sdewan-bucket-type=app-2").catch(() => false));
    await expect(relabel(member, "sdewan-bucket-type=basic")).rejects.toThrow(
      "User(kim) don't have the permission",
    );
    await expect(relabel(user, "sdewan-bucket-type-")).rejects.toThrow("don't have the permission");
    await expect(as(user, "delete")).rejects.toThrow("don't have the permission");
    await as(member, "delete", "--wait=false");
    await site.gone("CNFNAT", "web");
  });
}
