import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** Keeps the SDK off every real credential source. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: "fake",
  AWS_SECRET_ACCESS_KEY: "fake",
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_PROFILE: undefined,
  AWS_CONFIG_FILE: "/nonexistent",
  AWS_SHARED_CREDENTIALS_FILE: "/nonexistent",
};

const ADDRESSES_PER_INTERFACE: Record<string, number> = { "t3.small": 4, "m5.large": 10 };

export interface Subnet {
  id: string;
  /** Lowest first, so that a freed address is the next that any instance gets. */
  free: string[];
}

export interface Instance {
  id: string;
  type: string;
  state: string;
  subnet: Subnet;
  primary: string;
  addresses: string[];
  /** When each address began to show, or will, and when it stopped or will. */
  shown: { address: string; from: number; to: number }[];
  prefixes: number;
}

export interface Call {
  action: string;
  /** The instance that it was about, if any. */
  instance?: Instance;
  at: number;
  code?: string;
}

/** An error code to answer with, or "lost" to carry the call out and hang up. */
type Fault = (call: Call) => string | false | undefined;

class Refusal extends Error {}

function refuse(code: string): never {
  throw new Refusal(code);
}

function xml(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => `<item>${xml(item)}</item>`).join("");
  if (typeof value !== "object") return String(value as string);
  return Object.entries(value ?? {})
    .map(([name, inner]) => `<${name}>${xml(inner)}</${name}>`)
    .join("");
}

/** EC2's query protocol on loopback. It enforces limits, throttles, and shows changes late. */
export async function startEc2() {
  const instances = new Map<string, Instance>();
  let subnets = 0;
  let bucket = { tokens: Infinity, at: 0 };

  const take = (instance: Instance, count: number, lateMs = double.lateMs) => {
    const taken = instance.subnet.free.splice(0, count);
    instance.addresses.push(...taken);
    const from = Date.now() + lateMs;
    instance.shown.push(...taken.map((address) => ({ address, from, to: Infinity })));
    return taken;
  };

  const withInterface = (instance?: Instance) =>
    instance?.state === "running" ? instance : refuse("InvalidNetworkInterfaceID.NotFound");

  const actions: Record<string, (query: URLSearchParams, instance?: Instance) => object> = {
    DescribeInstances(_query, instance) {
      const { id, type, state, subnet, primary } = instance ?? refuse("InvalidInstanceID.NotFound");
      const attached = (name: string, networkCardIndex: number, deviceIndex: number) => ({
        networkInterfaceId: name,
        subnetId: subnet.id,
        privateIpAddress: primary,
        attachment: { networkCardIndex, deviceIndex },
      });
      const all = [attached("eni-x", 0, 1), attached("eni-y", 1, 0), attached(`eni-${id}`, 0, 0)];
      const described = {
        instanceType: type,
        instanceState: { name: state },
        networkInterfaceSet: state === "running" ? all : [],
      };
      return { reservationSet: [{ instancesSet: [described] }] };
    },
    DescribeSubnets: (query) => ({
      subnetSet: [{ cidrBlock: `10.${query.get("SubnetId.1")?.slice("subnet-".length)}.0.0/19` }],
    }),
    DescribeInstanceTypes(query) {
      const ipv4AddressesPerInterface =
        ADDRESSES_PER_INTERFACE[query.get("InstanceType.1") ?? ""] ?? refuse("InvalidInstanceType");
      return { instanceTypeSet: [{ networkInfo: { ipv4AddressesPerInterface } }] };
    },
    DescribeNetworkInterfaces(_query, instance) {
      const { primary, shown, prefixes } = withInterface(instance);
      const now = Date.now();
      const privateIpAddressesSet = [
        { privateIpAddress: primary, primary: true },
        ...shown
          .filter(({ from, to }) => from <= now && now < to)
          .map(({ address }) => ({ privateIpAddress: address, primary: false })),
      ];
      const ipv4PrefixSet = Array.from({ length: prefixes }, () => ({ ipv4Prefix: "10.0.0.0/28" }));
      return { networkInterfaceSet: [{ privateIpAddressesSet, ipv4PrefixSet }] };
    },
    AssignPrivateIpAddresses(query, given) {
      const instance = withInterface(given);
      const count = Number(query.get("SecondaryPrivateIpAddressCount"));
      const taken = 1 + instance.addresses.length + instance.prefixes;
      if (taken + count > ADDRESSES_PER_INTERFACE[instance.type]!)
        refuse("PrivateIpAddressLimitExceeded");
      if (count > instance.subnet.free.length) refuse("InsufficientFreeAddressesInSubnet");
      const assigned = take(instance, count).map((privateIpAddress) => ({ privateIpAddress }));
      return { assignedPrivateIpAddressesSet: assigned };
    },
    UnassignPrivateIpAddresses(query, given) {
      const instance = withInterface(given);
      const leaving = [...query].filter(([name]) => name.startsWith("PrivateIpAddress."));
      const gone = leaving.map(([, address]) => address);
      if (gone.some((it) => !instance.addresses.includes(it))) refuse("InvalidParameterValue");
      instance.addresses = instance.addresses.filter((it) => !gone.includes(it));
      for (const span of instance.shown)
        if (gone.includes(span.address)) span.to = Math.min(span.to, Date.now() + double.lateMs);
      instance.subnet.free.unshift(...gone);
      return { return: true };
    },
  };

  const throttle = (at: number) => {
    if (!double.limit) return;
    const { perSecond, burst } = double.limit;
    bucket = { tokens: Math.min(burst, bucket.tokens + ((at - bucket.at) / 1000) * perSecond), at };
    if (bucket.tokens < 1) refuse("RequestLimitExceeded");
    bucket.tokens--;
  };

  const handle = async (request: IncomingMessage, response: ServerResponse) => {
    const query = new URLSearchParams(await text(request).catch(() => ""));
    const action = query.get("Action") ?? "";
    const eni = query.get("NetworkInterfaceId") ?? query.get("NetworkInterfaceId.1");
    const instance = instances.get(query.get("InstanceId.1") ?? eni?.slice("eni-".length) ?? "");
    const call: Call = { action, instance, at: Date.now() };
    double.calls.push(call);
    try {
      throttle(call.at);
      const fault = double.fault(call);
      if (fault && fault !== "lost") refuse(fault);
      const answer = (actions[action] ?? refuse("InvalidAction"))(query, instance);
      if (fault) response.destroy();
      else response.end(xml({ [`${action}Response`]: answer }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      call.code = error.message;
      const Errors = { Error: { Code: call.code, Message: "Refused by the double" } };
      response.writeHead(call.code === "RequestLimitExceeded" ? 503 : 400);
      response.end(xml({ Response: { Errors } }));
    }
  };
  const server = createServer((...exchange) => void handle(...exchange)).listen(0, "127.0.0.1");
  await once(server, "listening");

  const double = {
    settings: {
      endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      region: "us-east-1",
    },
    calls: [] as Call[],
    lateMs: 0,
    limit: undefined as { perSecond: number; burst: number } | undefined,
    fault: (() => undefined) as Fault,
    subnet(size = 250): Subnet {
      const n = ++subnets;
      const free = Array.from({ length: size }, (_, at) => `10.${n}.${at >> 8}.${at & 255}`);
      return { id: `subnet-${n}`, free };
    },
    /** `held` secondary addresses are on it from the start. */
    launch(options: { type?: string; subnet?: Subnet; held?: number; prefixes?: number } = {}) {
      const { type = "m5.large", held = 0, prefixes = 0 } = options;
      const subnet: Subnet = options.subnet ?? double.subnet();
      const id = `i-${instances.size.toString(16).padStart(17, "0")}`;
      const fixed = { id, type, subnet, prefixes, primary: subnet.free.pop()! };
      const instance: Instance = { ...fixed, state: "running", addresses: [], shown: [] };
      instances.set(id, instance);
      take(instance, held, 0);
      return instance;
    },
    /** The actions that an instance has been the subject of, in order. */
    actionsOn: (instance: Instance): string[] =>
      double.calls.filter((call) => call.instance === instance).map(({ action }) => action),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return double;
}

export type Ec2Double = Awaited<ReturnType<typeof startEc2>>;
