import type { Controller } from "../operator/controller.ts";
import { Event, Namespace, Secret } from "../operator/kinds.ts";
import { allow, type Permission, type Verb } from "../operator/rbac.ts";
import { CONFIGURATION_KINDS } from "./admission/registration.ts";
import type { Installed } from "./configure.ts";
import type { FunctionName } from "./settings.ts";
import { planWatches } from "./watches.ts";

function onWatches(controller: Controller, verbs: Verb[]): Permission[] {
  return planWatches(controller).map(({ source: { kind, selector } }) =>
    allow(kind, verbs, {
      namespace: selector.namespace,
      name: selector.fieldSelector?.["metadata.name"],
    }),
  );
}

function bridgeNeeds(controller: Controller): Permission[] {
  // Kinds chosen at run time can be watched only where the controller's own rules say `watch`.
  const dynamic = controller.dynamicWatch
    ? (controller.rbac ?? []).filter(({ verbs }) => verbs.includes("watch"))
    : [];
  return [
    ...onWatches(controller, ["list", "watch"]),
    ...dynamic.map((rule) => ({ ...rule, verbs: ["list", "watch"] as const })),
  ];
}

function workerNeeds(controller: Controller): Permission[] {
  const declared = [controller.rbac, controller.gate?.gate.rbac].flatMap((rules) => rules ?? []);
  const needs = [...onWatches(controller, ["get", "list"]), ...declared];
  if (controller.type !== "object") return needs;
  const { for: kind, filter, owns = [], finalize } = controller;
  const where = { namespace: filter?.namespace, name: filter?.name };
  const childNamespace = kind.scope === "Namespaced" ? where.namespace : undefined;
  return [
    ...needs,
    ...(finalize ? [allow(kind, ["patch"], where)] : []),
    ...(kind.crd?.status ? [allow(kind, ["patch"], { ...where, subresource: "status" })] : []),
    // Some clusters ask for this before they accept an owner reference that blocks deletion.
    ...(owns.length > 0 ? [allow(kind, ["update"], { ...where, subresource: "finalizers" })] : []),
    ...owns.map((child) =>
      allow(child, ["create", "patch", "delete"], { namespace: childNamespace }),
    ),
  ];
}

function needsOf(
  operator: Installed,
  fn: FunctionName,
  tlsSecret: string | undefined,
): Permission[] {
  const { name, namespace, controllers, webhooks } = operator;
  switch (fn) {
    case "bridge":
      return controllers.flatMap(bridgeNeeds);
    case "worker": {
      const dynamic = webhooks.filter((webhook) => webhook.rules === "dynamic");
      return [
        allow(Event, ["get", "create", "patch"]),
        ...controllers.flatMap(workerNeeds),
        ...dynamic.map(({ type }) => allow(CONFIGURATION_KINDS[type], ["get", "patch"], { name })),
      ];
    }
    case "admission": {
      const certificates = [
        allow(Secret, ["get", "patch"], { namespace, name: tlsSecret }),
        ...Object.values(CONFIGURATION_KINDS).map((kind) =>
          allow(kind, ["get", "patch"], { name }),
        ),
      ];
      return [
        ...webhooks.flatMap((webhook) => webhook.rbac ?? []),
        ...(tlsSecret ? certificates : []),
      ];
    }
    case "dashboard":
      return [];
  }
}

/** All that one function needs of the API server, and no more. Roles and the start-up check share it. */
export function permissionsOf(
  operator: Installed,
  fn: FunctionName,
  tlsSecret?: string,
): Permission[] {
  const merged = new Map<string, Permission>();
  for (const rule of [
    allow(Namespace, ["get"], { name: "kube-system" }),
    ...needsOf(operator, fn, tlsSecret),
  ]) {
    const id = JSON.stringify([rule.namespace, rule.group, rule.resource, rule.name]);
    const verbs = new Set([...(merged.get(id)?.verbs ?? []), ...rule.verbs]);
    merged.set(id, { ...rule, verbs: [...verbs].sort() });
  }
  return [...merged.values()];
}
