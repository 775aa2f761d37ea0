import { isDeepStrictEqual } from "node:util";
import { finalizersOf, type Operator } from "../../operator/assemble.ts";
import { isSecret } from "../../operator/kinds.ts";
import { CONTROLLER_LABEL, keyOf } from "../../operator/object.ts";
import { ownersOf } from "../../operator/predicates.ts";
import { qualifiedName } from "../../operator/resource.ts";
import {
  type AdmissionRequest,
  type Registration,
  ruleFor,
  type Webhook,
} from "../../operator/webhook.ts";
import type { JobOf } from "../../queue/jobs.ts";
import { planWatches, type WatchPlan } from "../watches.ts";

/** A webhook that admits everything, and tells the workers what is about to change. */
export interface HintWebhook extends Omit<Webhook, "handle"> {
  hints(request: AdmissionRequest): JobOf<"hint">[];
}

/**
 * The API server decides that an object has no finalizers before it calls admission, and does not
 * look again. Every moment that we took there would be one in which ours could go on and be ignored.
 */
const NOT_AN_IMMEDIATE_DELETE = {
  name: "not-an-immediate-delete",
  expression: "request.operation != 'DELETE' || has(oldObject.metadata.finalizers)",
};

function isOwned(plan: WatchPlan): boolean {
  return plan.routes.some(({ role }) => role === "owned");
}

function hintsFor(plans: readonly WatchPlan[], request: AdmissionRequest): JobOf<"hint">[] {
  const { object, oldObject, resource } = request;
  // A `deletecollection` has no name in the request, and a `generateName` has one only in the object.
  const metadata = (oldObject ?? object)?.metadata;
  if (request.dryRun || !metadata?.name || !metadata.uid) return [];
  const { name, namespace, uid, ownerReferences: owners = [] } = metadata;
  const relevant = plans.filter((plan) => {
    const { kind, selector } = plan.source;

    return (
      kind.group === resource.group &&
      kind.plural === resource.resource &&
      (selector.namespace ?? namespace) === namespace &&
      (selector.fieldSelector?.["metadata.name"] ?? name) === name
    );
  });
  if (relevant.length === 0 || isDeepStrictEqual(object, oldObject)) return [];
  const key = keyOf(metadata);
  return relevant.map(({ id, controller, routes }) => ({
    type: "hint",
    watch: id,
    key,
    uid,
    after: oldObject?.metadata.resourceVersion,
    owners:
      controller.type === "object"
        ? routes.flatMap(({ role }) =>
            role === "owned"
              ? ownersOf(controller.for)({ namespace, owners })
              : role === "primary" && !object
                ? key
                : [],
          )
        : undefined,
    at: Date.now(),
  }));
}

function hintWebhook(name: string, plans: WatchPlan[], registration: Registration): HintWebhook[] {
  if (plans.length === 0) return [];
  const kinds = new Map(plans.map(({ source: { kind } }) => [qualifiedName(kind), kind]));
  return [
    {
      name,
      type: "validating",
      failurePolicy: "Ignore",
      timeoutSeconds: 2,
      ...registration,
      rules: [...kinds.values()].map((kind) => ruleFor(kind, ["CREATE", "UPDATE", "DELETE"])),
      hints: (request) => hintsFor(plans, request),
    },
  ];
}

/**
 * Each controller asks for hints on the custom kinds that it watches, and on its owned objects by
 * their label. Never on Secrets. The dot in these names keeps them apart from an author's.
 */
export function hintWebhooks(operator: Operator): HintWebhook[] {
  const finalized = new Set(finalizersOf(operator).map(({ kind }) => qualifiedName(kind)));
  return operator.controllers.flatMap((controller) => {
    const { name } = controller;
    const plans = planWatches(controller).filter(({ source }) => !isSecret(source.kind));
    const custom = plans.filter((plan) => plan.source.kind.custom && !isOwned(plan));
    const guarded = custom.some(({ source }) => finalized.has(qualifiedName(source.kind)));
    return [
      ...hintWebhook(
        `${name}.hints`,
        custom,
        guarded ? { matchConditions: [NOT_AN_IMMEDIATE_DELETE] } : {},
      ),
      ...hintWebhook(`${name}.owned`, plans.filter(isOwned), {
        objectSelector: { matchLabels: { [CONTROLLER_LABEL]: name } },
      }),
    ];
  });
}
