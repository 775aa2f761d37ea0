import { keyOf } from "../../operator/object.ts";
import type { KeySummary } from "../../queue/history.ts";
import type { ControllerInfo } from "../../queue/presence.ts";
import type { RunEntry } from "../../queue/records.ts";
import type { Store } from "../../queue/store.ts";
import { type Standing, standingOf } from "./overview.ts";
import { counted, relative } from "./words.ts";

export type KeyState =
  "running" | "queued" | "failing" | "scheduled" | "ok" | "gone" | "gated" | "unknown";

/** All that is known of one key, and what it amounts to. */
export interface Timeline {
  controller: string;
  kind?: string;
  key: string;
  state: KeyState;
  /** One sentence. */
  summary: string;
  /** The last run's error, while it is the last run. */
  error?: string;
  failures: number;
  nextAt?: number;
  /** Reasons why it will not run, or will not hear of changes. */
  obstacles: string[];
  /** Newest first. */
  runs: RunEntry[];
}

function describeLast(last: RunEntry | undefined): [KeyState, string] {
  if (!last)
    return [
      "unknown",
      "No run is on record. Check its name: it may not exist, or may not have run yet.",
    ];
  const when = relative(last.startedAt + last.durationMs);
  const next =
    last.nextAt !== undefined && last.nextAt > Date.now() ? relative(last.nextAt) : "due now";
  switch (last.outcome) {
    case "error":
      return [
        "failing",
        `It has failed ${counted(last.failures, "time")} in a row, last ${when}. The next retry is ${next}.`,
      ];
    case "terminal":
      return [
        "failing",
        `It failed ${when} in a way that retrying cannot cure. It runs again when it changes.`,
      ];
    case "requeue":
      return ["scheduled", `It ran ${when}, and asked for another run, which is ${next}.`];
    case "gone":
      return ["gone", `At its last run, ${when}, it was gone or no longer this controller's.`];
    case "gated":
      return ["gated", `Its last run, ${when}, was skipped because its gate was closed.`];
    case "ok":
      return ["ok", `It was reconciled ${when}, and waits for a change.`];
  }
}

function obstaclesOf(name: string, { paused, gate, watches }: Standing, served: boolean): string[] {
  const unheld = watches
    .filter((watch) => !watch.holder && !watch.problem)
    .map((watch) => watch.kind);
  return [
    !served && "No worker is alive for this controller.",
    paused && `The controller is paused. Undo that with \`kubeloop resume ${name}\`.`,
    gate &&
      gate.state !== "registered" &&
      `The controller is not registered with the gate ${gate.name}: ${gate.reason}. Until it is, nothing is reconciled or finalized, so a deletion waits.`,
    unheld.length > 0 && `No bridge is watching ${[...new Set(unheld)].join(", ")} right now.`,
    ...watches.map((watch) => watch.problem && `The watch on ${watch.kind}: ${watch.problem}.`),
  ].filter((line): line is string => typeof line === "string");
}

export async function timelineOf(
  store: Store,
  info: ControllerInfo,
  key: string,
): Promise<Timeline> {
  const { name } = info;
  const [runs, holder, queued, standing, workers, trouble] = await Promise.all([
    store.history.runs(name, key),
    store.history.holder(name, key),
    store.queues.hasRun(name, key),
    standingOf(store, info),
    store.presence.workers(),
    store.trouble(),
  ]);
  const [last] = runs;
  let [state, summary] = describeLast(last);
  if (!last && standing.gate && standing.gate.state !== "registered")
    summary = "No run is on record.";
  if (queued && holder) {
    const alive = workers.some(({ id }) => id === holder.worker);
    [state, summary] = [
      "running",
      `A run began ${relative(holder.startedAt)} on ${holder.worker}${alive ? "" : ", which has gone silent, so it will be repeated"}.`,
    ];
  } else if (queued) {
    [state, summary] = ["queued", "It is waiting for a worker."];
  }
  const obstacles = obstaclesOf(
    name,
    standing,
    workers.some(({ controllers }) => controllers.includes(name)),
  );
  return {
    controller: name,
    kind: info.for?.kind,
    key,
    state,
    summary,
    error: last?.error,
    failures: last?.failures ?? 0,
    nextAt: last?.nextAt,
    obstacles: trouble ? [trouble] : obstacles,
    runs,
  };
}

export interface Match extends KeySummary {
  /** The object that matched, when the key is not its own. */
  through?: string;
}

export const MOST_MATCHES = 50;

/** Keys that contain `text`, and keys that an object with such a name wakes. */
export async function search(
  store: Store,
  catalog: readonly ControllerInfo[],
  text: string,
): Promise<Match[]> {
  const spellings = [...new Set([text, text.toLowerCase()])];
  const direct = catalog.flatMap(({ name }) =>
    spellings.map((spelling) => store.history.searchKeys(name, spelling, MOST_MATCHES)),
  );
  const keyed = catalog.filter(({ type }) => type === "keyed");
  const mapped = keyed.flatMap(({ name: controller, watches }) =>
    watches.map(async ({ id, kind }): Promise<Match[]> => {
      const objects = await store.history.searchIndex(id, text.toLowerCase(), MOST_MATCHES);
      return objects.flatMap((object) =>
        (object.wakes ?? []).map((key) => ({
          controller,
          key,
          through: `${kind.kind} ${keyOf(object)}`,
        })),
      );
    }),
  );
  const matches: Match[] = (await Promise.all([...direct, ...mapped]))
    .flat()
    .slice(0, MOST_MATCHES);
  return Promise.all(
    matches.map(async (match) => ({
      ...match,
      last: match.last ?? (await store.history.runs(match.controller, match.key))[0],
    })),
  );
}
