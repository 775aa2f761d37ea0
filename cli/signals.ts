import { setMaxListeners } from "node:events";

/** Fires on SIGINT, SIGTERM or SIGHUP, or when the parent that holds our IPC channel has gone. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // Each reload of `dev` adds a listener.
  setMaxListeners(0, controller.signal);
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"])
    process.on(event, () => controller.abort());
  return controller.signal;
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
}
