import {
  type AdmissionContext,
  ClusterRoleBinding,
  keyOf,
  type KubeObject,
  Namespace,
  type Reader,
  RoleBinding,
} from "../../../operator/index.ts";
import type { Requester } from "../engine/model.ts";
import type { Query } from "../engine/world.ts";
import { MAX_BYTES } from "../values/budget.ts";
import { bounded, type Json, type JsonMap } from "../values/json.ts";
import type { Discovery } from "./discovery.ts";
import { asJson } from "./kinds.ts";
import { callService } from "./outbound.ts";
import type { Access } from "./settings.ts";

/** A worker's context, or admission's, which also has copies in memory. */
type Source = { client: Reader } & Partial<Pick<AdmissionContext, "cached">>;
type ObjectsQuery = Extract<Query, { type: "objects" }>;

/** The objects that a query names, a page at a time. */
export async function* pagesOf(
  client: Reader,
  discovery: Discovery,
  { apiVersion, kind: kindName, namespace, name, confined }: ObjectsQuery,
): AsyncGenerator<KubeObject[]> {
  const kind = await discovery.require(client, apiVersion, kindName);
  if (confined && kind.scope === "Cluster")
    throw new Error(`a namespaced policy cannot reach ${kind.kind}, which has no namespace`);
  if (name !== undefined && (namespace || kind.scope === "Cluster")) {
    const object = await client.get(kind, { namespace, name });
    yield object ? [object] : [];
    return;
  }
  const fieldSelector = name === undefined ? undefined : { "metadata.name": name };
  yield* client.pages(kind, { namespace: namespace || undefined, fieldSelector });
}

async function rolesOf(
  { client, cached }: Source,
  { username, groups = [] }: Requester,
): Promise<JsonMap> {
  const list: AdmissionContext["cached"] = cached ?? ((kind) => client.list(kind));
  const bindings = (await Promise.all([list(RoleBinding), list(ClusterRoleBinding)])).flat();
  const [roles, clusterRoles] = [new Set<string>(), new Set<string>()];
  for (const { metadata, subjects = [], roleRef } of bindings) {
    const bound = subjects.some(({ kind, name, namespace = metadata.namespace }) =>
      kind === "Group"
        ? groups.includes(name)
        : username === (kind === "User" ? name : `system:serviceaccount:${namespace}:${name}`),
    );
    if (bound && roleRef.kind === "Role") roles.add(`${metadata.namespace}:${roleRef.name}`);
    else if (bound) clusterRoles.add(roleRef.name);
  }
  return { roles: [...roles], clusterRoles: [...clusterRoles] };
}

const byName = new WeakMap<readonly KubeObject[], Map<string, KubeObject>>();

async function namespaceNamed({ client, cached }: Source, name: string): Promise<JsonMap> {
  const all = await cached?.(Namespace);
  if (all && !byName.has(all))
    byName.set(all, new Map(all.map((one) => [keyOf(one.metadata), one])));
  // One that was created a moment ago may not be in the copy yet.
  const found = (all && byName.get(all)?.get(name)) ?? (await client.get(Namespace, { name }));
  if (!found) throw new Error(`the namespace ${name} does not exist`);
  return asJson(found);
}

/** Answers a rule's query. */
export async function fetchFrom(
  source: Source,
  { discovery, access }: { discovery: Discovery; access: Access },
  query: Query,
): Promise<Json> {
  switch (query.type) {
    case "namespace":
      return namespaceNamed(source, query.name);
    case "roles":
      return rolesOf(source, query.requester);
    case "path":
      return bounded((await source.client.getPath(query.path, { maxBytes: MAX_BYTES })) as Json);
    case "access":
      return (await source.client.reviewAccess(query.spec)) as Json;
    case "service":
      return callService(query, access.networks);
    case "objects": {
      const objects: JsonMap[] = [];
      for await (const page of pagesOf(source.client, discovery, query)) {
        objects.push(...page.map(asJson));
        bounded(objects);
      }
      return objects;
    }
  }
}
