import type * as Sdk from "@aws-sdk/client-ec2";
import * as z from "zod";
import { type Context, defineState, describeIssues } from "../../operator/index.ts";
import { Ec2Error } from "./failures.ts";
import type { Instance } from "./ledger.ts";
import type { Settings } from "./settings.ts";

const TIMEOUT_MS = 10_000;

/** Numbers that never change: a subnet's prefix length and an instance type's capacity. */
const facts = defineState("vpc-facts", z.int(), { expireAfter: "1d" });

/** The first item of a list that must have one. */
function first<T>(item: z.ZodType<T>): z.ZodType<T> {
  return z.tuple([item], z.unknown()).transform(([head]) => head);
}

const instanceAnswer = z.object({
  InstanceType: z.string(),
  State: z.object({ Name: z.string() }),
  NetworkInterfaces: z
    .array(
      z.object({
        NetworkInterfaceId: z.string(),
        SubnetId: z.string(),
        PrivateIpAddress: z.string().default(""),
        Attachment: z.object({ DeviceIndex: z.int(), NetworkCardIndex: z.int().default(0) }),
      }),
    )
    .default([]),
});

const addressList = z
  .array(z.object({ PrivateIpAddress: z.ipv4(), Primary: z.boolean().optional() }))
  .default([]);

const ANSWERS = {
  instances: z.object({ Reservations: first(z.object({ Instances: first(instanceAnswer) })) }),
  subnets: z.object({ Subnets: first(z.object({ CidrBlock: z.cidrv4() })) }),
  types: z.object({
    InstanceTypes: first(
      z.object({ NetworkInfo: z.object({ Ipv4AddressesPerInterface: z.int().positive() }) }),
    ),
  }),
  interfaces: z.object({
    NetworkInterfaces: first(
      z.object({ PrivateIpAddresses: addressList, Ipv4Prefixes: z.array(z.unknown()).default([]) }),
    ),
  }),
  assigned: z.object({ AssignedPrivateIpAddresses: addressList }),
};

function secondaries(list: z.output<typeof addressList>, { primaryAddress }: Instance): string[] {
  const addresses = list.filter((it) => !it.Primary).map((it) => it.PrivateIpAddress);
  return [...new Set(addresses)].filter((address) => address !== primaryAddress);
}

/** Returns the process's one client. The SDK is large, so it is loaded only for the first call. */
export function lazyClient({ region, endpoint }: Settings): () => Promise<Sdk.EC2> {
  let client: Promise<Sdk.EC2> | undefined;
  // A retry inside the SDK would dodge the shared limit, and could repeat an Assign that took effect.
  return () =>
    (client ??= import("@aws-sdk/client-ec2").then(
      ({ EC2 }) => new EC2({ region, endpoint, maxAttempts: 1 }),
    ));
}

/** The EC2 calls of one run. Each waits its turn in the shared limit, and fails with an `Ec2Error`. */
export class Ec2 {
  readonly #client: () => Promise<Sdk.EC2>;
  readonly #ctx: Context;
  readonly #settings: Settings;

  constructor(client: () => Promise<Sdk.EC2>, ctx: Context, settings: Settings) {
    this.#client = client;
    this.#ctx = ctx;
    this.#settings = settings;
  }

  /** `undefined` once the instance is terminated. */
  async instance(id: string): Promise<Instance | undefined> {
    const { Reservations } = await this.#call("DescribeInstances", ANSWERS.instances, (ec2, how) =>
      ec2.describeInstances({ InstanceIds: [id] }, how),
    );
    const { InstanceType: type, State, NetworkInterfaces } = Reservations.Instances;
    if (State.Name === "terminated" || State.Name === "shutting-down") return undefined;
    const primary = NetworkInterfaces.find(
      ({ Attachment }) => Attachment.DeviceIndex === 0 && Attachment.NetworkCardIndex === 0,
    );
    if (!primary)
      throw new Ec2Error("DescribeInstances", "NoPrimaryInterface", `${id} has none attached yet`);
    return {
      type,
      subnetId: primary.SubnetId,
      interfaceId: primary.NetworkInterfaceId,
      primaryAddress: primary.PrivateIpAddress,
      capacity: await this.#fact(type, () => this.#capacity(type)),
      prefixLength: await this.#fact(primary.SubnetId, () => this.#prefixLength(primary.SubnetId)),
    };
  }

  async list(instance: Instance): Promise<{ listed: string[]; prefixes: number }> {
    const { NetworkInterfaces: found } = await this.#call(
      "DescribeNetworkInterfaces",
      ANSWERS.interfaces,
      (ec2, how) =>
        ec2.describeNetworkInterfaces({ NetworkInterfaceIds: [instance.interfaceId] }, how),
    );
    return {
      listed: secondaries(found.PrivateIpAddresses, instance),
      prefixes: found.Ipv4Prefixes.length,
    };
  }

  async assign(instance: Instance, count: number): Promise<string[]> {
    const answer = await this.#call("AssignPrivateIpAddresses", ANSWERS.assigned, (ec2, how) =>
      ec2.assignPrivateIpAddresses(
        { NetworkInterfaceId: instance.interfaceId, SecondaryPrivateIpAddressCount: count },
        how,
      ),
    );
    return secondaries(answer.AssignedPrivateIpAddresses, instance);
  }

  async unassign(instance: Instance, addresses: string[]): Promise<void> {
    await this.#call("UnassignPrivateIpAddresses", z.unknown(), (ec2, how) =>
      ec2.unassignPrivateIpAddresses(
        { NetworkInterfaceId: instance.interfaceId, PrivateIpAddresses: addresses },
        how,
      ),
    );
  }

  /** Windows uses one interface, and its primary address is the node's own. */
  async #capacity(type: string): Promise<number> {
    const { InstanceTypes } = await this.#call("DescribeInstanceTypes", ANSWERS.types, (ec2, how) =>
      ec2.describeInstanceTypes({ InstanceTypes: [type as Sdk._InstanceType] }, how),
    );
    return InstanceTypes.NetworkInfo.Ipv4AddressesPerInterface - 1;
  }

  async #prefixLength(subnetId: string): Promise<number> {
    const { Subnets } = await this.#call("DescribeSubnets", ANSWERS.subnets, (ec2, how) =>
      ec2.describeSubnets({ SubnetIds: [subnetId] }, how),
    );
    return Number(Subnets.CidrBlock.split("/")[1]);
  }

  async #fact(id: string, ask: () => Promise<number>): Promise<number> {
    const known = await this.#ctx.shared(facts, id).get();
    if (known !== undefined) return known;
    const value = await ask();
    // A fresh cell writes unconditionally: nodes that race here all write the same.
    await this.#ctx.shared(facts, id).set(value);
    return value;
  }

  async #call<T>(
    action: string,
    answer: z.ZodType<T>,
    send: (ec2: Sdk.EC2, how: { abortSignal: AbortSignal }) => Promise<unknown>,
  ): Promise<T> {
    const { signal, throttle } = this.#ctx;
    const { callsPerSecond: perSecond, burst } = this.#settings;
    const ec2 = await this.#client();
    await throttle({ name: "ec2", perSecond, burst });
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const sent = send(ec2, { abortSignal: AbortSignal.any([signal, timeout]) });
    const parsed = answer.safeParse(
      await sent.catch((error: unknown) => {
        signal.throwIfAborted();
        const code = error instanceof Error ? error.name : "Error";
        throw new Ec2Error(action, timeout.aborted ? "Timeout" : code, error);
      }),
    );
    if (parsed.success) return parsed.data;
    throw new Ec2Error(action, "UnexpectedAnswer", describeIssues(parsed.error));
  }
}
