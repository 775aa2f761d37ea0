import { setMaxListeners } from "node:events";
import { repeat, within } from "../../kube/timing.ts";
import { messageOf } from "../../operator/errors.ts";
import { activeWatches } from "../active-watches.ts";
import type { Running, Runtime } from "../runtime.ts";
import { Holder } from "./holder.ts";

interface Held {
  holder: Holder;
  stop: AbortController;
  done: Promise<void>;
}

/** Keeps every active watch running, or stands by for it, until it is stopped. */
export function startBridge(runtime: Runtime): Running {
  const { api, log, settings, store } = runtime;
  const stopping = new AbortController();
  const held = new Map<string, Held>();
  let cutOff: string | undefined;
  let planned = false;
  const fit = (): boolean => !cutOff && store.connected;

  async function followPlan(): Promise<void> {
    // While the gates cannot be read, nothing is known to have changed.
    const plans = await activeWatches(runtime).catch(() => undefined);
    if (!plans || stopping.signal.aborted) return;
    for (const plan of plans) {
      if (held.has(plan.id)) continue;
      const holder = new Holder(runtime, plan);
      const stop = new AbortController();
      held.set(plan.id, { holder, stop, done: holder.run(stop.signal, fit) });
    }
    for (const [id, { stop, done }] of held) {
      if (plans.some((plan) => plan.id === id)) continue;
      stop.abort();
      await done;
      held.delete(id);
    }
    planned = true;
  }

  /** A quiet watch looks just like one that is cut off, so reachability is asked apart from it. */
  const probeMs = settings.leaseDuration * 2;
  async function probe(): Promise<void> {
    try {
      await within(
        probeMs,
        api.request({ method: "GET", path: "/version", timeoutMs: probeMs }),
        `no answer in ${probeMs} ms`,
      );
      if (cutOff) log.info("The API server is back");
      cutOff = undefined;
    } catch (error) {
      if (stopping.signal.aborted) return;
      const reason = new Error(`The API server is unreachable: ${messageOf(error)}`);
      if (!cutOff) log.warn(reason.message);
      cutOff = reason.message;
      for (const { holder } of held.values()) holder.interrupt(reason);
    }
  }

  const planning = repeat(settings.leaseDuration / 6, stopping.signal, followPlan);
  void repeat(settings.leaseDuration, stopping.signal, probe);
  return {
    problem() {
      if (!store.connected) return "Redis is unreachable";
      const holders = [...held.values()].map(({ holder }) => holder);
      const starting = !planned || holders.some((holder) => !holder.settled);
      return (
        cutOff ??
        holders.find((holder) => holder.problem)?.problem ??
        (starting ? "its watches are starting" : undefined)
      );
    },
    async stop() {
      stopping.abort();
      await planning;
      for (const { stop } of held.values()) stop.abort();
      await Promise.all([...held.values()].map(({ done }) => done));
    },
  };
}

/** Brings every active watch up from its checkpoint, stays `seconds` for what follows, and returns. */
export async function catchUp(
  runtime: Runtime,
  seconds: number,
  signal: AbortSignal,
): Promise<void> {
  setMaxListeners(0, signal);
  const plans = await activeWatches(runtime);
  // Each holder has logged its own failure, and the next invocation tries again.
  await Promise.allSettled(plans.map((plan) => new Holder(runtime, plan).hold(signal, seconds, 1)));
}
