import { type Condition, type ConditionUpdate, timestamp } from "../operator/object.ts";
import type { Resource } from "../operator/resource.ts";

export type Status = Record<string, unknown>;

function mergeConditions(
  stored: Condition[],
  updates: ConditionUpdate[],
  observedGeneration: number | undefined,
): Condition[] {
  const merged = new Map(stored.map((condition) => [condition.type, condition]));
  const now = timestamp();
  for (const { type, status: value, reason, message = "" } of updates) {
    const status = value === "Unknown" ? value : value ? "True" : "False";
    const before = merged.get(type);
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
    merged.set(type, { type, status, reason, message, lastTransitionTime, observedGeneration });
  }
  return [...merged.values()];
}

/** The status after an update, as JSON would carry it. `generation` is the one that was reconciled. */
export function nextStatus(
  kind: Resource,
  stored: Status,
  update: Status,
  generation: number | undefined,
): Status {
  const standard = kind.crd?.status !== undefined && kind.crd.standardStatus !== false;
  const observedGeneration = standard ? generation : undefined;
  const next: Status = { ...stored, ...(standard && { observedGeneration }), ...update };
  if (Array.isArray(update.conditions)) {
    const conditions = Array.isArray(stored.conditions) ? (stored.conditions as Condition[]) : [];
    next.conditions = mergeConditions(
      conditions,
      update.conditions as ConditionUpdate[],
      observedGeneration,
    );
  }
  return JSON.parse(JSON.stringify(next)) as Status;
}
