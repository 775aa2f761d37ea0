import {
  admit,
  allow,
  ClusterRole,
  ClusterRoleBinding,
  Deployment,
  defineWebhook,
  deny,
  type LabelSelector,
  type Operation,
  onlyMetadataChanged,
  Role,
  RoleBinding,
  ruleFor,
  validate,
  type Webhook,
  type WebhookRule,
} from "../../operator/index.ts";
import { BUCKET, forbiddenBucket, PERMISSION } from "./buckets.ts";
import { problemWith } from "./check.ts";
import { connectionsOf } from "./collections.ts";
import { PURPOSE } from "./keys.ts";
import { CNFStatus, KINDS, PARENT_KINDS, ROWS, type Row } from "./kinds.ts";
import type { Settings } from "./settings.ts";

function ourKinds(operations: Operation[], kinds = KINDS): WebhookRule {
  return { ...ruleFor(CNFStatus, operations), resources: kinds.map(({ plural }) => plural) };
}

/** The API server tries a selector on the old object too, so removing the label is reviewed. */
function labelled(key: string): LabelSelector {
  return { matchExpressions: [{ key, operator: "Exists" }] };
}

/** None of these can stop the operator's own pods, so no namespace needs to be let off. */
const everywhere = { type: "validating", systemNamespaces: true } as const;

export const bucketPermission = defineWebhook({
  ...everywhere,
  name: "sdewan-bucket",
  rules: [ourKinds(["CREATE", "UPDATE", "DELETE"])],
  objectSelector: labelled(BUCKET),
  rbac: [Role, ClusterRole, RoleBinding, ClusterRoleBinding].map((kind) =>
    allow(kind, ["list", "watch"]),
  ),
  async handle(request, ctx) {
    const bucket = await forbiddenBucket(request, ctx);
    if (bucket === undefined) return admit();
    const grant = JSON.stringify({ [request.resource.resource]: [bucket] });
    return deny(
      `User(${request.userInfo.username}) don't have the permission for ${BUCKET}=${bucket}. ` +
        `One of the user's roles needs the annotation ${PERMISSION}: ${grant}`,
    );
  },
});

export const immutablePurpose = defineWebhook({
  ...everywhere,
  name: "sdewan-label",
  rules: [ourKinds(["UPDATE"]), ruleFor(Deployment, ["UPDATE"])],
  objectSelector: labelled(PURPOSE),
  handle({ object, oldObject }) {
    const [before, after] = [oldObject, object].map((one) => one?.metadata.labels?.[PURPOSE] ?? "");
    if (before === after) return admit();
    return deny(`Label '${PURPOSE}' is immutable. Delete the object and create it again.`);
  },
});

function validateRow(row: Row, settings: Settings): Webhook {
  return validate(row.kind, (object, request) => {
    const { oldObject } = request;
    const problem = problemWith(row, object, settings);
    // A resource that was stored before a rule applied can still have its metadata edited.
    const inherited =
      oldObject &&
      onlyMetadataChanged(request) &&
      problemWith(row, oldObject, settings) === problem;
    if (problem && !inherited) {
      const message = `${row.kind.kind} ${object.metadata.name} is invalid: ${problem}`;
      return { allowed: false, code: 422, message };
    }
    const warnings = connectionsOf(object.spec).flatMap(({ if_id }, at) =>
      if_id ? `spec.connections[${at}].if_id has no effect: the CNF drops it` : [],
    );
    if (!object.metadata.labels?.[PURPOSE])
      warnings.push(`metadata.labels.${PURPOSE} is not set, so this reaches no CNF`);
    return admit(...warnings);
  });
}

/** Refuses what the CNF would refuse, mangle or run. */
export function validSpec(settings: Settings): Webhook {
  const byPlural = new Map([
    ...ROWS.map((row) => [row.kind.plural, validateRow(row, settings)] as const),
    ...PARENT_KINDS.map((kind) => [kind.plural, validate(kind)] as const),
  ]);
  return defineWebhook({
    ...everywhere,
    name: "sdewan-spec",
    rules: [
      ourKinds(
        ["CREATE", "UPDATE"],
        KINDS.filter(({ plural }) => byPlural.has(plural)),
      ),
    ],
    handle: (request, ctx) =>
      byPlural.get(request.resource.resource)?.handle(request, ctx) ?? {
        allowed: false,
        code: 400,
        message: `${request.kind.kind} is not an SDEWAN kind`,
      },
  });
}
