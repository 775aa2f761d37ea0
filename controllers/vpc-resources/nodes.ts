import {
  allow,
  anyOf,
  ConfigMap,
  type Context,
  type Controller,
  Deployment,
  defineKeyedController,
  deletionStarted,
  fieldsChanged,
  labelsChanged,
  Node,
  Pod,
  requeueAfter,
  watch,
} from "../../operator/index.ts";
import { allocate } from "./allocate.ts";
import { readConditions } from "./conditions.ts";
import { Ec2, lazyClient } from "./ec2.ts";
import { explainIpamOff } from "./explain.ts";
import { fenced } from "./fence.ts";
import { type Ledger, type LedgerIndex, ledgerIndex, ledgers } from "./ledger.ts";
import { ADDRESS, NODES, OLD_CONTROLLER, RELEASE_MARK, SYSTEM } from "./names.ts";
import { type NodeObject, windowsInstanceOf } from "./objects.ts";
import type { Settings } from "./settings.ts";

const WATCHES = [
  watch(Node, {
    fields: { spec: { providerID: true }, status: { capacity: { [ADDRESS]: true } } },
    when: anyOf(labelsChanged, fieldsChanged),
    map: ({ name }) => name,
  }),
  watch(Pod, {
    fields: {
      metadata: { annotations: { [ADDRESS]: true } },
      spec: { nodeName: true },
      status: { phase: true },
    },
    when: anyOf(fieldsChanged, deletionStarted),
    map: ({ fields }) => fields.spec?.nodeName,
  }),
];

/** Points this node at an instance's ledger, or at none, and drops the one that it had before. */
async function reindex(ctx: Context<LedgerIndex>, instanceId: string | undefined): Promise<void> {
  const before = (await ctx.state.get())?.instanceId;
  if (before === instanceId) return;
  if (before) {
    const cell = ctx.shared(ledgers, before);
    if ((await cell.get())?.node === ctx.key) await cell.set(undefined);
  }
  await ctx.state.set(instanceId ? { instanceId } : undefined);
}

/** The stored ledger if it can be trusted, or else an empty one to rebuild. */
function ledgerFor({ metadata }: NodeObject, stored: Ledger | undefined): Ledger {
  const releaseMark = metadata.annotations?.[RELEASE_MARK];
  if (stored?.node === metadata.name && stored.releaseMark === releaseMark) return stored;
  return { node: metadata.name, releaseMark, addresses: {}, prefixes: 0, stale: true };
}

/** One key for each node, woken by the node, by its pods and by the handover. */
export function nodes(settings: Settings): Controller {
  const client = lazyClient(settings);
  return defineKeyedController({
    name: NODES,
    watches: WATCHES,
    state: ledgerIndex,
    backoff: { base: "50ms", max: "30s" },
    rbac: [
      allow(Deployment, ["get"], OLD_CONTROLLER),
      allow(ConfigMap, ["get"], { namespace: SYSTEM, name: settings.configMap }),
      allow(Pod, ["patch"]),
      allow(Node, ["patch"], { subresource: "status" }),
    ],
    async reconcile(name, ctx) {
      const node = await ctx.client.get(Node, { name });
      const instanceId = node && windowsInstanceOf(node);
      if (!node || !instanceId) return reindex(ctx, undefined);
      const { conditions } = await readConditions(ctx.client, settings.configMap);
      if (!conditions.ipamEnabled) {
        await reindex(ctx, undefined);
        return explainIpamOff(ctx, node, conditions, settings.configMap);
      }
      await reindex(ctx, instanceId);

      const cell = ctx.shared(ledgers, instanceId);
      const stored = await cell.get();
      const rival =
        stored && stored.node !== name && (await ctx.client.get(Node, { name: stored.node }));
      if (rival && windowsInstanceOf(rival) === instanceId) {
        // Neither node's run sees the other's pods, so both would hand out the same addresses.
        const message = `spec.providerID names ${instanceId}, as does that of the node ${rival.metadata.name}. Delete the stale Node.`;
        await ctx.event(node, { type: "Warning", reason: "InstanceConflict", message });
        return requeueAfter("30s");
      }
      const ec2 = new Ec2(client, ctx, settings);
      const coolDownMs = settings.coolDownSeconds * 1000;
      const job = { ctx, ec2, node, cell, coolDownMs, instanceId, conditions };
      return allocate(await fenced(ctx, node, ledgerFor(node, stored)), job);
    },
  });
}
