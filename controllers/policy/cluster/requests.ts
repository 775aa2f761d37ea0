import * as z from "zod";
import {
  type AdmissionContext,
  apiVersionOf,
  type Context,
  defineState,
  type KubeObject,
} from "../../../operator/index.ts";
import type { Subject } from "../engine/model.ts";
import { labelsOf, nameOf } from "../engine/subject.ts";
import { textAt } from "../values/json.ts";
import { joinKey, keyFor } from "./keys.ts";
import { occasion } from "./occasions.ts";

/** All that a worker learns of a request. It acts on them only once the write is seen to be stored. */
const facts = occasion.extend({
  id: z.string(),
  /** When it was made, in milliseconds since 1970. */
  at: z.number(),
  /** The version that an update replaced. */
  oldVersion: z.string(),
  /** Of a deleted object, which can no longer be read. */
  labels: z.record(z.string(), z.string()).optional(),
});
export type RequestFacts = z.output<typeof facts>;

/** One cell for each object and operation, so that a burst of requests takes no more room than one. */
const REQUESTS = defineState("policy-requests", facts, { expireAfter: "1h" });

/** Notes a request for the workers. With Redis down the note is lost, and the request goes on. */
export async function noteRequest(subject: Subject, ctx: AdmissionContext): Promise<void> {
  const { request, resource, kind, namespace } = subject;
  const { operation, userInfo, oldObject, dryRun } = request;
  if (operation === "CONNECT" || dryRun) return;
  const key = keyFor({
    apiVersion: apiVersionOf(request.resource),
    kind,
    namespace,
    name: nameOf(resource),
  });
  const deleting = operation === "DELETE";
  const id = joinKey(operation, deleting ? key : textAt(resource, "metadata", "uid"));
  try {
    await ctx.shared(REQUESTS, id).set(
      facts.parse({
        id: request.uid,
        at: Date.now(),
        operation,
        requester: userInfo,
        oldVersion: textAt(oldObject, "metadata", "resourceVersion"),
        labels: deleting ? labelsOf(resource) : undefined,
      }),
    );
  } catch {
    ctx.log.warn(`A request for ${key} was not noted, so workers will not know who made it`);
  }
}

/** The request that created an object and the last that updated it, as far as they are known. */
export async function requestsFor(
  { shared }: Context,
  { metadata }: KubeObject,
): Promise<RequestFacts[]> {
  const cells = ["CREATE", "UPDATE"].map((operation) =>
    shared(REQUESTS, joinKey(operation, metadata.uid)),
  );
  const found = await Promise.all(cells.map((cell) => cell.get()));
  return found.flatMap((one) => (one && one.oldVersion !== metadata.resourceVersion ? one : []));
}

/** The request that deleted the object at a key. Call `done` once it has been acted on. */
export async function deletionOf(
  { shared }: Context,
  key: string,
): Promise<{ request?: RequestFacts; done(this: void): Promise<void> }> {
  const cell = shared(REQUESTS, joinKey("DELETE", key));
  return { request: await cell.get(), done: () => cell.set(undefined) };
}
