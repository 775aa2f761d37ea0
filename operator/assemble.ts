import { type Controller, finalizerOf, type GateController } from "./controller.ts";
import { toMs } from "./duration.ts";
import { messageOf, SetupError } from "./errors.ts";
import type { OperatorParts } from "./operator.ts";
import { anyChange } from "./predicates.ts";
import { qualifiedName, type Resource } from "./resource.ts";

/** An operator as the functions get it: checked, with its settings applied. */
export interface Operator extends Required<OperatorParts> {
  name: string;
  /** Differs whenever the code or the operator's own settings do. */
  build: string;
}

/** The only key of a gate's controller. */
export const GATE_KEY = "cluster";

/** Every kind that a controller reconciles, owns or watches. */
export function kindsOf(controller: Controller): Resource[] {
  const own = controller.type === "object" ? [controller.for, ...(controller.owns ?? [])] : [];
  return [...own, ...(controller.watches ?? []).map((entry) => entry.kind)];
}

function gateControllers(controllers: readonly Controller[]): GateController[] {
  const gates = new Set(controllers.flatMap((controller) => controller.gate?.gate ?? []));
  return [...gates].map((options) => ({
    type: "gate",
    name: options.name,
    keys: [GATE_KEY],
    rbac: options.rbac,
    watches: options.watches?.map((kind) => ({ kind, when: anyChange, map: () => GATE_KEY })),
    options,
    members: controllers.filter((controller) => controller.gate?.gate === options),
  }));
}

/** Names end up in Redis keys, URL paths, labels and the names of Kubernetes objects. */
function checkNames(what: string, names: readonly string[], maxLength: number): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (!/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(name ?? "") || name.length > maxLength) {
      throw new SetupError(
        `The ${what} name ${JSON.stringify(name)} is not allowed. Use at most ${maxLength} lower-case letters, digits and dashes.`,
      );
    }
    if (seen.has(name)) throw new SetupError(`Two ${what}s are named "${name}". Rename one.`);
    seen.add(name);
  }
}

const COMMON_OPTIONS =
  "type name reconcile watches dynamicWatch state gate rbac concurrency rateLimit backoff timeout resyncEvery";
const OPTIONS: Record<string, string | undefined> = {
  object: `${COMMON_OPTIONS} for filter owns finalizer finalize gone`,
  keyed: `${COMMON_OPTIONS} keys`,
};

/** `dev` and `run` check no types, and a misspelt `finalize` would silently skip a cleanup. */
function checkShape(controller: Controller | undefined, position: number): void {
  const known = OPTIONS[controller?.type ?? ""]?.split(" ");
  if (
    !controller ||
    !known ||
    !("reconcile" in controller) ||
    (controller.type === "object" && !controller.for?.plural)
  ) {
    throw new SetupError(
      `controllers[${position}] is not a controller. Make it with defineController({ for, reconcile }) or defineKeyedController.`,
    );
  }
  const stray = Object.keys(controller).find((option) => !known.includes(option));
  if (stray)
    throw new SetupError(
      `Controller "${controller.name}" has no option \`${stray}\`. It takes: ${known.slice(1).join(", ")}.`,
    );
}

function checkLimits(controller: Controller): void {
  const { name, concurrency, rateLimit, backoff, timeout, resyncEvery } = controller;
  const durations = {
    timeout,
    resyncEvery,
    "backoff.base": backoff?.base,
    "backoff.max": backoff?.max,
    "rateLimit.per": rateLimit?.per,
  };
  const counts = {
    concurrency,
    "rateLimit.max": rateLimit?.max,
    "backoff.attempts": backoff?.attempts,
  };
  for (const [field, value] of Object.entries({ ...durations, ...counts })) {
    try {
      if (value !== undefined && toMs(value) < 1) throw new Error("It must be above zero.");
    } catch (error) {
      throw new SetupError(`Controller "${name}" has a bad \`${field}\`. ${messageOf(error)}`);
    }
  }
}

/** Joins the parts of one or more definitions into the operator that a process runs. */
export function assemble(name: string, build: string, parts: readonly OperatorParts[]): Operator {
  const declared = parts.flatMap((part) => part.controllers ?? []);
  declared.forEach(checkShape);
  const controllers = [...gateControllers(declared), ...declared];
  const webhooks = parts.flatMap((part) => part.webhooks ?? []);
  checkNames("operator", [name], 40);
  checkNames(
    "controller",
    controllers.map((controller) => controller.name),
    63,
  );
  checkNames(
    "webhook",
    webhooks.map((webhook) => webhook.name),
    63,
  );
  for (const controller of controllers) checkLimits(controller);

  const kinds = [...controllers.flatMap(kindsOf), ...parts.flatMap((part) => part.resources ?? [])];
  const ours = kinds.filter((kind) => kind.crd && !kind.crd.external);
  return {
    name,
    build,
    controllers,
    webhooks,
    resources: [...new Map(ours.map((kind) => [qualifiedName(kind), kind])).values()],
    health: Object.fromEntries(parts.flatMap((part) => Object.entries(part.health ?? {}))),
    finalizers: parts.flatMap((part) => part.finalizers ?? []),
    roleAnnotations: Object.fromEntries(
      parts.flatMap((part) => Object.entries(part.roleAnnotations ?? {})),
    ),
  };
}

/** Every finalizer that the operator may put on an object. */
export function finalizersOf({ controllers, finalizers }: Operator): Operator["finalizers"] {
  const managed = controllers.flatMap((controller) =>
    controller.type === "object" && controller.finalize
      ? {
          kind: controller.for,
          name: finalizerOf(controller),
          namespace: controller.filter?.namespace,
        }
      : [],
  );
  return [...managed, ...finalizers];
}

/** Finds a controller by the name that user code gave. */
export function controllerNamed(operator: Operator, name: string): Controller {
  const found = operator.controllers.find((controller) => controller.name === name);
  if (found) return found;
  const names = operator.controllers.map((controller) => controller.name).join(", ");
  throw new SetupError(`There is no controller named "${name}". This operator has: ${names}.`);
}
