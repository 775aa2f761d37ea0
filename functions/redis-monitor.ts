import { repeat } from "../kube/timing.ts";
import type { Running, Shared } from "./runtime.ts";

/** Notices when a Redis that was fit at start fills up, or is set to evict keys. */
export function monitorRedis({ store, log, settings }: Shared): Running {
  const stopping = new AbortController();
  let trouble: string | undefined;
  void repeat(settings.lockDuration / 2, stopping.signal, async () => {
    // An outage is reported by each function.
    const latest = await store.trouble().catch(() => undefined);
    if (latest && latest !== trouble) log.error(latest);
    trouble = latest;
  });
  return { problem: () => trouble, stop: async () => stopping.abort() };
}
