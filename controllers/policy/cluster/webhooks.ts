import {
  type AdmissionContext,
  type AdmissionRequest,
  admit,
  allow,
  apiVersionOf,
  defineWebhook,
  deny,
  ruleFor,
  type Verdict,
  type Webhook,
} from "../../../operator/index.ts";
import { decide, evaluate, evaluateAndReinvoke } from "../engine/evaluate.ts";
import { diff } from "../engine/json-patch.ts";
import { type Result, titleOf } from "../engine/model.ts";
import { describeObject, subjectOfRequest } from "../engine/subject.ts";
import { equal, type JsonMap } from "../values/json.ts";
import { assess } from "./assessment.ts";
import { asJson, DOCUMENT_KINDS } from "./kinds.ts";
import { EXEMPT_NAMESPACES, isExempt, LANES, type Lane, observed } from "./lanes.ts";
import type { Library } from "./library.ts";
import { noteRequest } from "./requests.ts";

const MAX_LINES = 30;

function lines(results: readonly Result[]): string[] {
  const shown = results
    .slice(0, MAX_LINES)
    .map(
      ({ rule, status, message }) =>
        `${titleOf(rule)}: ${status === "error" ? "the rule broke: " : ""}${message}`,
    );
  return results.length > MAX_LINES ? [...shown, `and ${results.length - MAX_LINES} more`] : shown;
}

async function review(
  library: Library,
  lane: Lane,
  workerUser: string,
  request: AdmissionRequest<JsonMap>,
  ctx: AdmissionContext,
): Promise<Verdict> {
  const { resource, subResource, userInfo } = request;
  if (
    isExempt(resource.group, resource.resource, subResource) ||
    userInfo.groups?.includes("system:nodes")
  )
    return admit();
  const set = await library.forAdmission(ctx);
  const parent = subResource
    ? await library.discovery.require(ctx.client, apiVersionOf(resource), resource.resource)
    : undefined;
  const world = library.world(ctx);
  const subject = subjectOfRequest(request, world, parent?.kind);
  const entries = set.index(lane.decides).candidates(subject);
  const { object, denials, warnings } = await world.settle(() => {
    const { results, object } = (lane.reinvoke ? evaluateAndReinvoke : evaluate)(entries, subject);
    const { denials, warnings } = decide(entries, subject, results);
    return { object, denials, warnings };
  });
  const verdict = admit(...lines(warnings).map((line) => line.replace(/\s+/g, " ")));
  if (denials.length > 0) {
    const heading = `${describeObject(subject.resource)} is refused by policy:`;
    return { ...verdict, ...deny([heading, ...lines(denials)].join("\n- ")) };
  }
  // Our own writes are not triggers, or a rule whose target is its trigger would never rest.
  if (
    lane.observes &&
    userInfo.username !== workerUser &&
    set.index(observed).candidates(subject).length > 0
  )
    await noteRequest(subject, ctx);
  if (object === subject.resource || !request.object) return verdict;
  return { ...verdict, patch: diff(subject.resource, object) };
}

/** Refuses a policy that is invalid or could not work, while its author is there to be told. */
function checkWebhook(library: Library): Webhook {
  return defineWebhook({
    name: "policy-check",
    type: "validating",
    systemNamespaces: true,
    rules: DOCUMENT_KINDS.map((kind) => ruleFor(kind, ["CREATE", "UPDATE"])),
    async handle({ object, oldObject }, ctx) {
      // A policy that is already stored must still be able to lose its finalizers.
      if (!object || (oldObject && equal(asJson(object).spec, asJson(oldObject).spec)))
        return admit();
      const compiled = library.compile(object);
      if (compiled.error) return deny(compiled.error);
      if (!library.honours(object))
        return admit(
          "This exception has no effect: its namespace is not in policy.exceptionNamespaces.",
        );
      const { fatal, notes } = await assess(library, ctx.client, compiled);
      return fatal ? deny(fatal) : admit(...notes);
    },
  });
}

export function policyWebhooks(library: Library, workerUser: string): Webhook[] {
  const rbac = [
    ...library.access.reads,
    ...DOCUMENT_KINDS.map((kind) => allow(kind, ["list", "watch"])),
  ];
  const outside = {
    key: "kubernetes.io/metadata.name",
    operator: "NotIn",
    values: EXEMPT_NAMESPACES,
  } as const;
  const lanes = LANES.map((lane) =>
    defineWebhook({
      name: lane.name,
      type: lane.type,
      failurePolicy: lane.failurePolicy,
      reinvoke: lane.reinvoke,
      rules: "dynamic",
      namespaceSelector: { matchExpressions: [outside] },
      rbac,
      handle: (request, ctx) =>
        review(library, lane, workerUser, request as unknown as AdmissionRequest<JsonMap>, ctx),
    }),
  );
  return [...lanes, checkWebhook(library)];
}
