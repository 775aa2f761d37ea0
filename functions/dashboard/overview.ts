import type { GateMember } from "../../queue/gates.ts";
import type { KeySummary, RatePoint } from "../../queue/history.ts";
import { parsePrefix } from "../../queue/keys.ts";
import type { ControllerInfo, WorkerInfo } from "../../queue/presence.ts";
import type { QueueCounts } from "../../queue/queues.ts";
import type { Store } from "../../queue/store.ts";
import type { WatchStatus } from "../../queue/watch-index.ts";

export interface WatchView extends WatchStatus {
  id: string;
  kind: string;
  selector: string;
}

/** Whatever can keep a controller from running. */
export interface Standing {
  paused: boolean;
  gate?: { name: string } & Pick<GateMember, "state" | "reason"> & { since?: number };
  /** Empty while its gate is closed. */
  watches: WatchView[];
}

export interface ControllerView extends QueueCounts, Standing {
  name: string;
  /** The kind that it reconciles, if its keys are objects. */
  kind?: string;
  failing: number;
  throughput: RatePoint[];
}

export interface Overview {
  operator: string;
  /** Why Redis cannot be relied on, if it cannot. It may be the cause of all else that is wrong. */
  trouble?: string;
  controllers: ControllerView[];
  workers: WorkerInfo[];
  /** The most recent failures. */
  failing: KeySummary[];
}

export async function standingOf(
  store: Store,
  { name, gate, watches }: ControllerInfo,
): Promise<Standing> {
  const [paused, record, statuses] = await Promise.all([
    store.queues.isPaused(name),
    gate ? store.gate(gate).get() : undefined,
    Promise.all(
      watches.map(async ({ id, kind, selector }) => ({
        id,
        kind: kind.kind,
        selector,
        ...(await store.index(id).status()),
      })),
    ),
  ]);
  if (!gate) return { paused, watches: statuses };
  const {
    state = "waiting",
    reason = "the gate has not been asked yet",
    since,
  } = record?.members[name] ?? {};
  return {
    paused,
    gate: { name: gate, state, reason, since },
    watches: state === "registered" ? statuses : [],
  };
}

/** One page of the keys whose last run failed: a controller's newest first, and one controller after another. */
export async function failingPage(
  store: Store,
  controllers: readonly string[],
  offset: number,
  size: number,
): Promise<{ total: number; keys: KeySummary[] }> {
  const counts = await Promise.all(controllers.map((name) => store.history.failingCount(name)));
  const keys: KeySummary[] = [];
  let total = 0;
  for (const [position, name] of controllers.entries()) {
    const skip = Math.max(0, offset - total);
    const count = counts[position] ?? 0;
    if (skip < count && keys.length < size)
      keys.push(...(await store.history.failing(name, skip, size - keys.length)));
    total += count;
  }
  return { total, keys };
}

const RECENT_FAILURES = 5;

export async function overviewOf(store: Store): Promise<Overview> {
  const { queues, history, presence } = store;
  const [catalog, workers, trouble] = await Promise.all([
    presence.catalog(),
    presence.workers(),
    store.trouble(),
  ]);
  const controllers = catalog.map(async (info): Promise<ControllerView> => {
    const { name } = info;
    const [counts, standing, failing, throughput] = await Promise.all([
      queues.counts(name),
      standingOf(store, info),
      history.failingCount(name),
      history.rates(name),
    ]);
    return { name, kind: info.for?.kind, ...counts, ...standing, failing, throughput };
  });
  const [views, failing] = await Promise.all([
    Promise.all(controllers),
    Promise.all(catalog.map(({ name }) => history.failing(name, 0, RECENT_FAILURES))),
  ]);
  return {
    operator: parsePrefix(store.keys.prefix)?.operator ?? "",
    trouble,
    controllers: views,
    workers: workers.sort((a, b) => a.startedAt - b.startedAt),
    failing: failing
      .flat()
      .sort((a, b) => (b.last?.startedAt ?? 0) - (a.last?.startedAt ?? 0))
      .slice(0, RECENT_FAILURES),
  };
}

/** A controller's state in a word or two. */
export function stateWords({ paused, gate }: Standing): string {
  if (paused) return "paused";
  if (!gate) return "active";
  return gate.state === "registered" ? "active, registered" : `${gate.state}: ${gate.reason}`;
}
