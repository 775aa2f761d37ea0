import * as z from "zod";
import { type Context, messageOf, type Result, TerminalError } from "../../../operator/index.ts";

/** With backoff, about ten minutes. The hourly resync, or a change, starts afresh. */
const MAX_FAILURES = 16;

export const failures = z.number();

/** Retries a failing run only so many times, so that work that can never succeed does not pile up. */
export async function withLimitedRetries(
  ctx: Context<number>,
  run: () => Promise<Result>,
): Promise<Result> {
  const before = (await ctx.state.get()) ?? 0;
  try {
    const result = await run();
    if (before > 0) await ctx.state.set(undefined);
    return result;
  } catch (error) {
    const last = error instanceof TerminalError || before + 1 >= MAX_FAILURES;
    await ctx.state.set(last ? undefined : before + 1);
    throw last ? new TerminalError(messageOf(error), { cause: error }) : error;
  }
}
