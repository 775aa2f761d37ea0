import { readFileSync } from "node:fs";
import type { Line } from "./operator.ts";

export interface Fault {
  what: string;
  from: number;
  to: number;
  /** The process that it hit, if it hit only one. */
  pid?: number;
  /** Whether a run that it touches may lose its lock. */
  breaksLocks?: boolean;
}

interface Run {
  start: Line;
  /** Absent if its process was killed. */
  end?: Line;
  writes: Line[];
}

/** A write needs proof of its lock that is at most 100 ms old. */
const PROOF_MS = 100;
/** A job is taken a little before its run writes its first line. */
const LEAD_MS = 10_000;

export function readJournal(path: string): Line[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

function runsByName(lines: Line[]) {
  const runs = new Map<string, Run>();
  const byName = new Map<string, Run[]>();
  for (const line of lines) {
    if (line.event === "start") {
      const run = { start: line, writes: [] };
      runs.set(line.run, run);
      byName.set(line.name, [...(byName.get(line.name) ?? []), run]);
    }
    const run = runs.get(line.run)!;
    if (line.event === "end") run.end = line;
    if (line.event === "wrote") run.writes.push(line);
  }
  return byName;
}

/** Runs of one key may overlap only if a fault took one's lock, and that one must then have stopped writing. */
export function overlaps(lines: Line[], faults: Fault[]): string[] {
  const diedAt = (pid: number) =>
    faults.find((fault) => fault.what.startsWith("kill") && fault.pid === pid)?.from ?? Infinity;
  const touched = ({ start }: Run, until: number) =>
    faults.some(
      (fault) =>
        fault.breaksLocks &&
        (fault.pid ?? start.pid) === start.pid &&
        fault.from <= until &&
        fault.to >= start.at - LEAD_MS,
    );
  const problems: string[] = [];
  for (const [name, runs] of runsByName(lines)) {
    for (const [index, first] of runs.entries()) {
      const endedAt = first.end?.at ?? diedAt(first.start.pid);
      for (const second of runs.slice(index + 1)) {
        if (second.start.at >= endedAt) continue;
        const pair = `${name}: run ${first.start.run} (from ${first.start.at}) and run ${second.start.run} (from ${second.start.at})`;
        const writesLate = ({ writes }: Run) =>
          writes.some(({ at }) => at > second.start.at + PROOF_MS);
        if (![first, second].some((run) => touched(run, second.start.at)))
          problems.push(`${pair} overlapped with no fault to explain it`);
        else if (writesLate(first) && writesLate(second))
          problems.push(`${pair} both wrote while they overlapped`);
      }
      if (first.writes.some(({ aborted }) => aborted))
        problems.push(`${name}: run ${first.start.run} wrote after it was aborted`);
    }
  }
  return problems;
}

/** Every object that was reconciled and is gone must have been cleaned up. */
export function missedCleanups(lines: Line[], liveUids: Set<string>): string[] {
  const cleaned = new Set(lines.filter(({ event }) => event === "cleaned").map(({ uid }) => uid));
  const known = new Map(lines.map(({ uid, name }) => [uid, name]));
  return [...known]
    .filter(([uid]) => !liveUids.has(uid) && !cleaned.has(uid))
    .map(([uid, name]) => `${name} (${uid}) went without its cleanup`);
}
