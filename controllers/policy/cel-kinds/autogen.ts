import { narrows } from "../engine/label-selector.ts";
import { TEMPLATE_PATHS } from "../engine/subject.ts";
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

function moved<T>(value: T, reference: RegExp, path: readonly string[]): T {
  return (
    value && (JSON.parse(JSON.stringify(value).replace(reference, `$1.${path.join(".")}.$2`)) as T)
  );
}

function rewritten(spec: CelSpec, path: readonly string[]): CelSpec {
  if (!spec.mutations)
    return {
      ...moved(spec, /(object|oldObject)\.(spec|metadata(?!\.namespace))/g, path),
      webhookConfiguration: spec.webhookConfiguration,
    };
  const reference = /(object|oldObject)\.(spec|metadata\.labels|metadata\.annotations)/g;
  return {
    ...spec,
    matchConditions: moved(spec.matchConditions, reference, path),
    mutations: spec.mutations.map((one) =>
      one.patchType === "JSONPatch" ? one : moved(one, reference, path),
    ),
  };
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
