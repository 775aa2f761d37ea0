/** What the CNF's REST API stores, and how objects there relate to each other. */
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../operator/index.ts";

/** An object as it travels to or from the CNF. */
export type Wire = Record<string, unknown> & { name: string };

export const SERVICES = ["mwan3", "firewall", "ipsec"] as const;
export type Service = (typeof SERVICES)[number];

export interface Collection {
  /** Under `sdewan/`. */
  path: string;
  /** One of its objects, in messages. */
  noun: string;
  /** Writes take effect when this restarts. Without one, they take effect at once. */
  service?: Service;
  /** The first match wins, so position matters. */
  ordered?: boolean;
  /** Its objects are iptables rules, which a firewall restart flushes. */
  flushable?: boolean;
  /** Names are keys of this store, which other collections may share. */
  store?: string;
  refers?: { to: Collection; names(object: Wire): unknown[] };
}

function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function connectionsOf(object: Record<string, unknown>): Record<string, unknown>[] {
  return items(object.connections).filter(isRecord);
}

const mwan3 = { service: "mwan3", store: "mwan3" } as const;
const ipsec = { service: "ipsec", store: "ipsec" } as const;
const iptables = { ordered: true, flushable: true };

const policies: Collection = { path: "mwan3/v1/policies", noun: "policy", ...mwan3 };
const zones: Collection = { path: "firewall/v1/zones", noun: "zone", service: "firewall" };
const proposals: Collection = { path: "ipsec/v1/proposals", noun: "proposal", ...ipsec };
const betweenZones: Pick<Collection, "service" | "refers"> = {
  service: "firewall",
  refers: { to: zones, names: ({ src, dest }) => [src, dest] },
};

/** In the order of writing: each comes after the one that it refers to. */
export const COLLECTIONS = {
  policies,
  mwan3Rules: {
    path: "mwan3/v1/rules",
    noun: "mwan3 rule",
    ...mwan3,
    ordered: true,
    refers: { to: policies, names: ({ policy }) => [policy] },
  },
  zones,
  firewallRules: { path: "firewall/v1/rules", noun: "rule", ...betweenZones, ordered: true },
  forwardings: { path: "firewall/v1/forwardings", noun: "forwarding", ...betweenZones },
  redirects: { path: "firewall/v1/redirects", noun: "redirect", ...betweenZones, ordered: true },
  proposals,
  remotes: {
    path: "ipsec/v1/remotes",
    noun: "remote",
    ...ipsec,
    refers: {
      to: proposals,
      names: (remote) =>
        [remote, ...connectionsOf(remote)].flatMap((part) => items(part.crypto_proposal)),
    },
  },
  networkRules: { path: "networkfirewall/v1/rules", noun: "network rule", ...iptables },
  nats: { path: "nat/v1/nats", noun: "NAT rule", ...iptables },
  routes: { path: "route/v1/routes", noun: "route" },
  routeRules: { path: "rule/v1/rules", noun: "route rule" },
  applications: { path: "application/v1/applications", noun: "application", store: "application" },
} satisfies Record<string, Collection>;

export const ALL_COLLECTIONS: readonly Collection[] = Object.values(COLLECTIONS);

/** Tells one object of a CNF from all its others. */
export function idOf(collection: Collection, name: string): string {
  return `${collection.path}/${name}`;
}

/** The names that an object refers to, in `collection.refers.to`. */
export function referencesOf(collection: Collection, object: Wire): string[] {
  return (collection.refers?.names(object) ?? []).filter((name) => typeof name === "string");
}

/** The keys that an object takes up in its store: its own name, and those of its connections. */
export function storeKeysOf({ store }: Collection, object: Wire): string[] {
  if (!store) return [];
  return [object, ...connectionsOf(object)].map(({ name }) => `${store} name ${String(name)}`);
}

/** These never read back as they were sent. */
export const CERTIFICATE_FIELDS = ["local_public_cert", "local_private_cert", "shared_ca"];
export const KEY_FIELDS = ["pre_shared_key", ...CERTIFICATE_FIELDS];

/** Drops what is unset, at any depth. The CNF drops empty text itself, but refuses an empty list. */
export function compact(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(compact) : undefined;
  if (!isRecord(value)) return value === "" || value === null ? undefined : value;
  const fields = Object.entries(value)
    .map(([name, field]) => [name, compact(field)] as const)
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** What can be compared of an object, given the fields that its kind sets. */
function comparable(object: Wire, fields: readonly string[]): unknown {
  const known = Object.fromEntries(fields.map((field) => [field, object[field]]));
  for (const field of CERTIFICATE_FIELDS) known[field] &&= true;
  known.members &&= items(known.members)
    .filter(isRecord)
    .map((member) => [member.interface, member.metric, member.weight]);
  // The CNF lists tunnels before transports, whatever order they were sent in.
  known.connections &&= Object.fromEntries(
    connectionsOf(known).map((connection) => [String(connection.name), connection]),
  );
  if ("flag" in known) {
    known.flag ??= false;
    known.table ||= "main";
  }
  return compact(known);
}

/** Whether the CNF holds what was wanted, certificates' contents aside. */
export function matches(wanted: Wire, stored: Wire, fields: readonly string[]): boolean {
  return isDeepStrictEqual(comparable(wanted, fields), comparable(stored, fields));
}
