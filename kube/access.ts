import * as z from "zod";
import { isApiError, messageOf, SetupError } from "../operator/errors.ts";
import { Namespace } from "../operator/kinds.ts";
import type { Permission } from "../operator/rbac.ts";
import type { Api } from "./api.ts";
import { KubeReader } from "./reader.ts";

/** These questions are asked at start, where a failure should end in a remedy and not a stack. */
function unusable(error: unknown): never {
  if (error instanceof SetupError) throw error;
  const remedy = isApiError(error, 401)
    ? "Renew the credentials."
    : isApiError(error, 403)
      ? "Apply the roles that `kubeloop manifests` prints."
      : "Check that `kubectl get namespaces` works with the same kubeconfig and context.";
  throw new SetupError(`Cannot use the Kubernetes API server: ${messageOf(error)}. ${remedy}`);
}

/** What tells this cluster from every other: the UID of `kube-system`. */
export async function clusterIdentity(api: Api): Promise<string> {
  const namespace = await new KubeReader(api)
    .getMetadata(Namespace, { name: "kube-system" })
    .catch(unusable);
  return namespace?.metadata.uid ?? unusable(new Error("it has no kube-system namespace"));
}

const review = z.object({ status: z.object({ allowed: z.boolean() }) });

async function allowed(api: Api, permission: Permission, verb: string): Promise<boolean> {
  const { group, namespace, name } = permission;
  const [resource, subresource] = permission.resource.split("/");
  const answer = await api
    .request({
      method: "POST",
      path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
      body: {
        spec: { resourceAttributes: { group, resource, subresource, namespace, name, verb } },
      },
    })
    .catch(unusable);
  return review.parse(answer).status.allowed;
}

/** Those of the permissions that we lack, each in words: `get, patch secrets in garden`. */
export async function missingPermissions(
  api: Api,
  permissions: readonly Permission[],
): Promise<string[]> {
  if (await allowed(api, { group: "*", resource: "*", verbs: [] }, "*")) return [];
  const missing: string[] = [];
  for (const permission of permissions) {
    const { group, resource, namespace, name, verbs } = permission;
    const answers = await Promise.all(verbs.map((verb) => allowed(api, permission, verb)));
    const refused = verbs.filter((_, index) => !answers[index]);
    const words = [
      refused.join(", "),
      resource,
      group && `(${group})`,
      name && `named ${name}`,
      namespace && `in ${namespace}`,
    ];
    if (refused.length > 0) missing.push(words.filter(Boolean).join(" "));
  }
  return missing;
}
