import type { Outcome } from "../queue/records.ts";

/** What the functions report as they go. A host that has no use for a figure leaves it out. */
export interface Observer {
  ran?(controller: string, outcome: Outcome, queuedMs: number, durationMs: number): void;
  reviewed?(webhook: string, durationMs: number): void;
  hintDropped?(): void;
  watchRestarted?(watch: string, reason: "relist" | "stall" | "throttled" | "error"): void;
  certificateLoaded?(expiresAt: Date): void;
}
