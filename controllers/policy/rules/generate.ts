import { groupVersionOf } from "../../../operator/index.ts";
import { generatedObject, LABEL_PREFIX } from "../engine/generated.ts";
import { type LabelSelector, selects } from "../engine/label-selector.ts";
import type { Lifecycle } from "../engine/model.ts";
import { labelsOf } from "../engine/subject.ts";
import { readObjects } from "../engine/world.ts";
import { isMap, type JsonMap, mapAt, overlay, textAt, toText } from "../values/json.ts";
import { compileLoop } from "./context.ts";
import type { Generation, RuleSpec } from "./schema.ts";
import { type Template, template } from "./template.ts";
import type { Body } from "./validate.ts";

type Generate = NonNullable<RuleSpec["generate"]>;

/** `apps/v1/Deployment` or `v1/Secret`. */
function splitKind(text: string): { apiVersion: string; kind: string } {
  const slash = text.lastIndexOf("/");
  return { apiVersion: slash < 0 ? "v1" : text.slice(0, slash), kind: text.slice(slash + 1) };
}

function labelledCopy(source: JsonMap): JsonMap {
  const facts = {
    ...groupVersionOf(textAt(source, "apiVersion")),
    kind: textAt(source, "kind"),
    namespace: textAt(source, "metadata", "namespace"),
    uid: textAt(source, "metadata", "uid"),
  };
  const labels = Object.entries(facts).map(([name, value]) => [
    `${LABEL_PREFIX}source-${name}`,
    value,
  ]);
  return overlay(source, { metadata: { labels: Object.fromEntries(labels) } }) as JsonMap;
}

function compileGeneration(generation: Generation): Template<JsonMap[]> {
  const { apiVersion, kind, name, namespace, data, clone, cloneList } = generation;
  const kinds = cloneList?.kinds?.map(splitKind) ?? [];
  if ([data !== undefined, clone?.name, kinds.length].filter(Boolean).length > 1)
    throw new Error("generate takes only one of data, clone and cloneList");
  if (kinds.length === 0 && !(kind && name)) throw new Error("generate needs a kind and a name");
  const written = JSON.stringify({ apiVersion, kind, name, namespace, data, clone, cloneList });
  const filledIn = template(JSON.parse(written) as JsonMap);
  return (scope) => {
    const filled = filledIn(scope) as JsonMap;
    const { policy } = scope.rule;
    const field = (key: string, from = filled): string => toText(from[key] ?? "");
    const type = { apiVersion: field("apiVersion") || "v1", kind: field("kind") };
    const place = { ...type, name: field("name"), namespace: field("namespace") };
    const source = mapAt(filled, kinds.length > 0 ? "cloneList" : "clone");
    const read = (where: typeof type & { name?: string }): JsonMap[] =>
      readObjects(scope.subject.world, policy, { ...where, namespace: field("namespace", source) });
    if (kinds.length > 0)
      return kinds
        .flatMap(read)
        .filter((one) => selects(mapAt(source, "selector") as LabelSelector, labelsOf(one)))
        .map((one) => generatedObject(policy, labelledCopy(one), { namespace: place.namespace }));
    if (clone?.name)
      return read({ ...type, name: field("name", source) }).map((one) =>
        generatedObject(policy, labelledCopy(one), place),
      );
    if (data !== undefined && !isMap(filled.data)) throw new Error("generate.data must be a map");
    return [generatedObject(policy, mapAt(filled, "data"), place)];
  };
}

export function compileGenerate(generate: Generate): Body {
  const parts = generate.foreach?.map((loop): Template<JsonMap[]> => {
    const [turnsIn, each] = [compileLoop(loop, 0), compileGeneration(loop)];
    return (outer) => {
      const turns = turnsIn(outer);
      if (!turns) throw new Error(`the list ${loop.list} names a key that does not exist`);
      return turns.flatMap(({ enter }) => {
        const scope = enter();
        return scope ? each(scope) : [];
      });
    };
  }) ?? [compileGeneration(generate)];
  return (scope) => {
    const generated = parts.flatMap((part) => part(scope));
    if (generated.length > 0 || !generate.clone?.name) return { status: "pass", generated };
    // The empty list lets a rule that synchronizes remove the clones of a deleted source.
    return { status: "error", message: "the object to clone does not exist", generated };
  };
}

export function generateLifecycle(generate: Generate, existing: boolean): Lifecycle {
  const generations = generate.foreach ?? [generate];
  const synchronize = generate.synchronize === true;
  const clones = generations.some(
    ({ clone, cloneList }) => clone?.name || cloneList?.kinds?.length,
  );
  return {
    existing: generate.generateExisting ?? existing,
    synchronize,
    deleteWithPolicy: synchronize && !clones && !generate.orphanDownstreamOnPolicyDelete,
    writes: generations.flatMap(({ apiVersion = "v1", kind = "", cloneList }) =>
      cloneList?.kinds?.length ? cloneList.kinds.map(splitKind) : { apiVersion, kind },
    ),
  };
}
