import { accountOf, type Installed } from "../../functions/configure.ts";
import { permissionsOf } from "../../functions/permissions.ts";
import type { FunctionName } from "../../functions/settings.ts";
import type { Manifest } from "../../operator/crd.ts";
import type { Permission } from "../../operator/rbac.ts";

const RBAC = "rbac.authorization.k8s.io";

function rulesOf(permissions: readonly Permission[]): object[] {
  const rules = new Map<
    string,
    { apiGroups: string[]; resources: string[]; resourceNames?: string[]; verbs: readonly string[] }
  >();
  for (const { group, resource, name, verbs } of permissions) {
    const id = JSON.stringify([group, name, verbs]);
    const rule = rules.get(id) ?? {
      apiGroups: [group],
      resources: [],
      ...(name && { resourceNames: [name] }),
      verbs,
    };
    if (!rule.resources.includes(resource)) rule.resources.push(resource);
    rules.set(id, rule);
  }
  return [...rules.values()];
}

export function serviceAccountOf(operator: Installed, fn: FunctionName): Manifest {
  return {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: accountOf(operator, fn), namespace: operator.namespace },
  };
}

export interface RoleOptions {
  /** Default: the service account's name. */
  name?: string;
  /** Default: all that the function needs. */
  permissions?: readonly Permission[];
  /** Also bind this group, for functions that reach the cluster from outside it. */
  group?: string;
}

/** One function's roles and bindings: a ClusterRole, and a Role for each namespace that a rule names. */
export function rolesOf(
  operator: Installed,
  fn: FunctionName,
  options: RoleOptions = {},
): Manifest[] {
  const {
    name = accountOf(operator, fn),
    permissions = permissionsOf(operator, fn),
    group,
  } = options;
  const subjects = [
    { kind: "ServiceAccount", name: accountOf(operator, fn), namespace: operator.namespace },
    ...(group ? [{ kind: "Group", apiGroup: RBAC, name: group }] : []),
  ];
  const annotated = fn === "worker" && Object.keys(operator.roleAnnotations).length > 0;
  return [...new Set(permissions.map(({ namespace }) => namespace))].flatMap(
    (namespace): Manifest[] => {
      const kind = namespace ? "Role" : "ClusterRole";
      const metadata = { name, ...(namespace && { namespace }) };
      const annotations =
        annotated && !namespace ? { annotations: { ...operator.roleAnnotations } } : {};
      const rules = rulesOf(permissions.filter((permission) => permission.namespace === namespace));
      return [
        { apiVersion: `${RBAC}/v1`, kind, metadata: { ...metadata, ...annotations }, rules },
        {
          apiVersion: `${RBAC}/v1`,
          kind: `${kind}Binding`,
          metadata,
          roleRef: { apiGroup: RBAC, kind, name },
          subjects,
        },
      ];
    },
  );
}
