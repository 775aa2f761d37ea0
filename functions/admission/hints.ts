import { isDeepStrictEqual } from "node:util";
import type { Operator } from "../../operator/assemble.ts";
import { isSecret } from "../../operator/kinds.ts";
import { CONTROLLER_LABEL, keyOf } from "../../operator/object.ts";
import { ownersOf } from "../../operator/predicates.ts";
import { qualifiedName } from "../../operator/resource.ts";
import { type AdmissionRequest, ruleFor, type Webhook } from "../../operator/webhook.ts";
import type { JobOf } from "../../queue/jobs.ts";
import { planWatches, type WatchPlan } from "../watches.ts";

/** A webhook that admits everything, and tells the workers what is about to change. */
export interface HintWebhook extends Omit<Webhook, "handle"> {
  hints(request: AdmissionRequest): JobOf<"hint">[];
}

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
    const labelled = [object, oldObject].some(
      (side) => side?.metadata.labels?.[CONTROLLER_LABEL] === plan.controller.name,
    );
    return (
      kind.group === resource.group &&
      kind.plural === resource.resource &&
      (selector.namespace ?? namespace) === namespace &&
      (selector.fieldSelector?.["metadata.name"] ?? name) === name &&
      (labelled || !isOwned(plan))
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

/** Hints are asked for custom kinds, and for owned objects by their label. Never for Secrets. */
export function hintWebhooks(operator: Operator): HintWebhook[] {
  const plans = operator.controllers
    .flatMap((controller) => planWatches(controller))
    .filter(({ source }) => !isSecret(source.kind));
  const owned = plans.filter(isOwned);
  const owners = [...new Set(owned.map(({ controller }) => controller.name))];
  const groups = [
    {
      name: "kubeloop-hints",
      covered: plans.filter((plan) => plan.source.kind.custom && !isOwned(plan)),
    },
    {
      name: "kubeloop-owned-hints",
      covered: owned,
      objectSelector: {
        matchExpressions: [{ key: CONTROLLER_LABEL, operator: "In" as const, values: owners }],
      },
    },
  ];
  return groups
    .filter(({ covered }) => covered.length > 0)
    .map(({ covered, ...registration }) => {
      const kinds = new Map(covered.map(({ source: { kind } }) => [qualifiedName(kind), kind]));
      return {
        ...registration,
        type: "validating",
        failurePolicy: "Ignore",
        timeoutSeconds: 2,
        rules: [...kinds.values()].map((kind) => ruleFor(kind, ["CREATE", "UPDATE", "DELETE"])),
        hints: (request) => hintsFor(covered, request),
      };
    });
}
