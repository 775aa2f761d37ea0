import * as z from "zod";
import {
  type Controller,
  defineController,
  defineState,
  type Reader,
  requeueAfter,
  type Resource,
} from "../../../operator/index.ts";
import { kindsNamed, type Policy } from "../engine/model.ts";
import { kindsMatched, servedKinds } from "./coverage.ts";
import { CLUSTER, NAMES } from "./keys.ts";
import type { StoredPolicy } from "./kinds.ts";
import { reported, triggered } from "./lanes.ts";
import { type Library, versionOf } from "./library.ts";
import { settingName } from "./settings.ts";

/** Digests of the versions of documents that the webhooks and watches now cover. */
export const REGISTERED = defineState("policy-registered", z.array(z.string()));

/** What a policy needs that the settings do not grant: `fatal` if a rule could not work at all. */
export async function missingAccess(
  library: Library,
  client: Reader,
  policy: Policy | undefined,
): Promise<{ fatal?: string; notes: string[] }> {
  const { access, discovery } = library;
  if (!policy) return { notes: [] };
  if (policy.callsOut && (policy.namespace !== undefined || access.networks.length === 0)) {
    const remedy = policy.namespace
      ? "only cluster-wide policies may"
      : "add its network to the setting policy.outbound";
    return { fatal: `${policy.kind} ${policy.key} calls another server; ${remedy}`, notes: [] };
  }
  const served = await servedKinds(client, policy.rules, await discovery.preferred(client));
  const unreadable = (kinds: Resource[]): string =>
    kinds
      .filter((kind) => !access.may("read", kind))
      .map(settingName)
      .slice(0, 10)
      .join(",");
  for (const rule of policy.rules.filter(triggered)) {
    const refuse = (reason: string): { fatal: string; notes: [] } => ({
      fatal: `${policy.kind} ${policy.key}: ${rule.name && `rule ${rule.name}: `}${reason}`,
      notes: [],
    });
    const triggers = unreadable(kindsMatched([rule], served));
    if (triggers)
      return refuse(`it cannot see its triggers; add ${triggers} to the setting policy.read`);
    for (const written of rule.lifecycle?.writes ?? []) {
      const kind = await discovery.find(client, written.apiVersion, written.kind);
      if (kind?.scope === "Cluster" && policy.namespace !== undefined)
        return refuse(`a namespaced policy cannot write ${kind.kind}, which has no namespace`);
      if (kind && !access.may("write", kind))
        return refuse(
          `it may not write ${kind.kind}; add ${settingName(kind)} to the setting policy.write`,
        );
    }
  }
  const unseen = unreadable(kindsMatched(policy.rules.filter(reported), served));
  const unknown = policy.rules.filter(
    ({ selectors }) =>
      kindsMatched([{ selectors: selectors.map((one) => ({ ...one, subresource: "" })) }], served)
        .length === 0,
  );
  return {
    notes: [
      ...(unseen
        ? [`There will be no reports on ${unseen} unless it is added to the setting policy.read.`]
        : []),
      ...unknown
        .slice(0, 3)
        .map(
          (rule) =>
            `${rule.name ? `The rule ${rule.name}` : "It"} matches no stored kind that the cluster has now: it names ${kindsNamed([rule]) || "pod controllers"}.`,
        ),
    ],
  };
}

export function controllerNameOf({ group, kind }: Pick<Resource, "group" | "kind">): string {
  const cel = kind === "PolicyException" && group !== "kyverno.io";
  return `policy-${cel ? "cel" : ""}${kind.toLowerCase()}`;
}

/** Validates each document of one kind, has it registered, and says in `Ready` how that went. */
export function readinessController(library: Library, kind: Resource<StoredPolicy>): Controller {
  return defineController({
    name: controllerNameOf(kind),
    for: kind,
    async reconcile(object, ctx) {
      const ready = (status: boolean, reason: string, message: string): Promise<void> =>
        ctx.status({ conditions: [{ type: "Ready", status, reason, message }] });
      if (!library.honours(object))
        return ready(
          false,
          "NotHonoured",
          "Its namespace is not in the setting policy.exceptionNamespaces.",
        );
      const { policy, error } = library.compile(object);
      const registered = await ctx.shared(REGISTERED).get();
      const current = registered?.includes(ctx.digest(versionOf(object)));
      if (!current) await ctx.enqueue(NAMES.registry, CLUSTER);
      if (error) return ready(false, "Invalid", error);
      // The registry wakes this key when it is done. The delay is for when it cannot finish.
      if (!current) return requeueAfter("30s");
      const { fatal, notes } = await missingAccess(library, ctx.client, policy);
      return fatal
        ? ready(false, "MissingAccess", fatal)
        : ready(true, "Succeeded", notes.join(" ") || "Ready");
    },
    gone: (_, ctx) => ctx.enqueue(NAMES.registry, CLUSTER),
  });
}
