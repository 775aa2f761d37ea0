import {
  defineGate,
  existingResource,
  ignoreNotFound,
  type KubeObject,
  no,
  type Reader,
  yes,
} from "../../operator/index.ts";

/** Gardener installs and validates this kind. Its spec is read by path, in `references.ts`. */
export interface Garden extends KubeObject {
  spec?: unknown;
}

export const Garden = existingResource<Garden>({
  group: "operator.gardener.cloud",
  version: "v1alpha1",
  kind: "Garden",
  scope: "Cluster",
  shortNames: ["grdn"],
});

/** Oldest first, ties by name. A missing CRD means none; any other failure throws. */
export async function listGardens(client: Reader): Promise<Garden[]> {
  const age = ({ metadata }: Garden): string => `${metadata.creationTimestamp} ${metadata.name}`;
  const gardens = (await client.list(Garden).catch(ignoreNotFound)) ?? [];
  return gardens.sort((a, b) => (age(a) < age(b) ? -1 : 1));
}

/** Open while a Garden exists, terminating or not. */
export const registrar = defineGate({
  name: "registrar",
  watches: [Garden],
  async check(ctx) {
    const [oldest, ...others] = await listGardens(ctx.client);
    if (!oldest) return no("no Garden exists");
    for (const other of others) {
      const message = `A cluster has one Garden. Controllers are registered for the oldest, ${oldest.metadata.name}.`;
      await ctx.event(other, { type: "Warning", reason: "ExtraGarden", message });
    }
    return yes(oldest);
  },
});
