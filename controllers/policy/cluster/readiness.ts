import * as z from "zod";
import {
  type Controller,
  defineController,
  defineState,
  requeueAfter,
  type Resource,
} from "../../../operator/index.ts";
import { assess } from "./assessment.ts";
import { CLUSTER, NAMES } from "./keys.ts";
import type { StoredPolicy } from "./kinds.ts";
import { type Library, versionOf } from "./library.ts";

/** Digests of the versions of documents that the webhooks and watches now cover. */
export const REGISTERED = defineState("policy-registered", z.array(z.string()));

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
      const compiled = library.compile(object);
      const registered = await ctx.shared(REGISTERED).get();
      const current = registered?.includes(ctx.digest(versionOf(object)));
      if (!current) await ctx.enqueue(NAMES.registry, CLUSTER);
      if (compiled.error) return ready(false, "Invalid", compiled.error);
      // The registry wakes this key when it is done. The delay is for when it cannot finish.
      if (!current) return requeueAfter("30s");
      const { fatal, notes } = await assess(library, ctx.client, compiled);
      return fatal
        ? ready(false, "MissingAccess", fatal)
        : ready(true, "Succeeded", notes.join(" ") || "Ready");
    },
    gone: (_, ctx) => ctx.enqueue(NAMES.registry, CLUSTER),
  });
}
