/** The kinds that resolve names and stand for CNFNATs and CNFRoutes. */
import {
  allow,
  type Controller,
  defineController,
  type KubeObject,
  messageOf,
  type ObjectContext,
  type Resource,
  requeueAfter,
  Service,
} from "../../operator/index.ts";
import { compact } from "./collections.ts";
import { PURPOSE } from "./keys.ts";
import {
  CNFHubSite,
  CNFLocalService,
  CNFNAT,
  CNFRoute,
  CNFService,
  finalizerOf,
  type Synced,
} from "./kinds.ts";
import { NoAddressError, resolve } from "./resolve.ts";
import type { Settings } from "./settings.ts";

interface Child {
  kind: Resource<Synced>;
  /** Follows the parent's name. */
  suffix: string;
  spec: object;
}

type Stored<Spec, Facts> = KubeObject & { spec: Spec; status?: Facts & { message?: string } };

/** The facts are the status, so the children that a stored status accounts for can be named too. */
interface Parent<Spec = unknown, Facts = object> {
  kind: Resource<Stored<Spec, Facts>>;
  observe(spec: Spec, resolve: (host?: string) => Promise<[string, ...string[]]>): Promise<Facts>;
  children(facts: Facts): Child[];
}

function parent<T extends Stored<unknown, object>>(
  kind: Resource<T>,
  rules: Omit<Parent<T["spec"], NonNullable<T["status"]>>, "kind">,
): Parent {
  return { kind, ...rules } as Parent;
}

function dnat(suffix: string, spec: object): Child {
  return { kind: CNFNAT, suffix, spec: { target: "DNAT", proto: "tcp", ...spec } };
}

const PARENTS = [
  parent(CNFService, {
    observe: async ({ fullname, port, dport }, addressesOf) => ({
      sip: (await addressesOf(fullname))[0],
      port,
      dport,
    }),
    children: ({ sip, port, dport }) =>
      sip ? [dnat("nat", { index: "2", dest_ip: sip, dest_port: port, src_dport: dport })] : [],
  }),
  parent(CNFLocalService, {
    observe: async ({ localservice, localport, remoteservice, remoteport }, addressesOf) => ({
      localip: (await addressesOf(localservice))[0],
      remoteips: await addressesOf(remoteservice),
      localport,
      remoteport,
    }),
    children: ({ localip, localport, remoteips = [], remoteport }) =>
      remoteips.map((ip, at) =>
        dnat(`nat${at}`, {
          src_dip: ip,
          src_dport: remoteport,
          dest_ip: localip,
          dest_port: localport,
        }),
      ),
  }),
  parent(CNFHubSite, {
    observe: async ({ type, site, subnet, hubip, devicepip }, addressesOf) => ({
      remoteips: site ? await addressesOf(site) : undefined,
      type,
      subnet,
      hubip,
      devicepip,
    }),
    children: ({ type, subnet, remoteips = [], hubip, devicepip }) =>
      [...(subnet ? [subnet] : []), ...remoteips].flatMap((dst, at): Child[] => {
        const route = { kind: CNFRoute, suffix: `route${at}` };
        if (type === "Hub")
          return [{ ...route, spec: { dst, dev: `vti_${hubip}`, table: "default" } }];
        const snat = { target: "SNAT", dest: "#source", src_dip: devicepip, index: "1" };
        return [
          { ...route, spec: { dst, dev: `#${devicepip}`, table: "cnf" } },
          { kind: CNFNAT, suffix: `snat${at}`, spec: { ...snat, dest_ip: dst } },
        ];
      }),
  }),
];

/** The original controller gave children no owner. Those that the parent's status names are its own. */
async function adopt(
  ctx: ObjectContext,
  rules: Parent,
  object: Stored<unknown, object>,
): Promise<void> {
  const { name, namespace, labels } = object.metadata;
  for (const { kind, suffix } of rules.children(object.status ?? {})) {
    const child = await ctx.client.getMetadata(kind, { namespace, name: name + suffix });
    if (child && child.metadata.labels?.[PURPOSE] === labels?.[PURPOSE])
      await ctx.adopt(kind, child);
  }
}

/** Makes the children, and returns the status. The facts change only once their children exist. */
async function converge(
  ctx: ObjectContext,
  rules: Parent,
  object: Stored<unknown, object>,
): Promise<object> {
  const { name, labels } = object.metadata;
  const { spec } = rules.kind.parse(object);
  const facts = await rules.observe(spec, (host = "") => resolve(ctx.client, host));
  const troubles: string[] = [];
  for (const { kind, suffix, spec } of rules.children(facts)) {
    const draft = { metadata: { name: name + suffix, labels }, spec: compact(spec) };
    const { status } = await ctx.own(kind, draft, { exact: ["spec"] });
    if (status?.message) troubles.push(`${kind.kind} ${name + suffix}: ${status.message}`);
  }
  await ctx.prune();
  return { ...facts, message: troubles[0] };
}

export function parentControllers({ pollEvery }: Settings): Controller[] {
  return PARENTS.map((rules) => {
    const { kind } = rules;
    const id = kind.kind.toLowerCase();
    const fields = Object.keys(kind.crd?.status?.shape ?? {});
    return defineController({
      name: `sdewan-${id}`,
      // It is parsed in the reconcile, so that a bad spec shows in the status.
      for: { ...kind, parse: (object) => object as Stored<unknown, object> },
      owns: [CNFNAT, CNFRoute],
      finalizer: finalizerOf(id),
      rbac: [allow(Service, ["get"])],
      backoff: { base: "250ms", max: pollEvery },
      async reconcile(object, ctx) {
        try {
          await adopt(ctx, rules, object);
          await ctx.status(await converge(ctx, rules, object));
        } catch (error) {
          // A name that is gone takes its rules along. A DNS server that is down does not.
          const gone = error instanceof NoAddressError;
          if (gone) await ctx.prune();
          const cleared = Object.fromEntries(gone ? fields.map((field) => [field, undefined]) : []);
          await ctx.status({ ...cleared, message: messageOf(error) });
          if (!gone) throw error;
        }
        return requeueAfter(pollEvery);
      },
      async finalize(object, ctx) {
        await adopt(ctx, rules, object);
        await ctx.prune();
      },
    });
  });
}
