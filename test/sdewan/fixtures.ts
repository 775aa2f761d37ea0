export const PSK = "swordfish-4f1c";
export const pem = (label: string) =>
  Buffer.from(`-----BEGIN ${label}-----\nAAAA\n`).toString("base64");

export const zone = { network: ["ovn-net1"], input: "ACCEPT" };
export const rule = (dest_port = "22", src = "lan") => ({
  src,
  proto: "tcp",
  dest_port,
  target: "DROP",
});
export const proposal = {
  encryption_algorithm: "aes256",
  hash_algorithm: "sha256",
  dh_group: "modp3072",
};
export const nat = { target: "DNAT", proto: "tcp", src_dport: "80", dest_ip: "10.0.0.8" };
export const policy = { members: [{ network: "ovn-net2", metric: 1, weight: 5 }] };

export const connection = (name: string, more: object = {}) => ({
  name,
  conn_type: "tunnel",
  mode: "start",
  local_subnet: "10.1.0.0/16",
  ...more,
});

export const remote = (...names: string[]) => ({
  type: "VTI-based",
  remote: "%any",
  authentication_method: "psk",
  pre_shared_key: PSK,
  crypto_proposal: ["strong"],
  connections: names.map((name) => connection(name)),
});

export const mwan3Rule = {
  policy: "backup",
  src_ip: "",
  src_port: "",
  dest_ip: "0.0.0.0/0",
  dest_port: "443",
  proto: "tcp",
  family: "all",
  sticky: "0",
  timeout: "",
};

/** One of each kind that reaches a CNF, users first: kind, name, spec, collection, stored object. */
export const EVERY_KIND: [string, string, object, string, object][] = [
  [
    "Mwan3Rule",
    "https",
    mwan3Rule,
    "mwan3/rules",
    {
      policy: "backup",
      dest_ip: "0.0.0.0/0",
      dest_port: "443",
      proto: "tcp",
      family: "all",
      sticky: "0",
    },
  ],
  [
    "Mwan3Policy",
    "backup",
    policy,
    "mwan3/policies",
    { members: [{ interface: "net2", metric: "1", weight: "5" }] },
  ],
  [
    "FirewallRule",
    "no-ssh",
    { ...rule(" 22 "), name: "other", icmp_type: [] },
    "firewall/rules",
    rule(),
  ],
  [
    "FirewallForwarding",
    "hairpin",
    { src: "lan", dest: "lan" },
    "firewall/forwardings",
    { src: "lan", dest: "lan" },
  ],
  [
    "FirewallSNAT",
    "out",
    { src_dip: "192.0.2.1", dest: "lan", target: "DNAT" },
    "firewall/redirects",
    { src_dip: "192.0.2.1", dest: "lan", target: "SNAT" },
  ],
  ["FirewallDNAT", "in", { src: "lan" }, "firewall/redirects", { src: "lan", target: "DNAT" }],
  ["FirewallZone", "lan", zone, "firewall/zones", { network: ["net1"], input: "ACCEPT" }],
  [
    "IpsecSite",
    "branch",
    {
      ...remote(),
      connections: [connection("b", { conn_type: "transport", if_id: "7" }), connection("a")],
    },
    "ipsec/remotes",
    {
      ...remote(),
      remote: undefined,
      gateway: "%any",
      connections: [connection("b", { conn_type: "transport" }), connection("a")],
    },
  ],
  [
    "IpsecHost",
    "hub",
    {
      remote: "192.0.2.9",
      authentication_method: "pubkey",
      crypto_proposal: [],
      connections: [],
      local_public_cert: pem("CERT"),
      local_private_cert: pem("KEY"),
      shared_ca: pem("CA"),
    },
    "ipsec/remotes",
    {
      gateway: "192.0.2.9",
      authentication_method: "pubkey",
      local_public_cert: pem("CERT"),
      local_private_cert: pem("KEY"),
      shared_ca: pem("CA"),
    },
  ],
  ["IpsecProposal", "strong", proposal, "ipsec/proposals", proposal],
  [
    "NetworkFirewallRule",
    "tag",
    { src: "#default", target: "MARK", set_xmark: "0x10/0xff" },
    "networkfirewall/rules",
    { src: "#default", target: "MARK", set_xmark: "0x10/0xff" },
  ],
  ["CNFNAT", "web", nat, "nat/nats", nat],
  [
    "CNFRoute",
    "exit",
    { dst: "default", dev: "#172.16.2.1" },
    "route/routes",
    { dst: "default", dev: "#172.16.2.1" },
  ],
  [
    "CNFRouteRule",
    "others",
    { src: "10.2.0.0/16", not: true },
    "rule/rules",
    { src: "10.2.0.0/16", flag: true },
  ],
  [
    "SdewanApplication",
    "idle",
    { podSelector: { matchLabels: { app: "none" } }, cnfPort: "1" },
    "application/applications",
    {},
  ],
];
