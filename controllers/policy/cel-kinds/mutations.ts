import { apiVersionOf } from "../../../operator/index.ts";
import type { Environment } from "../cel/compile.ts";
import type { Activation } from "../cel/overloads.ts";
import { toJson } from "../cel/values.ts";
import { applyJsonPatch, FailedTest, parsePatch } from "../engine/json-patch.ts";
import { narrows, selects } from "../engine/label-selector.ts";
import { strategicMerge } from "../engine/merge.ts";
import type { Outcome, Targets } from "../engine/model.ts";
import { labelsOf, nameOf, withObject } from "../engine/subject.ts";
import { confine } from "../engine/world.ts";
import { bounded, equal, type JsonMap, textAt } from "../values/json.ts";
import { type Constraints, selectorsOf } from "./constraints.ts";
import { activationOf, compileAt } from "./expressions.ts";
import type { CelSpec } from "./schema.ts";

type Mutate = (activation: Activation) => Outcome;

/** Applies mutations in order, each seeing the last one's object. */
export function compileMutations(spec: CelSpec, environment: Environment): Mutate {
  const steps = (spec.mutations ?? []).map((mutation, index) => {
    const json = mutation.patchType === "JSONPatch";
    const { expression } = json ? mutation.jsonPatch : mutation.applyConfiguration;
    const program = compileAt(`mutation ${index + 1}`, expression, environment);
    return (activation: Activation, object: JsonMap): JsonMap => {
      const patch = toJson(program(activation));
      if (!json) return strategicMerge(object, patch, "keep");
      try {
        return applyJsonPatch(object, parsePatch(patch), false);
      } catch (error) {
        if (error instanceof FailedTest) return object;
        throw error;
      }
    };
  });
  return ({ subject, policy, exceptions }) => {
    const before = subject.request.object;
    if (!before) return { status: "skip", message: "there is no object to change" };
    let object = before;
    for (const step of steps)
      object = step(activationOf(withObject(subject, object), policy, exceptions), object);
    return { status: "pass", patched: equal(before, object) ? undefined : bounded(object) };
  };
}

/** The kinds that `targetMatchConstraints` names. */
export function targetKinds({
  resourceRules,
  ...rest
}: Constraints): { apiVersion: string; kind: string; names: string[] }[] {
  if (rest.excludeResourceRules?.length)
    throw new Error("targetMatchConstraints cannot have excludeResourceRules");
  return resourceRules.flatMap((rule) =>
    selectorsOf(rule).map(({ group, version, plural, subresource }) => {
      if (subresource || `${group}${version}${plural}`.includes("*"))
        throw new Error(
          "targetMatchConstraints must name each group, version and resource in full",
        );
      return {
        apiVersion: apiVersionOf({ group, version }),
        kind: plural,
        names: rule.resourceNames ?? [],
      };
    }),
  );
}

/** Has a worker mutate stored objects: those that the constraints name, or else the trigger itself. */
export function mutateExisting(mutate: Mutate, constraints: Constraints | undefined): Mutate {
  const kinds = constraints && targetKinds(constraints);
  const { objectSelector, namespaceSelector } = constraints ?? {};
  return (activation) => {
    const { subject, policy } = activation;
    const patch = (target: JsonMap): Outcome | undefined => {
      const name = textAt(target, "metadata", "namespace");
      if (narrows(objectSelector) && !selects(objectSelector, labelsOf(target))) return undefined;
      if (
        name &&
        narrows(namespaceSelector) &&
        !selects(namespaceSelector, labelsOf(subject.world.read({ type: "namespace", name })))
      )
        return undefined;
      return mutate({ ...activation, subject: withObject(subject, target) });
    };
    const { resource, kind, namespace } = subject;
    const places = kinds?.flatMap(({ names, ...type }) =>
      (names.length > 0 ? names : [undefined]).map((name) => ({ ...type, namespace: "", name })),
    ) ?? [{ apiVersion: textAt(resource, "apiVersion"), kind, namespace, name: nameOf(resource) }];
    const targets = places.map(
      (place): Targets => ({ query: confine(policy, { type: "objects", ...place }), patch }),
    );
    return { status: "pass", targets };
  };
}
