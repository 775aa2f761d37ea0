/** The CNF's own validation, for the double. It shares nothing with the controller's. */
export type Body = Record<string, any>;

export class Fault extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** What validation can see of the router. */
export interface World {
  has(collection: string, name: string): boolean;
  /** Kernel interfaces and their addresses. The first has the default route. */
  kernel: Record<string, string>;
  networkSections: string[];
  isMwan3Section(name: string): boolean;
}

/** True, or false, or the detail of a failure. A detail that starts with `428:` sets the status. */
type Type = (value: any, world: World) => boolean | string;
type Fields = Record<string, Type | [Type] | { each: Fields }>;

const words = (text: string) => text.split(/\s+/);
const among =
  (text: string): Type =>
  (value) =>
    words(text).includes(value);
const cross = (...sets: string[]) =>
  sets
    .map(words)
    .reduce((all, set) => all.flatMap((a) => set.map((b) => a + b)))
    .join(" ");

const free: Type = () => true;
const addr = (value: any) => {
  const parts = String(value).split(".");
  return parts.length === 4 && parts.every((part) => /^[0-9]+$/.test(part) && Number(part) < 256);
};
const ip = (value: any) => {
  const [host, bits = "0", more] = String(value).split("/");
  return addr(host) && /^[0-9]+$/.test(bits) && Number(bits) < 33 && more === undefined;
};
const pos = (value: any) => typeof value === "string" && Number.isInteger(+value) && +value > 0;
const mac: Type = (value) => /^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$/.test(value);
const bit = among("0 1");
const yesNo = among("yes no");
const verdict = among("ACCEPT REJECT DROP");
const family = among("ipv4 ipv6 any");
const proto = among("tcp udp tcpudp udplite icmp esp ah sctp all");
const undefinedAs = (what: string, value: string) => `${what}[${value}] is not definied`;
const zone: Type = (value, world) =>
  world.has("firewall/zones", value) || undefinedAs("Zone", value);
const proposal: Type = (value, world) =>
  world.has("ipsec/proposals", value) || `428:${undefinedAs("Proposal", value)}`;

export function deviceOf(value: string, { kernel }: World) {
  const names = Object.keys(kernel);
  if (value === "#default") return names[0];
  return names.find((name) => value === name || value === `#${kernel[name]}`);
}
const dev: Type = (value, world) =>
  !!deviceOf(value, world) || `428:${undefinedAs("Interface", value)}`;
const natDev: Type = (value, world) =>
  ["#default", "#source", ...Object.keys(world.kernel)].includes(value) ||
  `428:${undefinedAs("Interface", value)}`;

const K = "128 192 256";
const T = "8 12 16 64 96 128";
const CIPHERS = [
  "3des cast128 null chacha20poly1305 blowfish aes camellia",
  cross("blowfish aes camellia", K),
  cross("aes camellia", K, "ctr"),
  cross("aes camellia", K, "ccm", T),
  cross("aes", K, "gcm", T),
].join(" ");
const HASHES =
  "md5 sha sha1 aesxcbc sha256 sha384 sha512 sha2_256 sha2_384 sha2_512 sha256_96 sha2_256_96";
const GROUPS = [
  cross("modp", "768 1024 1536 2048 3072 4096 6144 8192 1024s160 2048s224 2048s256"),
  cross("ecp", "192 224 256 384 521 224bp 256bp 384bp 512bp"),
  "curve25519 x25519 curve448 x448",
].join(" ");
const ICMP = [
  "any ping pong redirect communication-prohibited destination-unreachable fragmentation-needed",
  "ip-header-bad parameter-problem port-unreachable precedence-cutoff protocol-unreachable",
  "required-option-missing source-quench source-route-failed time-exceeded ttl-exceeded",
  "host-precedence-violation router-advertisement router-solicitation",
  "ttl-zero-during-reassembly ttl-zero-during-transit",
  cross("address-mask- echo- timestamp-", "reply request"),
  cross("host- network-", "prohibited redirect unknown unreachable"),
  cross("TOS-host- TOS-network-", "redirect unreachable"),
].join(" ");

const ends = { src_ip: ip, src_port: pos, dest_ip: ip, dest_port: pos };
const rule: Fields = {
  src: zone,
  ...ends,
  src_mac: mac,
  proto,
  icmp_type: [among(ICMP.replace(" address-mask-request", ""))],
  dest: zone,
  mark: free,
  target: among("ACCEPT REJECT DROP MARK NOTRACK"),
  set_mark: free,
  set_xmark: free,
  family,
  extra: free,
};
const translated = { ...ends, src_dip: ip, src_dport: pos, proto };
const negatable: [Type] = [(value) => ip(value[0] === "!" ? value.slice(1) : value)];
const freely = (names: string) => Object.fromEntries(words(names).map((name) => [name, free]));

export const FIELDS: Record<string, Fields> = {
  "mwan3/policies": {
    members: {
      each: {
        interface: (value, world) => world.isMwan3Section(value) || undefinedAs("Interface", value),
        metric: pos,
        weight: pos,
      },
    },
  },
  "mwan3/rules": {
    policy: (value, world) => world.isMwan3Section(value) || undefinedAs("Policy", value),
    ...ends,
    proto: among("tcp udp icmp all"),
    family: among("ipv4 ipv6 all"),
    sticky: bit,
    timeout: pos,
  },
  "firewall/zones": {
    network: [
      (value, world) => world.networkSections.includes(value) || undefinedAs("Interface", value),
    ],
    masq: bit,
    masq_src: negatable,
    masq_dest: negatable,
    masq_allow_invalid: bit,
    mtu_fix: bit,
    input: verdict,
    forward: verdict,
    output: verdict,
    family,
    subnet: [ip],
    ...freely("extra_src etra_dest"),
  },
  "firewall/rules": rule,
  "firewall/forwardings": { src: zone, dest: zone, family },
  "firewall/redirects": {
    src: zone,
    ...translated,
    src_mac: mac,
    dest: zone,
    mark: free,
    target: among("DNAT SNAT"),
    family,
  },
  "ipsec/proposals": {
    encryption_algorithm: among(CIPHERS),
    hash_algorithm: among(HASHES),
    dh_group: among(GROUPS),
  },
  "ipsec/remotes": {
    ...freely("type gateway enabled"),
    authentication_method: among("psk pubkey"),
    ...freely("pre_shared_key local_identifier remote_identifier"),
    crypto_proposal: [proposal],
    force_crypto_proposal: bit,
    ...freely("local_public_cert local_private_cert shared_ca"),
    connections: {
      each: {
        name: free,
        conn_type: among("tunnel transport"),
        mode: among("start add route"),
        ...freely("local_subnet local_nat local_sourceip local_updown"),
        ...freely("remote_subnet remote_sourceip remote_updown mark"),
        local_firewall: yesNo,
        remote_firewall: yesNo,
        crypto_proposal: [proposal],
      },
    },
  },
  "networkfirewall/rules": { ...rule, src: dev, dest: dev, icmp_type: [among(ICMP)] },
  "nat/nats": {
    src: natDev,
    dest: natDev,
    ...translated,
    target: among("DNAT SNAT MASQUERADE"),
    index: (value) => value === "0" || pos(value),
  },
  "route/routes": {
    dst: (value) => value === "default" || ip(value),
    src: addr,
    gw: addr,
    dev,
    table: among("default cnf"),
  },
  "rule/rules": {
    src: ip,
    dst: ip,
    prio: pos,
    table: (value) => words("main local default").includes(value) || pos(value),
    fwmark: (value) => value.length <= 10 && /^0[xX][0-9a-fA-F]+$/.test(value),
    flag: (value) => typeof value === "boolean",
  },
  "application/applications": { iplist: (value) => value.split(",").every(addr) },
};

function checked(fields: Fields, body: Body, world: World, nested = false) {
  const kept: Body = {};
  for (const [field, type] of Object.entries(fields)) {
    const value = typeof body[field] === "string" ? body[field].trim() : body[field];
    if (value === undefined || value === null || value === "") continue;
    const expect = (outcome: boolean | string) => {
      if (outcome === true) return;
      const status = !nested && String(outcome).startsWith("428:") ? 428 : 400;
      const detail = outcome ? ` [${status === 428 ? outcome.slice(4) : outcome}]` : "";
      throw new Fault(status, `Field[${field}] checked failed: invalid ${field}${detail}`);
    };
    kept[field] = value;
    if (typeof type === "function") {
      expect(type(value, world));
      continue;
    }
    expect((Array.isArray(value) && value.length > 0) || "Not an array");
    if (Array.isArray(type)) for (const item of value) expect(type[0](item, world));
    else kept[field] = value.map((item: Body) => checked(type.each, item, world, true));
  }
  return kept;
}

/** The object as the CNF would store it. @throws Fault */
export function validated(collection: string, body: Body, world: World): Body {
  const it = checked(FIELDS[collection]!, body, world);
  const demand = (holds: unknown, field: string, status = 400) => {
    if (holds) return;
    throw new Fault(
      status,
      status === 500 ? "Lua error" : `Field[${field}] checked failed: required`,
    );
  };
  if (it.target === "MARK") demand(it.set_mark || it.set_xmark, "set_mark");
  if (it.target === "SNAT") demand(it.src_dip && it.dest, "src_dip");
  switch (collection) {
    case "mwan3/policies":
      demand(it.members, "members", 500);
      break;
    case "firewall/zones":
      demand(String(body.name ?? "").length <= 11, "name");
      break;
    case "firewall/redirects":
      demand(it.target !== "DNAT" || it.src, "src");
      break;
    case "ipsec/remotes":
      demand(it.authentication_method, "authentication_method");
      if (it.authentication_method === "psk") demand(it.pre_shared_key, "pre_shared_key");
      else demand(it.local_public_cert && it.local_private_cert && it.shared_ca, "shared_ca");
      break;
    case "networkfirewall/rules":
      demand(it.src && it.target && (it.proto !== "icmp" || it.icmp_type), "src", 500);
      break;
    case "nat/nats":
      if (it.target === "SNAT" && it.dest === "#source")
        demand(deviceOf(`#${it.src_dip}`, world), "dest", 428);
      demand(it.target !== "MASQUERADE" || it.dest, "dest");
      demand(it.target !== "DNAT" || it.dest_ip || it.dest_port, "dest_ip");
      break;
    case "route/routes":
      demand(it.dev && it.dst, "dev", 500);
  }
  return it;
}
