import { applyJsonPatch } from "../engine/json-patch.ts";
import { narrows } from "../engine/label-selector.ts";
import type { Outcome, Subject } from "../engine/model.ts";
import { movedToTemplate, TEMPLATE_PATHS } from "../engine/subject.ts";
import { unknownControllers } from "../engine/unheeded.ts";
import { at, type Json, type JsonMap, mapAt } from "../values/json.ts";
import type { CelSpec } from "./schema.ts";

/** A spec, and where in its objects the part that it was written for lies. */
export interface Variant {
  spec: CelSpec;
  path: readonly string[];
}

const FAMILIES: { kind: string; groups: Record<string, string[]> }[] = [
  {
    kind: "Deployment",
    groups: { apps: ["daemonsets", "deployments", "replicasets", "statefulsets"], batch: ["jobs"] },
  },
  { kind: "CronJob", groups: { batch: ["cronjobs"] } },
];

export function autogenNotes({ autogen }: CelSpec): string[] {
  const known = FAMILIES.flatMap(({ groups }) => Object.values(groups).flat());
  const listed = autogen?.podControllers?.controllers ?? [];
  return unknownControllers("spec.autogen.podControllers.controllers", listed, known);
}

/** A validation's references are moved to the template. A mutation is shown a Pod instead. */
function rewritten(spec: CelSpec, path: readonly string[]): CelSpec {
  if (spec.mutations?.length) return spec;
  const reference = /(object|oldObject)\.(spec|metadata(?!\.namespace))/g;
  return {
    ...movedToTemplate(spec, reference, path),
    // These are about the request itself.
    webhookConfiguration: spec.webhookConfiguration,
  };
}

/** The parts of metadata that a template gives to its Pods, laid over other metadata. */
function withPodMetadata(onto: Json | undefined, from: Json | undefined): JsonMap {
  const { labels: _labels, annotations: _annotations, ...rest } = mapAt(onto, "metadata");
  const { labels, annotations } = mapAt(from, "metadata");
  return { ...rest, ...(labels && { labels }), ...(annotations && { annotations }) };
}

/**
 * Runs a mutation that was written for Pods on a controller. It sees the template as a Pod with the
 * controller's name, so its expressions and patch paths hold however they are spelt or computed.
 */
export function onTemplate(
  path: readonly string[],
  subject: Subject,
  mutate: (pod: Subject) => Outcome,
): Outcome {
  const asPod = (controller: JsonMap): JsonMap => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: withPodMetadata(controller, at(controller, ...path)),
    spec: mapAt(controller, ...path, "spec"),
  });
  const { request, resource } = subject;
  const { patched: pod, ...outcome } = mutate({
    ...subject,
    resource: asPod(resource),
    request: {
      ...request,
      object: request.object && asPod(request.object),
      oldObject: request.oldObject && asPod(request.oldObject),
    },
  });
  if (!pod) return outcome;
  const template = mapAt(resource, ...path);
  const metadata = withPodMetadata(template, pod);
  const value = {
    ...template,
    ...((template.metadata || Object.keys(metadata).length > 0) && { metadata }),
    spec: mapAt(pod, "spec"),
  };
  const patch = [{ op: "add" as const, path: `/${path.join("/")}`, value }];
  return { ...outcome, patched: applyJsonPatch(resource, patch, false) };
}

/** Copies of a policy on Pods alone for the kinds that make Pods. */
export function autogenVariants(spec: CelSpec): Variant[] {
  const { matchConstraints, autogen } = spec;
  const [rule, ...others] = matchConstraints?.resourceRules ?? [];
  if (
    !matchConstraints ||
    !rule ||
    others.length > 0 ||
    spec.generate ||
    spec.targetMatchConstraints
  )
    return [];
  if ([rule.apiGroups, rule.apiVersions, rule.resources].join("/") !== "/v1/pods") return [];
  const { objectSelector, excludeResourceRules } = matchConstraints;
  if (rule.resourceNames?.length || narrows(objectSelector) || excludeResourceRules?.length)
    return [];
  const chosen = autogen?.podControllers?.controllers;
  // A Pod is patched again when its controller makes it, and a JSON patch that appends would append twice.
  if (!chosen && spec.mutations?.some(({ patchType }) => patchType === "JSONPatch")) return [];
  return FAMILIES.flatMap(({ kind, groups }) => {
    const resourceRules = Object.entries(groups)
      .map(([group, all]) => ({
        ...rule,
        apiGroups: [group],
        resources: all.filter((one) => chosen?.includes(one) ?? true),
      }))
      .filter(({ resources }) => resources.length > 0);
    const path = TEMPLATE_PATHS.get(kind) ?? [];
    if (resourceRules.length === 0) return [];
    return {
      spec: { ...rewritten(spec, path), matchConstraints: { ...matchConstraints, resourceRules } },
      path,
    };
  });
}
