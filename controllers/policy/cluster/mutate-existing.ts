import { type Context, isApiError, type KubeObject } from "../../../operator/index.ts";
import { contained } from "../engine/evaluate.ts";
import type { Targets } from "../engine/model.ts";
import { describeObject } from "../engine/subject.ts";
import type { ReplayWorld } from "../engine/world.ts";
import { pagesOf } from "./fetch.ts";
import { asJson } from "./kinds.ts";
import type { Library } from "./library.ts";

const MAX_CONFLICTS = 20;

/**
 * Patches every target. Each write names the version that its patch was computed from, so writers
 * of one target take turns: the loser reads it again and recomputes.
 */
export async function patchTargets(
  library: Library,
  { client }: Context,
  world: ReplayWorld,
  { query, patch }: Targets,
): Promise<void> {
  const kind = await library.discovery.require(client, query.apiVersion, query.kind);
  const patchOne = async (target: KubeObject | undefined, conflicts: number): Promise<void> => {
    if (!target) return;
    const outcome = await world.settle(() => contained(() => patch(asJson(target))));
    if (outcome?.status === "error")
      throw new Error(`${describeObject(asJson(target))}: ${outcome.message}`);
    if (!outcome?.patched) return;
    // A patch cannot aim the write at another object, or lift its guard.
    const { name, namespace, uid, resourceVersion } = target.metadata;
    const patched = outcome.patched as unknown as KubeObject;
    try {
      await client.update(kind, {
        ...patched,
        metadata: { ...patched.metadata, name, namespace, uid, resourceVersion },
      });
    } catch (error) {
      if (!isApiError(error, 404, 409) || conflicts >= MAX_CONFLICTS) throw error;
      await patchOne(await client.get(kind, target.metadata), conflicts + 1);
    }
  };
  // One bad target must not keep the rest from their patch.
  const errors: unknown[] = [];
  for await (const page of pagesOf(client, library.discovery, query))
    for (const target of page)
      await patchOne(target, 0).catch((error: unknown) => (errors[0] ??= error));
  if (errors.length > 0) throw errors[0];
}
