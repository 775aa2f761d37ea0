/** The 19 kinds, and the table that turns 15 of them into objects on a CNF. */
import * as z from "zod";
import {
  defineResource,
  type KubeObject,
  type Resource,
  TerminalError,
} from "../../operator/index.ts";
import { COLLECTIONS, type Collection, compact, type Wire } from "./collections.ts";
import * as is from "./fields.ts";
import { PURPOSE } from "./keys.ts";
import * as specs from "./specs.ts";

const API = {
  group: "batch.sdewan.akraino.org",
  version: "v1alpha1",
  standardStatus: false,
  categories: ["sdewan"],
} as const;

const purpose = { name: "CNF", jsonPath: `.metadata.labels.${PURPOSE}` };
const message = { name: "Message", jsonPath: ".status.message" };
const applied = {
  appliedGeneration: z.int().meta({ format: "int64" }),
  appliedTime: z.string().meta({ format: "date-time" }),
};
const syncStatus = z.object({ state: z.string(), message: z.string(), ...applied });

/** A resource of a kind in {@link ROWS}. */
export interface Synced<Spec = Record<string, unknown>> extends KubeObject {
  spec: Spec;
  status?: Partial<z.output<typeof syncStatus>>;
}

export function finalizerOf(prefix: string): string {
  return `${prefix}.finalizers.sdewan.akraino.org`;
}

/** What a conversion may ask about the world. */
export interface Lookups {
  /** The CNF's interface on a network. */
  interfaceOf(network: string): string;
  /** The addresses of the pods that the resource selects. */
  podIps: readonly string[];
}

export interface Row<Spec = Record<string, unknown>> {
  kind: Resource<Synced<Spec>>;
  collection: Collection;
  finalizer: string;
  /** Every field that the kind can set on the wire. */
  fields: readonly string[];
  toWire(name: string, spec: Spec, lookups: Lookups): Wire;
}

/** `wire` computes the wire fields that differ from the spec's. `null` keeps a field off the wire. */
function row<Spec extends z.ZodObject>(
  kind: string,
  spec: Spec,
  collection: Collection,
  finalizerPrefix: string,
  wire: Record<string, ((spec: z.output<Spec>, lookups: Lookups) => unknown) | null> = {},
): Row<z.output<Spec>> {
  const columns = [purpose, { name: "State", jsonPath: ".status.state" }, message];
  const fields = Object.keys({ ...spec.shape, ...wire }).filter((field) => wire[field] !== null);
  return {
    kind: defineResource({ ...API, kind, spec, status: syncStatus, columns }) as never,
    collection,
    finalizer: finalizerOf(finalizerPrefix),
    fields,
    toWire(name, values, lookups) {
      const body = fields.map((field) => [field, wire[field]?.(values, lookups) ?? values[field]]);
      return compact({ ...Object.fromEntries(body), name }) as Wire;
    },
  };
}

function membersOf({ members }: z.output<typeof specs.mwan3Policy>, lookups: Lookups): object[] {
  const taken = new Set<string>();
  return members.map(({ network, metric, weight }, at) => {
    const name = lookups.interfaceOf(network);
    // The CNF would find these out only after it has dropped the old policy.
    if (taken.has(name) || !is.STORE_KEY.test(name)) {
      throw new TerminalError(
        `spec.members[${at}].network: its interface ${name} must be used once, and have only letters, digits and _`,
      );
    }
    taken.add(name);
    return { interface: name, metric: String(metric), weight: String(weight) };
  });
}

const remote = {
  remote: null,
  gateway: (spec: { remote: string }) => spec.remote,
  connections: (spec: { connections: object[] }) =>
    spec.connections.map((connection) => ({ ...connection, if_id: undefined })),
};

const to = COLLECTIONS;
const nats = row("CNFNAT", specs.nat, to.nats, "cnfnat");
const routes = row("CNFRoute", specs.route, to.routes, "rule");
const applications = row("SdewanApplication", specs.application, to.applications, "rule", {
  podSelector: null,
  appNamespace: null,
  servicePort: null,
  cnfPort: null,
  iplist: (_, { podIps }) => podIps.join(","),
});

export const ROWS: readonly Row[] = [
  row("Mwan3Policy", specs.mwan3Policy, to.policies, "rule", { members: membersOf }),
  row("Mwan3Rule", specs.mwan3Rule, to.mwan3Rules, "rule"),
  row("FirewallZone", specs.zone, to.zones, "rule", {
    network: (spec, lookups) => spec.network.map((name) => lookups.interfaceOf(name)),
  }),
  row("FirewallRule", specs.firewallRule, to.firewallRules, "rule"),
  row("FirewallForwarding", specs.forwarding, to.forwardings, "forwarding"),
  row("FirewallSNAT", specs.snat, to.redirects, "snat", { target: () => "SNAT" }),
  row("FirewallDNAT", specs.dnat, to.redirects, "dnat", { target: () => "DNAT" }),
  row("IpsecProposal", specs.proposal, to.proposals, "proposal"),
  row("IpsecHost", specs.ipsecHost, to.remotes, "ipsec.host", remote),
  row("IpsecSite", specs.ipsecSite, to.remotes, "ipsec.site", remote),
  row("NetworkFirewallRule", specs.networkFirewallRule, to.networkRules, "networkfirewallrule"),
  nats,
  routes,
  row("CNFRouteRule", specs.routeRule, to.routeRules, "rule", {
    not: null,
    flag: (spec) => spec.not ?? false,
  }),
  applications,
];

export const CNFNAT = nats.kind;
export const CNFRoute = routes.kind;
export const SdewanApplication = applications.kind;

const text = z.string();
const parent = { ...API, columns: [purpose, message] };

export const CNFService = defineResource({
  ...parent,
  kind: "CNFService",
  spec: specs.service,
  status: z.object({ sip: text, port: text, dport: text, message: text }),
});

export const CNFLocalService = defineResource({
  ...parent,
  kind: "CNFLocalService",
  spec: specs.localService,
  status: z.object({
    localip: text,
    localport: text,
    remoteips: z.array(text),
    remoteport: text,
    message: text,
  }),
});

export const CNFHubSite = defineResource({
  ...parent,
  kind: "CNFHubSite",
  spec: specs.hubSite,
  status: z.object({
    type: text,
    remoteips: z.array(text),
    subnet: text,
    hubip: text,
    devicepip: text,
    message: text,
  }),
});

const podReport = z
  .object({ namespace: text, node: text, purpose: text, ip: text, status: text })
  .partial()
  .extend({ name: text });

export type PodReport = z.output<typeof podReport>;

export const CNFStatus = defineResource({
  ...API,
  kind: "CNFStatus",
  spec: z.object({}),
  status: z.object({ ...applied, information: z.array(podReport) }),
});

/** The kinds that make other resources and never call a CNF. */
export const PARENT_KINDS: readonly Resource[] = [CNFService, CNFLocalService, CNFHubSite];
export const KINDS: readonly Resource[] = [
  ...ROWS.map(({ kind }) => kind),
  ...PARENT_KINDS,
  CNFStatus,
];
