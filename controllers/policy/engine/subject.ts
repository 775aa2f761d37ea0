import {
  type AdmissionRequest,
  existingResource,
  groupVersionOf,
  type Operation,
} from "../../../operator/index.ts";
import { type Json, type JsonMap, mapAt, textAt } from "../values/json.ts";
import type { Requester, Subject } from "./model.ts";
import type { World } from "./world.ts";

/** Other groups have kinds of this name too, and those are ordinary objects. */
export function isNamespace({ kind, request }: Pick<Subject, "kind" | "request">): boolean {
  return kind === "Namespace" && request.resource.group === "";
}

/** For when there is no API server to ask. */
export function guessPlural(kind: string): string {
  if (kind === "Endpoints" || kind === "SecurityContextConstraints") return kind.toLowerCase();
  return existingResource({ group: "", version: "", kind }).plural;
}

export function nameOf(object: JsonMap): string {
  return textAt(object, "metadata", "name") || textAt(object, "metadata", "generateName");
}

/** `Pod default/web`, as messages name an object. */
export function describeObject(object: JsonMap): string {
  const namespace = textAt(object, "metadata", "namespace");
  return `${textAt(object, "kind")} ${namespace && `${namespace}/`}${nameOf(object)}`.trim();
}

export function subjectOfRequest(
  request: AdmissionRequest<JsonMap>,
  world: World,
  kind = request.kind.kind,
): Subject {
  return {
    request,
    resource: request.object ?? request.oldObject ?? {},
    kind,
    // The API server gives a Namespace's own name as the namespace of its request.
    namespace: isNamespace({ kind, request }) ? "" : (request.namespace ?? ""),
    requester: request.userInfo,
    world,
  };
}

/** Dresses an object as a request. On UPDATE it is both the old and the new. */
export function subjectOfObject(
  object: JsonMap,
  world: World,
  facts: { operation?: Operation; requester?: Requester; plural?: string } = {},
): Subject {
  const { operation = "CREATE", requester } = facts;
  const [kind, groupVersion] = [
    textAt(object, "kind"),
    groupVersionOf(textAt(object, "apiVersion")),
  ];
  const request = {
    uid: "",
    kind: { ...groupVersion, kind },
    resource: { ...groupVersion, resource: facts.plural ?? guessPlural(kind) },
    name: nameOf(object),
    namespace: textAt(object, "metadata", "namespace"),
    operation,
    userInfo: requester ?? {},
    object: operation === "DELETE" ? null : object,
    oldObject: operation === "UPDATE" || operation === "DELETE" ? object : null,
    dryRun: false,
  };
  return { ...subjectOfRequest(request, world), requester };
}

/** The same request, about another object. */
export function withObject(subject: Subject, object: JsonMap): Subject {
  return { ...subject, resource: object, request: { ...subject.request, object } };
}

/** The subject's Namespace, or null if it has none. A failed lookup throws: it is never a miss. */
export function namespaceObjectOf({ namespace, world }: Subject): Json {
  return namespace ? world.read({ type: "namespace", name: namespace }) : null;
}

export function labelsOf(object: Json | undefined): JsonMap {
  return mapAt(object, "metadata", "labels");
}

/** Where each pod controller keeps its pod template. */
export const TEMPLATE_PATHS: ReadonlyMap<string, readonly string[]> = new Map([
  ...["DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"].map(
    (kind): [string, string[]] => [kind, ["spec", "template"]],
  ),
  ["CronJob", ["spec", "jobTemplate", "spec", "template"]],
]);

/** A copy of a rule whose text has `path` between the two groups of each `reference`. */
export function movedToTemplate<T>(rule: T, reference: RegExp, path: readonly string[]): T {
  return JSON.parse(JSON.stringify(rule).replace(reference, `$1.${path.join(".")}.$2`)) as T;
}

export const CONTAINER_LISTS = ["containers", "initContainers", "ephemeralContainers"] as const;

/** A Pod, or the template in a pod controller. */
export function podOf({ kind, resource }: Subject): JsonMap {
  return mapAt(resource, ...(TEMPLATE_PATHS.get(kind) ?? []));
}
