import type { Resource } from "./resource.ts";

export type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete";

/** One RBAC rule. */
export interface Permission {
  group: string;
  /** The plural, with `/subresource` if there is one. */
  resource: string;
  verbs: readonly Verb[];
  /** Default: the whole cluster. */
  namespace?: string;
  /** Default: any name. */
  name?: string;
}

/**
 * Declares access that `for`, `owns` and `watches` do not already imply. It goes into the generated
 * roles, and is checked at start.
 */
export function allow(
  kind: Pick<Resource, "group" | "plural">,
  verbs: readonly Verb[],
  options: { namespace?: string; name?: string; subresource?: string } = {},
): Permission {
  const { namespace, name, subresource } = options;
  const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
  // `updateStatus` uses whichever of the two is cheaper for the kind. On a status they grant the same.
  const writesStatus =
    subresource === "status" && verbs.some((verb) => verb === "patch" || verb === "update");
  return {
    group: kind.group,
    resource,
    verbs: writesStatus ? [...new Set<Verb>([...verbs, "patch", "update"])] : verbs,
    namespace,
    name,
  };
}
