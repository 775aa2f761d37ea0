import { keyOf } from "../../../operator/index.ts";
import { type JsonMap, textAt } from "../values/json.ts";
import type { Policy } from "./model.ts";

export function annotationOf(document: JsonMap, name: string): string {
  return textAt(document, "metadata", "annotations", name);
}

/** What every kind of policy takes from its metadata. */
export function identityOf(
  document: JsonMap,
): Pick<Policy, "kind" | "name" | "namespace" | "key" | "document" | "scored"> {
  const [kind, name] = [textAt(document, "kind"), textAt(document, "metadata", "name")];
  const namespaced = kind === "Policy" || kind.startsWith("Namespaced");
  const namespace = namespaced ? textAt(document, "metadata", "namespace") || "default" : undefined;
  const scored = annotationOf(document, "policies.kyverno.io/scored") !== "false";
  return { kind, name, namespace, key: keyOf({ name, namespace }), document, scored };
}
