/** Who may write resources of which bucket, according to annotations on their roles. */
import * as z from "zod";
import {
  type AdmissionContext,
  type AdmissionRequest,
  ClusterRole,
  ClusterRoleBinding,
  type KubeObject,
  type ObjectOf,
  parseJson,
  Role,
  RoleBinding,
} from "../../operator/index.ts";

export const BUCKET = "sdewan-bucket-type";
export const PERMISSION = "sdewan-bucket-type-permission";

/** Without these, a namespace or a parent with resources in a bucket could never be deleted. */
const CLEANERS = [
  "system:kube-controller-manager",
  "system:serviceaccount:kube-system:generic-garbage-collector",
  "system:serviceaccount:kube-system:namespace-controller",
];

const permission = z.record(z.string(), z.array(z.string()));

/** Matches `*` and `?`. Only the latest star is ever retried, so no pattern takes long. */
function matchesWildcard(pattern: string, text: string): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let read = 0; read < text.length; ) {
    if (pattern[at] === "*") [star, resume] = [at++, read];
    else if (pattern[at] === "?" || pattern[at] === text[read]) [at, read] = [at + 1, read + 1];
    else if (star >= 0) [at, read] = [star + 1, ++resume];
    else return false;
  }
  while (pattern[at] === "*") at++;
  return at === pattern.length;
}

function binds(
  { subjects = [], metadata }: ObjectOf<typeof RoleBinding>,
  { username, groups = [] }: AdmissionRequest["userInfo"],
): boolean {
  return subjects.some(({ kind, name, namespace }) => {
    if (kind === "Group") return groups.includes(name);
    if (kind === "User") return username === name;
    return username === `system:serviceaccount:${namespace || metadata.namespace}:${name}`;
  });
}

async function rolesOf(request: AdmissionRequest, ctx: AdmissionContext): Promise<KubeObject[]> {
  const [roles, clusterRoles, bindings, clusterBindings] = await Promise.all([
    ctx.cached(Role),
    ctx.cached(ClusterRole),
    ctx.cached(RoleBinding),
    ctx.cached(ClusterRoleBinding),
  ]);
  const isHere = ({ metadata }: KubeObject): boolean => metadata.namespace === request.namespace;
  return [...bindings.filter(isHere), ...clusterBindings]
    .filter((binding) => binds(binding, request.userInfo))
    .flatMap(({ roleRef }) => {
      const candidates = roleRef.kind === "Role" ? roles.filter(isHere) : clusterRoles;
      return candidates.find(({ metadata }) => metadata.name === roleRef.name) ?? [];
    });
}

/** A bucket, old or new, that the request touches and its user may not. */
export async function forbiddenBucket(
  request: AdmissionRequest,
  ctx: AdmissionContext,
): Promise<string | undefined> {
  const { username = "", groups = [] } = request.userInfo;
  if (groups.includes("system:masters") && groups.includes("system:authenticated")) return;
  if (CLEANERS.includes(username)) return;
  const buckets = [request.oldObject, request.object].flatMap(
    (object) => object?.metadata.labels?.[BUCKET] || [],
  );
  if (buckets.length === 0) return;
  const patterns = (await rolesOf(request, ctx))
    .map(({ metadata }) => parseJson(permission, metadata.annotations?.[PERMISSION]))
    .flatMap((granted) => Object.entries(granted ?? {}))
    .flatMap(([kinds, granted]) =>
      matchesWildcard(kinds, request.resource.resource) ? granted : [],
    );
  return buckets.find((bucket) => !patterns.some((pattern) => matchesWildcard(pattern, bucket)));
}
