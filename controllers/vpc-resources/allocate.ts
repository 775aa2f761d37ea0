import * as z from "zod";
import { defineState, type Result, RetryError, requeueAfter } from "../../operator/index.ts";
import type { Conditions } from "./conditions.ts";
import { audit, causeOfWait } from "./explain.ts";
import { Keeper, type KeeperOptions, LISTING_MS, patchNode } from "./keeper.ts";
import type { Instance, Ledger } from "./ledger.ts";
import { ADDRESS } from "./names.ts";
import { addressOf, livePodsOn, waitingOf } from "./objects.ts";
import { deadlines, reservationOf, reserve, settle, shortage } from "./pool.ts";
import { annotate } from "./serve.ts";

/** Pods that were told to wait. The cause can change from run to run, so equal Events do not suffice. */
const warned = defineState("vpc-warned", z.boolean(), { expireAfter: "1m" });

interface Job extends KeeperOptions {
  instanceId: string;
  conditions: Conditions;
}

async function advertise({ ctx, node }: Job, { capacity }: Instance): Promise<void> {
  if (node.status?.capacity?.[ADDRESS] !== String(capacity))
    await patchNode(ctx, node, { capacity: { [ADDRESS]: String(capacity) } });
}

/** Ends a run: it has failed for as long as EC2 is being left alone, but its timers still count. */
function nextRun(ledger: Ledger, podsWait: boolean): Result {
  const { addresses, trouble, readAt = 0, recheckAt = Infinity } = ledger;
  const now = Date.now();
  const listingEnds = readAt + LISTING_MS * (1 + Math.random() / 10);
  const times = [...deadlines(addresses, now, podsWait), recheckAt, listingEnds];
  if (!trouble) return requeueAfter(Math.max(0, Math.min(...times) - now));
  // What is already overdue is waiting for EC2, and running sooner would only spin.
  const at = Math.min(trouble.until, ...times.filter((time) => time > now));
  throw new RetryError(trouble.message, { after: Math.max(0, at - now) });
}

/** One pass over a managed node: learn from EC2 and the pods, serve those that wait, size the pool. */
export async function allocate(stored: Ledger, job: Job): Promise<Result> {
  const { ctx, node, cell, coolDownMs, instanceId } = job;
  const keeper = new Keeper(stored, job);
  const listing = await keeper.refresh(instanceId);
  if (listing === "terminated") return cell.set(undefined);
  const { instance, readAt, prefixes } = keeper.ledger;

  const pods = await livePodsOn(ctx.client, node);
  const holders = pods.map((pod) => ({ uid: pod.metadata.uid, address: addressOf(pod) }));
  const waiting = waitingOf(pods);
  const addresses = reserve(
    settle(keeper.ledger.addresses, holders, Date.now(), coolDownMs),
    waiting.map(({ metadata }) => metadata.uid),
  );
  const unserved = waiting.filter(({ metadata }) => !reservationOf(addresses, metadata.uid));
  // Before a pod is accused of an address that we do not know, EC2 is asked about it.
  if (listing !== "read" && holders.some(({ address }) => address && !addresses[address]))
    keeper.update({ recheckAt: keeper.ledger.recheckAt ?? Date.now() + coolDownMs });
  await keeper.save({ addresses });

  let failure: unknown;
  let cause = "";
  if (instance && readAt !== undefined) {
    failure = await annotate(ctx, waiting, addresses, instance);
    const slots = instance.capacity - prefixes;
    const before = keeper.ledger;
    const targets = { ...job.conditions, slots };
    await keeper.resize(instance, shortage(addresses, unserved.length, targets));
    if (keeper.ledger !== before) await keeper.save();
    await advertise(job, instance);
    if (stored.readAt === undefined) {
      const message = `kubeloop manages the pod addresses of ${instanceId}`;
      await ctx.event(node, { reason: "ControllerVersionNotice", message });
    }
    cause = causeOfWait(keeper.ledger.addresses, instance, slots);
  }

  await audit(ctx, pods, listing === "read" ? addresses : undefined);
  const message = `No address yet. ${keeper.ledger.trouble?.message ?? cause}`;
  for (const pod of unserved) {
    if (await ctx.shared(warned, pod.metadata.uid).get()) continue;
    await ctx.shared(warned, pod.metadata.uid).set(true);
    await ctx.event(pod, { type: "Warning", reason: "ResourceAllocationFailed", message });
  }
  if (failure) throw failure;
  return nextRun(keeper.ledger, unserved.length > 0);
}
