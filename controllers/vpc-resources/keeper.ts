import { randomUUID } from "node:crypto";
import { type Cell, type Context, Node } from "../../operator/index.ts";
import type { Ec2 } from "./ec2.ts";
import { diagnose, Ec2Error, isSubnetFull } from "./failures.ts";
import type { Instance, Ledger } from "./ledger.ts";
import { RELEASE_MARK } from "./names.ts";
import type { NodeObject } from "./objects.ts";
import { awaitsListing, expectAssigned, expectUnassigned, observe, release } from "./pool.ts";

/** How long a listing of the interface is trusted. */
export const LISTING_MS = 5 * 60_000;

export interface KeeperOptions {
  ctx: Context;
  ec2: Ec2;
  node: NodeObject;
  cell: Cell<Ledger>;
  coolDownMs: number;
}

/** Patches a node through its status. The UID guards it: the version moves with every heartbeat. */
export async function patchNode(
  ctx: Context,
  { metadata: { name, uid } }: NodeObject,
  change: { annotations?: Record<string, string>; capacity?: Record<string, string> },
): Promise<void> {
  const { annotations, capacity } = change;
  const patch = { metadata: { uid, annotations }, status: { capacity } };
  await ctx.client.patch(Node, { name }, patch, { subresource: "status" });
}

/**
 * Keeps one ledger and its interface in step for one run. Intent is stored before each EC2 write,
 * so a crash leaves a trace. EC2 failures go into the ledger instead of ending the run, so that warm
 * addresses are still served.
 */
export class Keeper {
  ledger: Ledger;
  readonly #options: KeeperOptions;

  constructor(ledger: Ledger, options: KeeperOptions) {
    this.ledger = ledger;
    this.#options = options;
  }

  update(change: Partial<Ledger>): void {
    this.ledger = { ...this.ledger, ...change };
  }

  /** A compare-and-set. If it throws, the run must make no further write. */
  async save(change: Partial<Ledger> = {}): Promise<void> {
    this.update(change);
    await this.#options.cell.set(this.ledger);
  }

  /** Loads the instance and reads the interface, as far as that is needed and allowed. */
  async refresh(instanceId: string): Promise<"read" | "skipped" | "terminated"> {
    const { ec2, coolDownMs } = this.#options;
    const now = Date.now();
    const { readAt = 0, recheckAt = Infinity, stale, addresses, trouble } = this.ledger;
    const due = stale || now >= Math.min(readAt + LISTING_MS, recheckAt);
    if (!due && !awaitsListing(addresses, now)) return "skipped";
    if (trouble?.blocksReads && trouble.until > now) return "skipped";
    try {
      const instance = this.ledger.instance ?? (await ec2.instance(instanceId));
      if (!instance) return "terminated";
      this.update({ instance });
      const { listed, prefixes } = await ec2.list(instance);
      this.update({
        addresses: observe(addresses, listed, Date.now(), coolDownMs),
        prefixes,
        readAt: now,
        stale: false,
        recheckAt: now < recheckAt ? this.ledger.recheckAt : undefined,
      });
      return "read";
    } catch (error) {
      await this.#failed(error);
      return "skipped";
    }
  }

  /** Adds `shortage` addresses or, if it is negative, gives that many back. */
  async resize(instance: Instance, shortage: number): Promise<void> {
    const { stale, trouble } = this.ledger;
    if (stale || (trouble && trouble.until > Date.now())) return;
    try {
      await this.#shrink(instance, Math.max(0, -shortage));
      if (shortage > 0) await this.#grow(instance, shortage);
      this.update({ trouble: undefined });
    } catch (error) {
      await this.#failed(error);
    }
  }

  async #grow(instance: Instance, count: number): Promise<void> {
    const { ec2, coolDownMs } = this.#options;
    const { recheckAt } = this.ledger;
    await this.save({ stale: true, recheckAt: Date.now() + coolDownMs });
    const assigned = await ec2.assign(instance, count).catch((error: unknown) => {
      if (count > 1 && isSubnetFull(error)) return ec2.assign(instance, 1);
      throw error;
    });
    const addresses = expectAssigned(this.ledger.addresses, assigned, Date.now());
    this.update({ addresses, stale: false, recheckAt });
  }

  async #shrink(instance: Instance, spare: number): Promise<void> {
    const { ctx, ec2, node } = this.#options;
    const { addresses, leaving } = release(this.ledger.addresses, spare, Date.now());
    if (leaving.length === 0) return;
    // An older copy of this ledger calls these addresses warm, though another node may get them
    // next. The mark on the Node outlives Redis, and shows such a copy up.
    const releaseMark = randomUUID();
    await this.save({ addresses, releaseMark });
    await patchNode(ctx, node, { annotations: { [RELEASE_MARK]: releaseMark } });
    await ec2.unassign(instance, leaving);
    this.update({ addresses: expectUnassigned(addresses, leaving, Date.now()) });
  }

  async #failed(error: unknown): Promise<void> {
    if (!(error instanceof Ec2Error)) throw error;
    const { ctx, node } = this.#options;
    const failures = (this.ledger.trouble?.failures ?? 0) + 1;
    const subnetId = this.ledger.instance?.subnetId;
    const { trouble, reason } = diagnose(error, failures, subnetId, Date.now());
    this.update({ trouble, stale: true });
    if (error.code === "InvalidNetworkInterfaceID.NotFound")
      this.update({ instance: undefined, addresses: {}, readAt: undefined });
    if (reason) await ctx.event(node, { type: "Warning", reason, message: trouble.message });
  }
}
