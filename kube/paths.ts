import type { Selector } from "../operator/client.ts";
import { TerminalError } from "../operator/errors.ts";
import type { ObjectRef } from "../operator/object.ts";
import type { Resource } from "../operator/resource.ts";

/** Asks for metadata only. */
export function metadataAs(form: "PartialObjectMetadata" | "PartialObjectMetadataList"): string {
  return `application/json;as=${form};g=meta.k8s.io;v=v1`;
}

/** Names often come from a spec. The server decodes `%2F`, so escaping alone would not contain one. */
function segment(what: string, value: string): string {
  if (!value || value === "." || value === ".." || /[/%]/.test(value)) {
    throw new TerminalError(
      `${JSON.stringify(value)} is not a valid ${what}: it must not be empty, "." or "..", nor contain "/" or "%".`,
    );
  }
  return encodeURIComponent(value);
}

export function apiPath(apiVersion: string): string {
  const parts = apiVersion.split("/", 2).map((part) => segment("API version", part));
  return `/${parts.length > 1 ? "apis" : "api"}/${parts.join("/")}`;
}

function collectionPath(kind: Resource, namespace: string | undefined): string {
  const scoped = kind.scope === "Namespaced" && namespace !== undefined;
  const scope = scoped ? `/namespaces/${segment("namespace", namespace)}` : "";
  return `${apiPath(kind.apiVersion)}${scope}/${segment("resource", kind.plural)}`;
}

/** The collection that one object is, or will be, in. */
export function homePath(kind: Resource, ref: Partial<ObjectRef>): string {
  if (kind.scope === "Namespaced" && !ref.namespace) {
    throw new TerminalError(
      `${kind.kind} ${ref.name ?? ""} has no namespace. Give it one: the kind is namespaced.`,
    );
  }
  return collectionPath(kind, ref.namespace);
}

export function objectPath(kind: Resource, ref: Partial<ObjectRef>, subresource?: string): string {
  const path = `${homePath(kind, ref)}/${segment(`${kind.kind} name`, ref.name ?? "")}`;
  return subresource ? `${path}/${segment("subresource", subresource)}` : path;
}

const LABEL_KEY = /^[\w./-]+$/;
const LABEL_VALUE = /^[\w.-]*$/;

/** A label selector as text. In the map form, a value can never add a term of its own. */
export function labelSelector(labels: Selector["labels"]): string {
  if (typeof labels !== "object") return labels ?? "";
  const terms = Object.entries(labels).map(([key, value]) => {
    if (LABEL_KEY.test(key) && LABEL_VALUE.test(value)) return `${key}=${value}`;
    throw new TerminalError(
      `${JSON.stringify(`${key}=${value}`)} is not a valid label: use letters, digits, "-", "_" and ".".`,
    );
  });
  return terms.join(",");
}

export function listPath(kind: Resource, selector: Selector, more: Record<string, string>): string {
  const query = new URLSearchParams(more);
  const labels = labelSelector(selector.labels);
  const fields = Object.entries(selector.fieldSelector ?? {})
    .map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, "\\$&")}`)
    .join(",");
  if (labels) query.set("labelSelector", labels);
  if (fields) query.set("fieldSelector", fields);
  return `${collectionPath(kind, selector.namespace)}?${query.toString()}`;
}
