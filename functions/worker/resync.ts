import { listPages } from "../../kube/list-watch.ts";
import { KubeReader } from "../../kube/reader.ts";
import type { Controller } from "../../operator/controller.ts";
import { ignoreNotFound } from "../../operator/errors.ts";
import { keyOf } from "../../operator/object.ts";
import type { Job, JobOf } from "../../queue/jobs.ts";
import type { Lock } from "../../queue/lock.ts";
import { isRegistered, watchesOf, watchNamed } from "../active-watches.ts";
import { listOf, Router } from "../routing.ts";
import type { Runtime } from "../runtime.ts";
import { toSeen } from "../seen.ts";

function resyncs(keys: readonly string[]): Job[] {
  return keys.map((key) => ({ type: "resync", key }));
}

/** Adds a resync for every key. It lists from the API server, so it needs no bridge and no index. */
export async function sweep(runtime: Runtime, controller: Controller, lock: Lock): Promise<void> {
  if (!(await isRegistered(runtime, controller))) return;
  const plans = await watchesOf(runtime, controller);
  if (controller.type !== "object")
    await runtime.store.queues.add(controller.name, resyncs(controller.keys ?? []));
  // The objects that a controller is `for` are all the keys that it has.
  const sources = plans.filter(
    ({ routes }) => controller.type !== "object" || routes.some(({ role }) => role === "primary"),
  );
  const listed = new Set<string>();
  for (const plan of sources) {
    try {
      for await (const { items } of listPages(runtime.api, plan.source)) {
        lock.check();
        const router = new Router(runtime, plan);
        for (const item of items) router.resync(toSeen(item, plan.fields, runtime.digest));
        await router.flush();
        if (controller.type === "object")
          for (const { metadata } of items) listed.add(keyOf(metadata));
      }
    } catch (error) {
      ignoreNotFound(error);
    }
  }
  if (controller.type !== "object") return;
  // An object that only hints ever told of can go without the bridge noticing.
  for await (const keys of runtime.store.history.liveKeys(controller.name)) {
    await runtime.store.queues.add(
      controller.name,
      resyncs(keys.filter((key) => !listed.has(key))),
    );
  }
}

/** Runs a mapper that reads the cluster. */
export async function lookUp(
  runtime: Runtime,
  controller: Controller,
  job: JobOf<"lookup">,
): Promise<void> {
  const { queues } = runtime.store;
  const lookup = (await watchNamed(runtime, job.watch))?.routes[job.route]?.lookup;
  // Another build queued it, and this one cannot tell which keys it meant.
  if (!lookup) return queues.resync(controller.name);
  const keys = listOf(await lookup(job.object, new KubeReader(runtime.api)));
  await (job.resync
    ? queues.add(controller.name, resyncs(keys))
    : queues.wake(controller.name, keys, "mapped"));
}
