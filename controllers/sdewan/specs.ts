/** The spec of each kind, with the CNF's rules on single fields and between fields. */
import * as z from "zod";
import * as is from "./fields.ts";

function optional<Shape extends z.ZodRawShape>(
  shape: Shape,
): ReturnType<typeof z.object<{ [Name in keyof Shape]: z.ZodOptional<Shape[Name]> }>> {
  return z.object(shape).partial() as never;
}

type Check = (spec: Record<string, unknown>, ctx: z.RefinementCtx) => void;

/** Demands one of `fields`, either always or when another field has a value. */
function needs(fields: string[], when?: [field: string, value: string]): Check {
  return (spec, ctx) => {
    if (when && spec[when[0]] !== when[1]) return;
    const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !!value);
    if (fields.some((field) => isSet(spec[field]))) return;
    const [first = "", other] = fields;
    const message = `${other ? `it or ${other} ` : ""}must be set${when ? ` when ${when.join(" is ")}` : ""}`;
    ctx.addIssue({ code: "custom", path: [first], message });
  };
}

function distinct<Field extends string>(
  field: Field,
): (items: Record<Field, string>[], ctx: z.RefinementCtx) => void {
  return (items, ctx) => {
    const seen = new Set<string>();
    for (const [at, { [field]: value }] of items.entries()) {
      if (seen.has(value))
        ctx.addIssue({ code: "custom", path: [at, field], message: "must not be repeated" });
      seen.add(value);
    }
  };
}

export const mwan3Policy = z
  .object({
    members: is
      .listOf(z.object({ network: is.filled(is.network), metric: is.count, weight: is.count }))
      .superRefine(distinct("network")),
  })
  .superRefine(needs(["members"]));

const flow = { src_ip: is.ip, src_port: is.port, dest_ip: is.ip, dest_port: is.port };

export const mwan3Rule = z.object({
  ...flow,
  policy: is.keyedName,
  proto: is.oneOf("tcp", "udp", "icmp", "all"),
  family: is.oneOf("ipv4", "ipv6", "all"),
  sticky: is.bit,
  timeout: is.positive,
});

export const zone = optional({
  name: is.ignored,
  masq: is.bit,
  masq_src: is.list(is.negatableIp),
  masq_dest: is.list(is.negatableIp),
  masq_allow_invalid: is.bit,
  mtu_fix: is.bit,
  input: is.verdict,
  forward: is.verdict,
  output: is.verdict,
  family: is.family,
  subnet: is.list(is.ip),
  extra_src: is.rawArguments,
  etra_dest: is.rawArguments,
}).extend({ network: is.list(is.network) });

const zones = { name: is.ignored, src: is.zone, dest: is.zone, family: is.family };
const match = { ...zones, ...flow, src_mac: is.mac, proto: is.proto, mark: is.mark };
const filter = {
  ...match,
  icmp_type: is.list(is.icmpType),
  target: is.oneOf("ACCEPT", "REJECT", "DROP", "MARK", "NOTRACK"),
  set_mark: is.mark,
  set_xmark: is.mark,
  extra: is.rawArguments,
};
const marks = needs(["set_mark", "set_xmark"], ["target", "MARK"]);

export const firewallRule = optional({
  ...filter,
  icmp_type: is.list(
    is.icmpType.refine(
      (type) => type !== "address-mask-request",
      "the CNF takes address-mask-request only in a NetworkFirewallRule",
    ),
  ),
}).superRefine(marks);

export const networkFirewallRule = optional({ ...filter, src: is.device, dest: is.device })
  .superRefine(marks)
  .superRefine(needs(["src"]))
  .superRefine(needs(["target"]))
  .superRefine(needs(["icmp_type"], ["proto", "icmp"]));

export const forwarding = optional(zones);

const translation = { src_dip: is.ip, src_dport: is.port };
const redirect = optional({ ...match, ...translation, target: is.ignored });
export const snat = redirect.superRefine(needs(["src_dip"])).superRefine(needs(["dest"]));
export const dnat = redirect.superRefine(needs(["src"]));

export const proposal = z.object({
  name: is.ignored.optional(),
  encryption_algorithm: is.encryption,
  hash_algorithm: is.hash,
  dh_group: is.dhGroup,
});

const connection = optional({
  local_updown: is.program,
  local_firewall: is.yesNo,
  remote_subnet: is.ipsecText,
  remote_sourceip: is.ipsecText,
  remote_updown: is.program,
  remote_firewall: is.yesNo,
  crypto_proposal: is.list(is.keyedName),
  mark: is.ipsecMark,
  if_id: is.ignored,
}).extend({
  name: is.filled(is.keyedName),
  conn_type: is.filled(is.oneOf("tunnel", "transport")),
  mode: is.oneOf("start", "add", "route"),
});

const remote = optional({
  name: is.ignored,
  type: is.ipsecText,
  local_identifier: is.ipsecText,
  remote_identifier: is.ipsecText,
  force_crypto_proposal: is.bit,
  pre_shared_key: is.preSharedKey,
  local_public_cert: is.certificate,
  local_private_cert: is.certificate,
  shared_ca: is.certificate,
}).extend({
  remote: is.ipsecText,
  authentication_method: is.filled(is.oneOf("psk", "pubkey")),
  crypto_proposal: is.list(is.keyedName),
});

export const ipsecHost = remote.extend({
  connections: is
    .listOf(connection.extend({ local_sourceip: is.ipsecText.optional() }))
    .superRefine(distinct("name")),
});

export const ipsecSite = remote.extend({
  connections: is
    .listOf(connection.extend({ local_subnet: is.ipsecText }))
    .superRefine(distinct("name")),
});

export const nat = optional({
  ...flow,
  ...translation,
  name: is.ignored,
  src: is.natDevice,
  dest: is.natDevice,
  proto: is.proto,
  target: is.oneOf("DNAT", "SNAT", "MASQUERADE"),
  index: is.index,
})
  .superRefine(needs(["target"]))
  .superRefine(needs(["src_dip"], ["target", "SNAT"]))
  .superRefine(needs(["dest"], ["target", "SNAT"]))
  .superRefine(needs(["dest"], ["target", "MASQUERADE"]))
  .superRefine(needs(["dest_ip", "dest_port"], ["target", "DNAT"]));

export const route = optional({
  dst: is.destination,
  gw: is.address,
  dev: is.device,
  table: z.enum(["default", "cnf"]),
})
  .superRefine(needs(["dst"]))
  .superRefine(needs(["dev"]));

export const routeRule = optional({
  src: is.ip,
  dst: is.ip,
  prio: is.positive,
  fwmark: is.fwmark,
  table: is.table,
  not: z.boolean(),
});

const requirement = z
  .object({
    key: is.filled(is.labelKey),
    operator: is.filled(is.oneOf("In", "NotIn", "Exists", "DoesNotExist")),
    values: is.listOf(is.labelValue).optional(),
  })
  .refine(({ operator, values = [] }) => operator.endsWith("In") === values.length > 0, {
    path: ["values"],
    error: "must be set for In and NotIn, and only for those",
  });

export const application = optional({
  podSelector: optional({
    matchLabels: z.record(is.filled(is.labelKey), is.labelValue),
    matchExpressions: is.listOf(requirement),
  }),
  appNamespace: is.namespaceName,
  servicePort: is.ignored,
  cnfPort: is.ignored,
}).superRefine(needs(["podSelector"]));

export const service = optional({
  fullname: is.hostName,
  port: is.port,
  dport: is.port,
  cidr: is.ignored,
}).superRefine(needs(["fullname"]));

export const localService = optional({
  localservice: is.hostName,
  localport: is.port,
  remoteservice: is.hostName,
  remoteport: is.port,
})
  .superRefine(needs(["localservice"]))
  .superRefine(needs(["remoteservice"]));

export const hubSite = optional({
  type: is.oneOf("Hub", "Device"),
  site: is.hostName,
  subnet: is.ip,
  hubip: is.address,
  devicepip: is.address,
})
  .superRefine(needs(["type"]))
  .superRefine(needs(["site", "subnet"]))
  .superRefine(needs(["hubip"], ["type", "Hub"]))
  .superRefine(needs(["devicepip"], ["type", "Device"]))
  .refine(({ type, hubip = "" }) => type !== "Hub" || is.INTERFACE.test(`vti_${hubip}`), {
    path: ["hubip"],
    error: "must be at most 11 characters, since the interface vti_<hubip> can have only 15",
  });
