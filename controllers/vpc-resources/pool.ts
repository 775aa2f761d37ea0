/** The life of a node's addresses, as pure functions. Times are epoch milliseconds. */
import * as z from "zod";

const entry = z.discriminatedUnion("state", [
  /** Assigned, but EC2 does not list it yet. It is forgotten at `until`. */
  z.object({ state: z.literal("pending"), until: z.number() }),
  z.object({ state: z.literal("warm") }),
  z.object({ state: z.literal("used"), pod: z.string() }),
  /** `found` marks one of unknown history. It may be on its way out, so EC2 must list it again. */
  z.object({ state: z.literal("cooling"), until: z.number(), found: z.boolean() }),
  /** If it is still listed at `until`, it is unassigned again. */
  z.object({ state: z.literal("releasing"), until: z.number() }),
]);

export const pool = z.record(z.ipv4(), entry);

export type Entry = z.output<typeof entry>;
export type Pool = Readonly<Record<string, Entry>>;

/** A live pod, with the address in its annotation if it has one. */
export interface Holder {
  uid: string;
  address?: string;
}

export interface Targets {
  warmTarget: number;
  minimumTarget: number;
  /** How many secondary addresses the interface has room for. */
  slots: number;
}

const PENDING_MS = 60_000;
const RELEASING_MS = 30_000;
/** How often EC2 is asked about an address that is on its way. */
const POLL_MS = 600;

export function inState(addresses: Pool, state: Entry["state"]): string[] {
  return Object.keys(addresses).filter((address) => addresses[address]?.state === state);
}

function withAll(addresses: Pool, changed: readonly string[], value: Entry): Pool {
  return { ...addresses, ...Object.fromEntries(changed.map((address) => [address, value])) };
}

/** Whether some address can move on only once EC2 has been read. */
export function awaitsListing(addresses: Pool, now: number): boolean {
  return Object.values(addresses).some((it) =>
    it.state === "cooling"
      ? it.found && it.until <= now
      : it.state === "pending" || it.state === "releasing",
  );
}

/** Takes in what EC2 lists on the interface. */
export function observe(
  addresses: Pool,
  listed: readonly string[],
  now: number,
  coolDownMs: number,
): Pool {
  const next = Object.fromEntries(
    Object.entries(addresses).filter(([, it]) => it.state === "pending" && it.until > now),
  );
  for (const address of listed) {
    const it = addresses[address] ?? { state: "cooling", until: now + coolDownMs, found: true };
    const ready = it.state === "pending" || (it.state === "cooling" && it.until <= now);
    next[address] = ready ? { state: "warm" } : it;
  }
  return next;
}

/** Takes in the live pods. An annotation outranks whatever the pool said. */
export function settle(
  addresses: Pool,
  pods: readonly Holder[],
  now: number,
  coolDownMs: number,
): Pool {
  const shown = new Map(pods.map(({ address, uid }) => [address, uid]));
  const bare = new Set(pods.filter(({ address }) => address === undefined).map(({ uid }) => uid));
  const settled = (address: string, it: Entry): Entry => {
    const pod = shown.get(address);
    if (pod) return { state: "used", pod };
    if (it.state === "used" && !bare.has(it.pod))
      return { state: "cooling", until: now + coolDownMs, found: false };
    return it.state === "cooling" && !it.found && it.until <= now ? { state: "warm" } : it;
  };
  return Object.fromEntries(
    Object.entries(addresses).map(([address, it]) => [address, settled(address, it)]),
  );
}

/** The address that is reserved for a pod, or held by it. */
export function reservationOf(addresses: Pool, uid: string): string | undefined {
  return Object.entries(addresses).find(([, it]) => it.state === "used" && it.pod === uid)?.[0];
}

/** Reserves a warm address for each pod that has none, in order, for as long as they last. */
export function reserve(addresses: Pool, waiting: readonly string[]): Pool {
  const next = { ...addresses };
  const warm = inState(addresses, "warm");
  for (const pod of waiting) {
    const address = reservationOf(addresses, pod) ? undefined : warm.shift();
    if (address) next[address] = { state: "used", pod };
  }
  return next;
}

/** How many addresses to add or, if negative, to give back. */
export function shortage(addresses: Pool, unserved: number, targets: Targets): number {
  const { warmTarget, minimumTarget, slots } = targets;
  const count = (state: Entry["state"]): number => inState(addresses, state).length;
  const free = count("warm") + count("pending");
  const total = free + count("used") + count("cooling");
  const wanted = Math.max(warmTarget + unserved - free, minimumTarget - total);
  if (wanted > 0) return Math.max(0, Math.min(wanted, slots - total - count("releasing")));
  const spare = Math.min(count("warm") - warmTarget - unserved, total - minimumTarget);
  return spare > 0 ? -spare : 0;
}

/** Takes in the answer to an Assign, which may repeat addresses that we have. */
export function expectAssigned(addresses: Pool, assigned: readonly string[], now: number): Pool {
  const fresh = assigned.filter((address) => !addresses[address]);
  return withAll(addresses, fresh, { state: "pending", until: now + PENDING_MS });
}

/** Marks `spare` warm addresses for EC2 to take back, along with any that it should have by now. */
export function release(
  addresses: Pool,
  spare: number,
  now: number,
): { addresses: Pool; leaving: string[] } {
  const overdue = Object.entries(addresses)
    .filter(([, it]) => it.state === "releasing" && it.until <= now)
    .map(([address]) => address);
  const leaving = [...overdue, ...inState(addresses, "warm").slice(0, spare)];
  return { addresses: withAll(addresses, leaving, { state: "releasing", until: now }), leaving };
}

/** Takes in a successful Unassign. Until then the addresses stay overdue, so a failed one is repeated. */
export function expectUnassigned(addresses: Pool, leaving: readonly string[], now: number): Pool {
  return withAll(addresses, leaving, { state: "releasing", until: now + RELEASING_MS });
}

/** When each address next needs attention. With pods waiting, a slot that frees up is urgent too. */
export function deadlines(addresses: Pool, now: number, podsWait: boolean): number[] {
  return Object.values(addresses).flatMap((it) => {
    if (it.state === "pending" || (it.state === "releasing" && podsWait)) return now + POLL_MS;
    return "until" in it ? it.until : [];
  });
}
