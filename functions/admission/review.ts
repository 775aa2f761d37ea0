import * as z from "zod";
import type { KubeObject } from "../../operator/object.ts";
import type { AdmissionRequest, Verdict } from "../../operator/webhook.ts";
import { checked } from "../http.ts";

const name = z.string().max(1000).optional();

/** The parts of an object that the runtime reads. The object itself is passed on untouched. */
const reviewed = z
  .object({
    metadata: z
      .object({
        name,
        namespace: name,
        uid: name,
        resourceVersion: name,
        ownerReferences: z
          .array(z.object({ apiVersion: z.string(), kind: z.string(), name: z.string().max(1000) }))
          .nullish(),
      })
      .optional(),
  })
  .nullish();

const review = z.compile(
  z.object({
    apiVersion: z.literal("admission.k8s.io/v1"),
    kind: z.literal("AdmissionReview"),
    request: z.object({
      uid: z.string().max(1000),
      kind: z.object({ group: z.string(), version: z.string(), kind: z.string() }),
      resource: z.object({ group: z.string(), version: z.string(), resource: z.string() }),
      subResource: name,
      name,
      namespace: name,
      operation: z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT"]),
      userInfo: z.object({
        username: z.string().optional(),
        groups: z.array(z.string()).optional(),
      }),
      object: reviewed,
      oldObject: reviewed,
      dryRun: z.boolean().optional(),
    }),
  }),
);

/** The request inside an AdmissionReview. Anything else is a 400. */
export function requestOf(body: unknown): AdmissionRequest {
  // Only a failure needs the slower parse, for its message.
  if (!z.validate(review, body)) checked(review, body);
  const { request } = body as { request: AdmissionRequest };
  // The options of a CONNECT are the one kind of object that has no metadata.
  if (request.object) request.object.metadata ??= {} as KubeObject["metadata"];
  if (request.oldObject) request.oldObject.metadata ??= {} as KubeObject["metadata"];
  return request;
}

function fieldsOf({ allowed, message, code = 403, warnings, patch }: Verdict): string {
  if (!allowed)
    return JSON.stringify({ allowed: false, status: { code, message }, warnings }).slice(1, -1);
  if (!warnings && !patch?.length) return '"allowed":true';
  const encoded = patch?.length ? Buffer.from(JSON.stringify(patch)).toString("base64") : undefined;
  const patchType = encoded && "JSONPatch";
  return JSON.stringify({ allowed, warnings, patchType, patch: encoded }).slice(1, -1);
}

/** The AdmissionReview that carries a verdict, as JSON. Nearly all of the commonest one is constant. */
export function responseOf(uid: string, verdict: Verdict): string {
  return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":${JSON.stringify(uid)},${fieldsOf(verdict)}}}`;
}
