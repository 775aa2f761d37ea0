import { KubeReader, readSelected } from "../../kube/reader.ts";
import { pause } from "../../kube/timing.ts";
import { refOf } from "../../operator/object.ts";
import type { JobOf } from "../../queue/jobs.ts";
import { isRegistered, watchNamed } from "../active-watches.ts";
import { HEAD_START_MS, indexHasPassed } from "../head-start.ts";
import { Router } from "../routing.ts";
import type { Runtime } from "../runtime.ts";
import { toSeen } from "../seen.ts";
import { madeId } from "./owned.ts";

/** Waits for an admitted write to be stored. After the last, it was refused or is the bridge's to find. */
const RETRIES_MS = [10, 30, 100, 300, 1000, 2000];
/** Waits for a running owner to note the version that it made. */
const ECHO_WAITS_MS = [2, 8, 30, 200];

/** Follows up a write that admission saw. Only what the API server then holds is acted on. */
export async function followHint(
  runtime: Runtime,
  hint: JobOf<"hint">,
  stopping: AbortSignal,
): Promise<void> {
  const plan = await watchNamed(runtime, hint.watch);
  if (!plan || !(await isRegistered(runtime, plan.controller))) return;
  const index = runtime.store.index(plan.id);
  const headStart = Math.min(HEAD_START_MS, hint.at + HEAD_START_MS - Date.now());
  for (const waitMs of [headStart, ...RETRIES_MS]) {
    if (waitMs > 0) await pause(waitMs, stopping);
    if (await indexHasPassed(index, hint)) return;
    const object = await readSelected(new KubeReader(runtime.api), plan.source, refOf(hint.key));
    const stored =
      hint.after === undefined
        ? object?.metadata.uid === hint.uid
        : object?.metadata.resourceVersion !== hint.after;
    if (!stored) continue;
    const router = new Router(runtime, plan, "admission");
    // The bridge may have got there during the read.
    const [latest] = await index.read([hint.key]);
    router.change(latest, object && toSeen(object, plan.fields, runtime.digest));
    await router.flush();
    if (!latest && hint.after)
      await runtime.store.queues.wake(plan.controller.name, hint.owners ?? [], "admission");
    return;
  }
}

/** Wakes an owner for a change to its object, unless the change is the echo of its own write. */
export async function checkOwned(
  { store }: Runtime,
  { controller, key, uid, version }: JobOf<"owned">,
): Promise<void> {
  for (const waitMs of [0, ...ECHO_WAITS_MS]) {
    if (waitMs > 0) await pause(waitMs);
    // In this order: a run notes its write before it ends.
    const [running, made] = await Promise.all([
      store.ledger.isRunning(controller, key),
      store.isMarked("made", madeId(controller, uid, version)),
    ]);
    if (made) return;
    if (!running) break;
  }
  await store.queues.wake(controller, [key], "owned");
}
