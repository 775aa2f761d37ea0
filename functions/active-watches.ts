import type { Controller } from "../operator/controller.ts";
import type { Shared } from "./runtime.ts";
import { planWatches, type WatchPlan } from "./watches.ts";

/** Whether a controller may run. It throws when Redis cannot say, which never means "no". */
export async function isRegistered(
  { store }: Shared,
  { gate, name }: Controller,
): Promise<boolean> {
  if (!gate) return true;
  const record = await store.gate(gate.gate.name).get();
  return record?.members[name]?.state === "registered";
}

const fixedPlans = new WeakMap<Controller, WatchPlan[]>();

/** A controller's watches, with those that it chose at run time. */
export async function watchesOf({ store }: Shared, controller: Controller): Promise<WatchPlan[]> {
  if (controller.dynamicWatch)
    return planWatches(controller, await store.dynamicKinds(controller.name).get());
  const plans = fixedPlans.get(controller) ?? planWatches(controller);
  fixedPlans.set(controller, plans);
  return plans;
}

/** The watches that should be running now. */
export async function activeWatches(shared: Shared): Promise<WatchPlan[]> {
  const lists = shared.operator.controllers.map(async (controller) =>
    (await isRegistered(shared, controller)) ? watchesOf(shared, controller) : [],
  );
  return (await Promise.all(lists)).flat();
}

/** The watch that a job names, unless an upgrade has removed it. */
export async function watchNamed(shared: Shared, id: string): Promise<WatchPlan | undefined> {
  const controller = shared.operator.controllers.find(({ name }) => id.startsWith(`${name}/`));
  return controller && (await watchesOf(shared, controller)).find((plan) => plan.id === id);
}
