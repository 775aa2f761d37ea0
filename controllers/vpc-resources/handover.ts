import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import {
  allow,
  ConfigMap,
  type Controller,
  Deployment,
  defineKeyedController,
  Node,
  requeueAfter,
  watch,
} from "../../operator/index.ts";
import { appliedConditions, conditions, readConditions } from "./conditions.ts";
import { HANDOVER, NODES, OLD_CONTROLLER, SYSTEM } from "./names.ts";

/** One key for both objects, so that their changes are handled one at a time. */
const KEY = "cluster";

/** Wakes every node when the conditions change, and does nothing when they have not. */
export function handover(configMap: string): Controller {
  return defineKeyedController({
    name: HANDOVER,
    keys: [KEY],
    watches: [
      // Only its existence matters, and creations and deletions pass any predicate.
      watch(Deployment, { ...OLD_CONTROLLER, when: () => false, map: () => KEY }),
      watch(ConfigMap, { namespace: SYSTEM, name: configMap, map: () => KEY }),
    ],
    state: z.object({ applied: conditions.optional(), pending: z.boolean() }),
    rbac: [allow(Node, ["list"])],
    backoff: { base: "100ms", max: "30s" },
    async reconcile(_key, ctx) {
      const before = await ctx.state.get();
      const { conditions: now, warnings } = await readConditions(ctx.client, configMap);
      for (const warning of warnings) ctx.log.warn(`ConfigMap ${SYSTEM}/${configMap}: ${warning}`);

      if (before?.pending || !isDeepStrictEqual(before?.applied, now)) {
        // Without the mark, a flip that failed half-way and was then undone would look like no change.
        await ctx.state.set({ applied: before?.applied, pending: true });
        ctx.log.info({ before: before?.applied ?? null, now }, "Re-evaluating all nodes");
        for await (const page of ctx.client.metadataPages(Node)) {
          const names = page.map(({ metadata }) => metadata.name);
          await ctx.enqueue(NODES, names);
        }
        await ctx.shared(appliedConditions).set(now);
        await ctx.state.set({ applied: now, pending: false });
      }
      return requeueAfter("5m");
    },
  });
}
