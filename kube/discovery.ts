import * as z from "zod";
import { ignoreNotFound, isApiError } from "../operator/errors.ts";
import { groupVersionOf } from "../operator/object.ts";
import { existingResource, type Resource } from "../operator/resource.ts";
import type { Api } from "./api.ts";
import { apiPath } from "./paths.ts";

const groupList = z.object({
  groups: z.array(z.object({ preferredVersion: z.object({ groupVersion: z.string() }) })),
});

const resourceList = z.object({
  resources: z.array(
    z.object({
      name: z.string(),
      kind: z.string(),
      namespaced: z.boolean(),
      shortNames: z.array(z.string()).optional(),
    }),
  ),
});

/** The kinds of one API version: none if it is not served. */
export async function kindsIn(api: Api, apiVersion: string): Promise<Resource[]> {
  const body = await api
    .request({ method: "GET", path: apiPath(apiVersion) })
    .catch(ignoreNotFound);
  if (body === undefined) return [];
  const { group, version } = groupVersionOf(apiVersion);
  return resourceList
    .parse(body)
    .resources.filter(({ name }) => !name.includes("/"))
    .map(({ name: plural, kind, namespaced, shortNames }) =>
      existingResource({
        group,
        version,
        kind,
        plural,
        shortNames,
        scope: namespaced ? "Namespaced" : "Cluster",
      }),
    );
}

/** The kinds of every group's preferred version, but for aggregated APIs whose server is down. */
export async function allKinds(api: Api): Promise<Resource[]> {
  const { groups } = groupList.parse(await api.request({ method: "GET", path: "/apis" }));
  const versions = ["v1", ...groups.map((group) => group.preferredVersion.groupVersion)];
  const lists = await Promise.all(
    versions.map((version) =>
      kindsIn(api, version).catch((error: unknown) => {
        if (version !== "v1" && isApiError(error, 503)) return [];
        throw error;
      }),
    ),
  );
  return lists.flat();
}
