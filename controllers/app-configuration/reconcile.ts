import {
  isApiError,
  messageOf,
  OwnershipError,
  type Result,
  RetryError,
  requeueAfter,
  TerminalError,
  timestamp,
} from "../../operator/index.ts";
import { RETRY_MS, SyncError } from "./errors.ts";
import type { Provider } from "./provider.ts";
import { refusalOf } from "./rules.ts";
import type { Settings } from "./settings.ts";
import type { Run } from "./state.ts";
import { type Outcome, sync } from "./sync.ts";

const MIN_DELAY_MS = 1000;

/** Says why in the status, and returns what to throw. The targets stay as they are. */
async function failed({ provider, ctx, startedAt }: Run, error: unknown): Promise<unknown> {
  const message = messageOf(error).slice(0, 2000);
  await ctx.status({
    phase: provider.status?.lastSyncTime ? "UpdateFailed" : "Failed",
    message,
    lastReconcileTime: timestamp(startedAt),
  });
  await ctx.event(provider, { type: "Warning", reason: "SyncFailed", message });
  if (error instanceof SyncError)
    return new RetryError(message, {
      after: Math.max(MIN_DELAY_MS, error.retryAfterMs ?? RETRY_MS),
    });
  const lasting = error instanceof OwnershipError || isApiError(error, 400, 403, 413, 422);
  return lasting ? new RetryError(message, { after: RETRY_MS }) : error;
}

async function succeeded({ provider, ctx, startedAt }: Run, outcome: Outcome): Promise<void> {
  if (!outcome.checked && provider.status?.phase === "Complete") return;
  const now = timestamp(startedAt);
  await ctx.status({
    phase: "Complete",
    message: "The targets match the store.",
    lastReconcileTime: now,
    lastSyncTime: now,
    refreshStatus: {
      ...provider.status?.refreshStatus,
      ...(outcome.configuration && { lastKeyValueRefreshTime: now }),
      ...(outcome.featureFlag && { lastFeatureFlagRefreshTime: now }),
      ...(outcome.secret && { lastKeyVaultReferenceRefreshTime: now }),
    },
  });
}

/** Syncs one provider, reports how it went, and asks to run again when its next timer is due. */
export async function reconcile(
  provider: Provider,
  ctx: Run["ctx"],
  settings: Settings,
): Promise<Result> {
  const startedAt = Date.now();
  const refusal = refusalOf(provider, settings);
  if (refusal) {
    await ctx.status({
      phase: "Failed",
      message: refusal,
      lastReconcileTime: timestamp(startedAt),
    });
    throw new TerminalError(refusal);
  }

  const { generation, annotations } = provider.metadata;
  const inputs = ctx.digest(JSON.stringify([generation, annotations]));
  const state = (await ctx.state.get()) ?? {};
  const run: Run = { provider, ctx, settings, inputs, startedAt, state };
  const before = JSON.stringify(state);
  const save = async (): Promise<void> => {
    if (JSON.stringify(state) !== before) await ctx.state.set(state);
  };
  let outcome: Outcome;
  try {
    // A failure leaves `state.synced` alone, but has news about the endpoints.
    outcome = await sync(run).finally(save);
  } catch (error) {
    ctx.signal.throwIfAborted();
    throw await failed(run, error);
  }
  await succeeded(run, outcome);
  const due = Object.values(state.synced?.due ?? {});
  if (due.length > 0) return requeueAfter(Math.max(MIN_DELAY_MS, Math.min(...due) - Date.now()));
}
