import { bounded, type JsonMap, mapAt, textAt } from "../values/json.ts";
import type { Policy } from "./model.ts";
import { confine } from "./world.ts";

export const LABEL_PREFIX = "generate.kyverno.io/";
/** Every generated object has it. */
export const POLICY_LABEL = `${LABEL_PREFIX}policy-name`;
export const MANAGED_BY = "app.kubernetes.io/managed-by";

/** An object for a policy to create: the body, less what belongs to a stored copy, in its place. */
export function generatedObject(
  policy: Policy,
  body: JsonMap,
  place: { apiVersion?: string; kind?: string; namespace?: string; name?: string },
): JsonMap {
  const {
    uid,
    resourceVersion: _version,
    creationTimestamp: _created,
    generation: _generation,
    managedFields: _managed,
    namespace: from,
    ...metadata
  } = mapAt(body, "metadata");
  const apiVersion = place.apiVersion || textAt(body, "apiVersion");
  const kind = place.kind || textAt(body, "kind");
  const name = place.name || textAt(metadata, "name");
  if (!apiVersion || !kind || !name)
    throw new Error("a generated object needs an apiVersion, a kind and a name");
  const wanted = place.namespace ?? "";
  const { namespace } = confine(policy, { type: "objects", apiVersion, kind, namespace: wanted });
  // An owner in another namespace would have the garbage collector delete the copy.
  if (uid && from !== namespace) delete metadata.ownerReferences;
  return bounded({
    ...body,
    apiVersion,
    kind,
    metadata: { ...metadata, name, ...(namespace && { namespace }) },
  });
}
