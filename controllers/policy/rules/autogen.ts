import { movedToTemplate, TEMPLATE_PATHS } from "../engine/subject.ts";
import { unknownControllers } from "../engine/unheeded.ts";
import { nest } from "../values/json.ts";
import { filtersOf, parseKind } from "./match.ts";
import type { Filter, Patches, RuleSpec } from "./schema.ts";

export const AUTOGEN = "pod-policies.kyverno.io/autogen-controllers";

const isPod = (kind: string): boolean => {
  const name = parseKind(kind);
  return name.kind === "Pod" && !name.subresource;
};
const kindsIn = (filters: Filter[]): string[] =>
  filters.flatMap((one) => one.resources?.kinds ?? []);

/** Whether a rule says something that would mean another thing on a pod controller. */
function forbidsAutogen({ match, exclude, mutate, generate }: RuleSpec): boolean {
  if (generate || [mutate, ...(mutate?.foreach ?? [])].some((one) => one?.patchesJson6902))
    return true;
  return [...filtersOf(match).filters, ...filtersOf(exclude).filters].some(({ resources = {} }) => {
    const { name, names, selector, annotations, kinds = [] } = resources;
    return (
      name || names?.length || selector || annotations || (kinds.length > 1 && kinds.some(isPod))
    );
  });
}

function copyFor(rule: RuleSpec, prefix: string, kinds: string[]): RuleSpec {
  const path = TEMPLATE_PATHS.get(kinds[0] ?? "") ?? [];
  const reference = rule.validate?.cel
    ? /\b(object|oldObject)\.(spec|metadata)/g
    : /(request\.(?:object|oldObject))\.(spec|metadata)/g;
  const copy = movedToTemplate(rule, reference, path);
  copy.name = `${prefix}${rule.name}`.slice(0, 63);
  for (const { resources } of [copy.match, copy.exclude].flatMap((one) => filtersOf(one).filters))
    if (resources?.kinds?.some(isPod)) resources.kinds = kinds;
  // A filter for another kind would have the copy judge that kind a second time.
  copy.match.any &&= copy.match.any.filter((one) => one.resources?.kinds === kinds);
  const { validate, mutate } = copy;
  if (validate?.pattern !== undefined) validate.pattern = nest(path, validate.pattern);
  if (validate?.anyPattern) validate.anyPattern = validate.anyPattern.map((one) => nest(path, one));
  for (let level = mutate ? [mutate as Patches] : []; level.length > 0; ) {
    for (const patches of level)
      if (patches.patchStrategicMerge !== undefined)
        patches.patchStrategicMerge = nest(path, patches.patchStrategicMerge);
    level = level.flatMap((patches) => patches.foreach ?? []);
  }
  return copy;
}

const kindsListed = (setting: string): string[] => setting.split(",").map((kind) => kind.trim());

export function autogenNotes(setting: string): string[] {
  if (["", "all", "none"].includes(setting)) return [];
  return unknownControllers(`the annotation ${AUTOGEN}`, kindsListed(setting), [
    ...TEMPLATE_PATHS.keys(),
  ]);
}

/** Copies of a policy's Pod rules for the kinds that make Pods. `setting` is its annotation. */
export function autogenRules(rules: readonly RuleSpec[], setting: string): RuleSpec[] {
  if (rules.some(forbidsAutogen)) return [];
  const listed = kindsListed(setting);
  const kinds = [...TEMPLATE_PATHS.keys()].filter(
    (kind) => !setting || setting === "all" || listed.includes(kind),
  );
  const groups = {
    "autogen-": kinds.filter((kind) => kind !== "CronJob"),
    "autogen-cronjob-": kinds.filter((kind) => kind === "CronJob"),
  };
  return rules.flatMap((rule) => {
    const excluded = kindsIn(filtersOf(rule.exclude).filters);
    if (!kindsIn(filtersOf(rule.match).filters).some(isPod) || rule.mutate?.targets) return [];
    if (excluded.length > 0 && !excluded.some(isPod)) return [];
    return Object.entries(groups).flatMap(([prefix, group]) =>
      group.length > 0 ? copyFor(rule, prefix, group) : [],
    );
  });
}
