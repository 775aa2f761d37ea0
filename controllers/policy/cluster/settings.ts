import ipaddr from "ipaddr.js";
import * as z from "zod";
import { allow, type Permission, type Resource } from "../../../operator/index.ts";
import type { Policy } from "../engine/model.ts";

function list(item: RegExp, example: string): z.ZodType<string[]> {
  const split = (value: unknown): unknown =>
    typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value;
  const items = z.array(z.string().regex(item, `expected a list like "${example}"`));
  return z.preprocess(split, items).prefault("");
}

const RESOURCE = /^(\*|[a-z0-9]+)(\.(\*|[a-z0-9.-]+))?$/;
const EXAMPLE = "secrets,*.cert-manager.io";

const READ = `pods services configmaps namespaces nodes serviceaccounts persistentvolumes
  persistentvolumeclaims replicationcontrollers resourcequotas limitranges endpoints
  *.apps *.batch *.autoscaling *.policy *.networking.k8s.io *.discovery.k8s.io
  *.rbac.authorization.k8s.io *.scheduling.k8s.io *.storage.k8s.io *.kyverno.io`.split(/\s+/);

const WRITE = `configmaps resourcequotas limitranges networkpolicies.networking.k8s.io
  poddisruptionbudgets.policy`.split(/\s+/);

export const settings = z.object({
  read: list(RESOURCE, EXAMPLE).describe("More resources that scans and lookups may read"),
  write: list(RESOURCE, EXAMPLE).describe("More resources that policies may generate or change"),
  outbound: list(/\//, "10.96.0.0/12")
    .refine(
      (networks) => networks.every((one) => ipaddr.isValidCIDR(one)),
      "expected networks like 10.96.0.0/12",
    )
    .describe("The networks that cluster-wide policies may call"),
  exceptionNamespaces: list(/^[a-z0-9*-]+$/, "policy-exceptions").describe(
    "The namespaces whose PolicyExceptions count",
  ),
});

export type Settings = z.output<typeof settings>;

type Named = Pick<Resource, "group" | "plural">;

function named(name: string): Named {
  const [plural = "", ...group] = name.split(".");
  return { plural, group: group.join(".") };
}

/** What policies may do in the cluster. The generated roles grant exactly this. */
export class Access {
  readonly networks: readonly string[];
  readonly #kinds: Record<"read" | "write", Named[]>;

  constructor({ read, write, outbound }: Settings) {
    this.networks = outbound;
    const writable = [...WRITE, ...write].map(named);
    this.#kinds = { write: writable, read: [...[...READ, ...read].map(named), ...writable] };
  }

  get reads(): Permission[] {
    const reviews = allow(named("subjectaccessreviews.authorization.k8s.io"), ["create"]);
    return [reviews, ...this.#kinds.read.map((kind) => allow(kind, ["get", "list", "watch"]))];
  }

  get writes(): Permission[] {
    return this.#kinds.write.map((kind) => allow(kind, ["create", "update", "patch", "delete"]));
  }

  may(verb: "read" | "write", kind: Named): boolean {
    return this.#kinds[verb].some(
      ({ group, plural }) =>
        [kind.group, "*"].includes(group) && [kind.plural, "*"].includes(plural),
    );
  }

  /** Why a policy may not generate or change objects of a kind, if it may not. */
  refusalToWrite(policy: Policy, kind: Resource): string | undefined {
    if (kind.scope === "Cluster" && policy.namespace !== undefined)
      return `a namespaced policy cannot write ${kind.kind}, which has no namespace`;
    return this.may("write", kind)
      ? undefined
      : `it may not write ${kind.kind}; add ${settingName(kind)} to the setting policy.write`;
  }
}

/** A kind as the settings name it. */
export function settingName({ group, plural }: Named): string {
  return group ? `${plural}.${group}` : plural;
}
