/**
 * Brings one pod in line with a plan. Requests go one at a time, and a CNF is one key, so no two
 * writes to a pod ever overlap. A restart is journalled before the write that calls for it.
 */
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../operator/index.ts";
import {
  ALL_COLLECTIONS,
  type Collection,
  idOf,
  matches,
  referencesOf,
  SERVICES,
  type Service,
  storeKeysOf,
} from "./collections.ts";
import { type Entry, setBack } from "./entries.ts";
import { type Held, Inventory } from "./inventory.ts";
import type { Debt, Journal } from "./journal.ts";
import type { Plan, Wanted } from "./plan.ts";
import { Refusal, type Session } from "./session.ts";

/** Resolves to the pod's refusal, if there is one. Any other failure ends the pass over this pod. */
function refusalOf(work: Promise<unknown>): Promise<Refusal | undefined> {
  return work.then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof Refusal) return error;
      throw error;
    },
  );
}

export class PodSync {
  readonly pod: string;
  readonly inventory = new Inventory();
  /** Failures that must be retried even if no resource is affected. */
  readonly failures: string[] = [];
  readonly #plan: Plan;
  readonly #journal: Journal;
  /** What is truly owed. The journal also lists what a write under way may come to owe. */
  readonly #owed: Set<Debt>;
  readonly #listed = new Set<Collection>();
  /** Wanted entries that this pass has yet to reach. */
  readonly #ahead = new Map<string, Wanted>();
  readonly #changed = new Set<Entry>();
  #session!: Session;
  #ended = false;

  constructor(pod: string, plan: Plan, journal: Journal) {
    this.pod = pod;
    this.#plan = plan;
    this.#journal = journal;
    this.#owed = new Set(journal.owed);
  }

  hasListed(collection: Collection): boolean {
    return !this.#ended && this.#listed.has(collection);
  }

  /** Lists the collections that the plan touches, and the others of their services. Never throws. */
  async read(open: () => Promise<Session>): Promise<void> {
    const groupOf = (collection: Collection): string => collection.service ?? collection.path;
    const entries = this.#entries();
    await this.#orEnd(async () => {
      this.#session = await open();
      for (const group of new Set(entries.map(({ collection }) => groupOf(collection)))) {
        const members = ALL_COLLECTIONS.filter((collection) => groupOf(collection) === group);
        const refusal = await refusalOf(this.#list(members));
        if (!refusal) continue;
        for (const entry of entries.filter(({ collection }) => members.includes(collection)))
          this.#fail(entry, refusal.message);
      }
    });
  }

  /** Writes, restarts and hangs up. `asked` are restarts wanted for other reasons. Never throws. */
  async apply(asked: readonly Service[]): Promise<void> {
    await this.#orEnd(async () => {
      for (const entry of this.#plan.wanted) if (entry.claimed) this.#ahead.set(entry.id, entry);
      await this.#forgetCertificates();
      for (const service of asked) this.#owed.add(service);
      try {
        await this.#sync(ALL_COLLECTIONS.filter(({ service }) => service));
        await this.#restart();
        const flushed = this.#owed.delete("iptables");
        await this.#sync(
          ALL_COLLECTIONS.filter(({ service }) => !service),
          flushed,
        );
        this.#journal.owed.clear();
        for (const debt of this.#owed) this.#journal.owed.add(debt);
      } finally {
        await this.#journal.save();
      }
    });
    await this.#session?.close();
  }

  #entries(): Entry[] {
    return [...this.#plan.wanted, ...this.#plan.unwanted];
  }

  #fail(entry: Entry, problem: string): void {
    setBack(entry, `Pod ${this.pod}: ${problem}`);
  }

  async #orEnd(work: () => Promise<void>): Promise<void> {
    if (this.#ended) return;
    await work().catch((error: unknown) => {
      this.#ended = true;
      if (this.#owed.size > 0) this.failures.push(`Pod ${this.pod}: ${messageOf(error)}`);
      for (const entry of this.#entries()) this.#fail(entry, messageOf(error));
    });
  }

  async #list(collections: readonly Collection[]): Promise<void> {
    for (const collection of collections) {
      for (const object of await this.#session.list(collection))
        this.inventory.append(collection, object);
    }
    for (const collection of collections) this.#listed.add(collection);
  }

  /** A digest must not outlive a write that we fail to record, so it goes before the write. */
  async #forgetCertificates(): Promise<void> {
    for (const [id, digest] of this.#journal.certificates) {
      const owner = this.#plan.owners.get(id);
      if (!owner || (owner.wire && owner.digest !== digest)) this.#journal.certificates.delete(id);
    }
    await this.#journal.save();
  }

  /** Frees names first, then writes, and last removes what the old objects referred to. */
  async #sync(all: readonly Collection[], flushed = false): Promise<void> {
    const collections = all.filter((collection) => this.#listed.has(collection));
    const unwanted = this.#plan.unwanted.filter((entry) => collections.includes(entry.collection));
    const inUse: Entry[] = [];
    for (const entry of unwanted) {
      if (this.inventory.userOf(entry.id)) inUse.push(entry);
      else await this.#remove(entry);
    }
    for (const collection of collections) await this.#write(collection, flushed);
    for (const entry of inUse) await this.#remove(entry);
    const skipped = this.#plan.wanted.filter(({ collection }) => !this.#listed.has(collection));
    if (flushed && skipped.some(({ collection }) => collection.flushable))
      this.#owed.add("iptables");
  }

  /** A write moves its object to the end. So after one, all later rules are written too. */
  async #write(collection: Collection, flushed: boolean): Promise<void> {
    const force = flushed && collection.flushable;
    let reached = -1;
    for (const entry of this.#plan.wanted) {
      if (entry.collection !== collection || !this.#ahead.delete(entry.id)) continue;
      const held = this.inventory.get(entry.id);
      const inPlace = held && !force && (!collection.ordered || held.position > reached);
      if (inPlace && this.#isCurrent(entry, held)) {
        reached = held.position;
        continue;
      }
      const problem = this.#missingReference(entry) ?? (await this.#freeNames(entry));
      if (problem) this.#fail(entry, problem);
      else if (await this.#put(entry)) reached = Infinity;
      else if (force && held) this.#owed.add("iptables");
    }
  }

  #isCurrent({ id, wire, row, digest }: Wanted, { object, repeated }: Held): boolean {
    return (
      !repeated &&
      this.#journal.certificates.get(id) === digest &&
      matches(wire, object, row.fields)
    );
  }

  #missingReference({ collection, wire }: Wanted): string | undefined {
    const target = collection.refers?.to;
    if (!target) return undefined;
    const name = referencesOf(collection, wire).find(
      (one) => !this.inventory.get(idOf(target, one)),
    );
    if (!name) return undefined;
    const owner = this.#plan.owners.get(idOf(target, name));
    return `the ${target.noun} ${name} is missing. ${owner ? `See ${owner.title}` : "Create its resource, or see that one's status"}`;
  }

  /**
   * The CNF finds a clash of names only after it has dropped the old object. A name that is moving
   * between two of our remotes is freed here: the one that gives it up is written back later.
   */
  async #freeNames(entry: Wanted): Promise<string | undefined> {
    for (const key of storeKeysOf(entry.collection, entry.wire)) {
      const holder = this.inventory.holderOf(key);
      if (!holder || holder.id === entry.id) continue;
      const giver = holder.collection === entry.collection && this.#ahead.get(holder.id);
      if (giver && !this.#missingReference(giver)) await this.#remove(giver);
      if (this.inventory.holderOf(key)) return `Conflict: ${this.#titleOf(holder)} has the ${key}`;
    }
    return undefined;
  }

  #titleOf({ id, collection, object }: Held): string {
    const name = this.#session.redact(object.name).slice(0, 64);
    return this.#plan.owners.get(id)?.title ?? `the unmanaged ${collection.noun} ${name}`;
  }

  async #put(entry: Wanted): Promise<boolean> {
    const { id, collection, wire, row, digest } = entry;
    return this.#change(entry, async () => {
      const stored = await this.#session.put(collection, wire);
      if (!stored || !matches(wire, stored, row.fields))
        throw new Refusal(200, "the CNF reported success, but did not store the object as sent");
      this.inventory.remove(id);
      this.inventory.append(collection, stored);
      if (digest) this.#journal.certificates.set(id, digest);
    });
  }

  async #remove(entry: Entry): Promise<void> {
    const { id, collection, name } = entry;
    if (!this.inventory.get(id)) return;
    const user = this.inventory.userOf(id);
    if (user) return this.#fail(entry, `it is used by ${this.#titleOf(user)}`);
    await this.#change(entry, async () => {
      await this.#session.delete(collection, name);
      this.inventory.remove(id);
    });
  }

  /** True if the pod did it. A refusal may have changed the pod too, so we look before we restart. */
  async #change(entry: Entry, request: () => Promise<void>): Promise<boolean> {
    const { id, collection, name } = entry;
    const { service } = collection;
    if (service && !this.#journal.owed.has(service)) {
      this.#journal.owed.add(service);
      if (service === "firewall") this.#journal.owed.add("iptables");
      await this.#journal.save();
    }
    const refusal = await refusalOf(request());
    if (refusal) {
      this.#fail(entry, refusal.message);
      const left = await this.#session.get(collection, name);
      if (isDeepStrictEqual(left, this.inventory.get(id)?.object)) return false;
      this.inventory.remove(id);
      if (left) this.inventory.append(collection, left);
    }
    if (service) this.#owed.add(service);
    this.#changed.add(entry);
    return !refusal;
  }

  async #restart(): Promise<void> {
    for (const service of SERVICES.filter((one) => this.#owed.has(one))) {
      const refusal = await refusalOf(this.#session.restart(service));
      if (!refusal) {
        this.#owed.delete(service);
        this.#journal.owed.delete(service);
        if (service === "firewall") this.#owed.add("iptables");
        await this.#journal.save();
        continue;
      }
      const problem = `${service} did not restart: ${refusal.message}`;
      this.failures.push(`Pod ${this.pod}: ${problem}`);
      for (const entry of this.#entries()) {
        const { status, metadata } = entry.object;
        const waits =
          entry.deleting ||
          this.#changed.has(entry) ||
          status?.appliedGeneration !== metadata.generation;
        if (waits && entry.collection.service === service) this.#fail(entry, problem);
      }
    }
  }
}
