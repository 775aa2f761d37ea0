import { createHash } from "node:crypto";
import type { Source } from "../kube/list-watch.ts";
import { labelSelector } from "../kube/paths.ts";
import type { Controller } from "../operator/controller.ts";
import { CONTROLLER_LABEL, keyOf } from "../operator/object.ts";
import { anyChange, anyOf, fieldsChanged, ownersOf, specChanged } from "../operator/predicates.ts";
import { existingResource, type KindOptions, qualifiedName } from "../operator/resource.ts";
import { checkFields, type FieldTree, type Predicate, type Watch } from "../operator/watch.ts";

/** One way in which a watch's events wake keys. */
export interface Route extends Pick<Watch, "map" | "lookup"> {
  role: "primary" | "owned" | "mapped";
  when: Predicate;
}

/**
 * One stream from the API server. It belongs to one controller, so that a gate can stop it, and so
 * that whichever bridge holds it is sure to know every route.
 */
export interface WatchPlan {
  id: string;
  controller: Controller;
  source: Source;
  /** The selector, in words. */
  selector: string;
  fields: FieldTree;
  routes: Route[];
  /** Differs when the stored index would. */
  definition: string;
}

function mergeFields(a: FieldTree, b: FieldTree): FieldTree {
  const merged = { ...a };
  for (const [field, theirs] of Object.entries(b)) {
    const ours = merged[field] ?? {};
    merged[field] = ours === true || theirs === true ? true : mergeFields(ours, theirs);
  }
  return merged;
}

function shortDigest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 6);
}

function declaredWatches(
  controller: Controller,
  dynamicKinds: readonly KindOptions[],
): [Route["role"], Watch][] {
  const { watches = [], dynamicWatch } = controller;
  const dynamic = dynamicWatch
    ? dynamicKinds.map((kind) => ({ ...dynamicWatch, kind: existingResource(kind) }))
    : [];
  const mapped = [...watches, ...dynamic].map((entry): [Route["role"], Watch] => ["mapped", entry]);
  if (controller.type !== "object") return mapped;
  const { filter, finalize, owns = [] } = controller;
  // An object that has left the selector may still carry our finalizer, so its deletion must be seen.
  const primary = {
    ...filter,
    ...(finalize && { labels: undefined }),
    kind: controller.for,
    map: keyOf,
  };
  const labels = { [CONTROLLER_LABEL]: controller.name };
  const owned = owns.map((kind): [Route["role"], Watch] => [
    "owned",
    {
      kind,
      labels,
      namespace: controller.for.scope === "Namespaced" ? filter?.namespace : undefined,
      when: anyChange,
      map: ownersOf(controller.for),
    },
  ]);
  return [["primary", primary], ...owned, ...mapped];
}

/** The watches that a controller needs. Those on the same objects are merged. */
export function planWatches(
  controller: Controller,
  dynamicKinds: readonly KindOptions[] = [],
): WatchPlan[] {
  const plans = new Map<string, WatchPlan>();
  for (const [role, entry] of declaredWatches(controller, dynamicKinds)) {
    const { kind, namespace, name, map, lookup } = entry;
    checkFields(kind, entry.fields);
    const labels = labelSelector(entry.labels);
    const selector = [
      namespace && `in ${namespace}`,
      name && `named ${name}`,
      labels && `with ${labels}`,
    ]
      .filter(Boolean)
      .join(" ");
    const id = `${controller.name}/${qualifiedName(kind)}${selector && `/${shortDigest(selector)}`}`;
    const earlier = plans.get(id);
    const fields = mergeFields(earlier?.fields ?? {}, entry.fields ?? {});
    const when = entry.when ?? (kind.custom ? anyOf(specChanged, fieldsChanged) : anyChange);
    plans.set(id, {
      id,
      controller,
      selector,
      fields,
      source: {
        kind,
        selector: {
          namespace,
          labels,
          fieldSelector: name ? { "metadata.name": name } : undefined,
        },
        metadataOnly: Object.keys(fields).every((field) => field === "metadata"),
      },
      routes: [...(earlier?.routes ?? []), { role, when, map, lookup }],
      definition: shortDigest(JSON.stringify([kind.version, fields])),
    });
  }
  return [...plans.values()];
}
