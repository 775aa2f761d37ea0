import { isDeepStrictEqual } from "node:util";
import { kindsOf } from "../../operator/assemble.ts";
import type { Controller, GateController } from "../../operator/controller.ts";
import { messageOf } from "../../operator/errors.ts";
import type { Answer } from "../../operator/gate.ts";
import { type KubeObject, keyOf } from "../../operator/object.ts";
import { qualifiedName } from "../../operator/resource.ts";
import { type Result, requeueAfter } from "../../operator/result.ts";
import type { Cell } from "../../operator/state.ts";
import type { GateMember, GateRecord } from "../../queue/gates.ts";
import type { Runtime } from "../runtime.ts";
import type { RunContext } from "./context.ts";

type Verdict = Answer<KubeObject | undefined>;

/** A gate's record for the length of one pass. Each step is stored before the next is taken. */
class Register {
  record: GateRecord;
  readonly #cell: Cell<GateRecord>;

  constructor(cell: Cell<GateRecord>, record: GateRecord) {
    this.#cell = cell;
    this.record = record;
  }

  async store(record: GateRecord): Promise<void> {
    if (JSON.stringify(record) !== JSON.stringify(this.record)) await this.#cell.set(record);
    this.record = record;
  }

  update(name: string, change: Partial<GateMember>): Promise<void> {
    const before: GateMember = this.record.members[name] ?? {
      state: "waiting",
      reason: "",
      since: Date.now(),
    };
    const after = { ...before, ...change };
    if (after.state !== before.state) after.since = Date.now();
    return this.store({ ...this.record, members: { ...this.record.members, [name]: after } });
  }
}

async function notReady(
  member: Controller,
  verdict: Verdict,
  ctx: RunContext,
  registered: boolean,
): Promise<string | undefined> {
  if (verdict.answer === "no") return verdict.reason;
  for (const kind of kindsOf(member).filter(({ custom }) => custom)) {
    if (!(await ctx.client.serves(kind)))
      return `${qualifiedName(kind)} (${kind.version}) is not served; install its CRD`;
  }
  // Registration is sticky: only the gate's closing or a kind's going ends it.
  const own = registered ? undefined : await member.gate?.ready?.(verdict.subject, ctx);
  return own?.answer === "no" ? own.reason : undefined;
}

/** Takes one controller as far towards `registered` as it can go. True if it should be tried again soon. */
async function advance(
  { store }: Runtime,
  register: Register,
  member: Controller,
  verdict: Verdict,
  ctx: RunContext,
): Promise<boolean> {
  const { name } = member;
  const entry = (): GateMember | undefined => register.record.members[name];
  if (entry()?.cleanupPending) {
    // A run that began before the gate closed could undo the cleanup.
    if ((await store.queues.counts(name)).running > 0) return true;
    await member.gate?.cleanup?.(ctx);
    // A run behind a closed gate does nothing, and so clears the failure.
    const failing = await store.history.failing(name, 0, await store.history.failingCount(name));
    await store.queues.wake(
      name,
      failing.map(({ key }) => key),
      "controller",
    );
    await register.update(name, { cleanupPending: undefined });
  }
  const registered = entry()?.state === "registered";
  const reason = await notReady(member, verdict, ctx, registered);
  if (reason !== undefined) {
    if (entry()?.reason !== reason) ctx.log.info(`${name} is waiting: ${reason}`);
    await register.update(name, { state: "waiting", reason });
    return verdict.answer === "yes";
  }
  if (!registered) {
    await register.update(name, { state: "registered", reason: "", backfillPending: true });
    ctx.log.info(`${name} is registered`);
  }
  if (entry()?.backfillPending) {
    // Events were dropped while it waited. The resync job lists until it has enqueued every key.
    await store.queues.resync(name);
    await register.update(name, { backfillPending: undefined });
  }
  return false;
}

/** One pass of a gate: asks it, deregisters if its subject has gone, and tries each member in order. */
export async function runGate(
  runtime: Runtime,
  { name, options, members }: GateController,
  ctx: RunContext,
): Promise<Result> {
  const cell = runtime.store.gate(name, ctx.fence);
  const stored = await cell.get();
  const verdict = await options.check(ctx);
  const metadata =
    verdict.answer === "yes" ? (verdict.subject?.metadata ?? { name: "", uid: "" }) : undefined;
  const subject = metadata && { name: keyOf(metadata), uid: metadata.uid };

  const register = new Register(cell, stored ?? { epoch: 0, members: {} });
  // With no record, the gate may have closed while Redis was lost, and cleanup may still be owed.
  const closed = stored ? stored.subject && !isDeepStrictEqual(stored.subject, subject) : !subject;
  if (closed) {
    const entries = members.map((member): [string, GateMember] => [
      member.name,
      { state: "waiting", reason: "cleaning up", since: Date.now(), cleanupPending: true },
    ]);
    await register.store({
      epoch: register.record.epoch + 1,
      subject,
      members: Object.fromEntries(entries),
    });
  } else {
    await register.store({
      epoch: register.record.epoch,
      subject,
      members: register.record.members,
    });
  }

  const failures: string[] = [];
  let waiting = false;
  for (const member of members) {
    try {
      waiting = (await advance(runtime, register, member, verdict, ctx)) || waiting;
    } catch (error) {
      failures.push(`${member.name}: ${messageOf(error)}`);
      // An error is never evidence of absence, so it deregisters nothing.
      if (register.record.members[member.name]?.state === "registered") continue;
      await register.update(member.name, { state: "failed", reason: messageOf(error) });
    }
  }
  if (failures.length > 0) throw new Error(failures.join("; "));
  return requeueAfter(waiting ? "2s" : "5m");
}
