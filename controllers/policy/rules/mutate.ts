import { applyJsonPatch, parsePatch } from "../engine/json-patch.ts";
import { type LabelSelector, selects } from "../engine/label-selector.ts";
import { strategicMerge } from "../engine/merge.ts";
import { type Outcome, skip, type Targets } from "../engine/model.ts";
import { refuseSecondBody } from "../engine/schema.ts";
import { labelsOf, nameOf } from "../engine/subject.ts";
import { confine } from "../engine/world.ts";
import { attempt } from "../values/budget.ts";
import {
  bounded,
  equal,
  type Json,
  type JsonMap,
  parseJson,
  parseYaml,
  textAt,
  toText,
} from "../values/json.ts";
import { hasWildcard, wildcard } from "../values/wildcard.ts";
import { resolveAnchors } from "./anchors.ts";
import { compileGuard, compileLoop } from "./context.ts";
import type { Patches, RuleSpec } from "./schema.ts";
import type { Scope } from "./scope.ts";
import { type Template, template, textTemplate } from "./template.ts";
import type { Body } from "./validate.ts";

type Mutate = NonNullable<RuleSpec["mutate"]>;
type Patcher = (scope: Scope, object: JsonMap) => JsonMap;

/**
 * Fills in YAML text and parses it. A string that could end its line or its quotes is held back
 * until after parsing, so that data cannot add operations of its own.
 */
function yamlTemplate(text: string): Template {
  if (!text.includes("{{")) {
    const fixed = parseYaml(text);
    parsePatch(fixed);
    return () => fixed;
  }
  const fill = textTemplate(text);
  if (/^\s*\{\{[^{}]*\}\}\s*$/.test(text)) return (scope) => parseYaml(fill(scope));
  const marker = `held${crypto.randomUUID().replaceAll("-", "")}x`;
  const markers = new RegExp(`${marker}(\\d+)x`, "g");
  const isJson = (value: string): boolean =>
    attempt(
      () => parseJson(value),
      () => null,
    ) !== null;
  return (scope) => {
    const held: string[] = [];
    const show = (value: Json): string =>
      typeof value === "string" &&
      (/[\r\n]/.test(value) || (/["'\\,#]|: /.test(value) && !isJson(value)))
        ? `${marker}${held.push(value) - 1}x`
        : toText(value);
    const patch = parseYaml(fill(scope, show));
    if (held.length === 0) return patch;
    const restore = (_: string, index: string): string => JSON.stringify(held[+index]).slice(1, -1);
    return parseJson(JSON.stringify(patch).replace(markers, restore));
  };
}

function loopsPatcher(loops: NonNullable<Patches["foreach"]>, depth: number): Patcher {
  const compiled = loops.map((loop) => ({
    list: loop.list,
    turnsIn: compileLoop(loop, depth),
    patch: patcherOf(loop, depth + 1),
    // A merge puts its item first, so going backwards keeps the list in order.
    backwards: loop.order ? loop.order === "Descending" : loop.patchStrategicMerge !== undefined,
  }));
  return (outer, original) => {
    let object = original;
    for (const { list, turnsIn, patch, backwards } of compiled) {
      const latest = object;
      const unchanged = latest === original || outer.rule.type === "mutate-existing";
      const turns = turnsIn(unchanged ? outer : outer.withRequest(() => ({ object: latest })));
      if (!turns) throw new Error(`the list ${list} names a key that does not exist`);
      for (const { enter } of backwards ? turns.reverse() : turns) {
        const scope = enter();
        if (scope) object = patch(scope, object);
      }
    }
    return object;
  };
}

function patcherOf(patches: Patches, depth: number): Patcher {
  refuseSecondBody("mutate", patches, ["patchStrategicMerge", "patchesJson6902", "foreach"]);
  const { patchStrategicMerge, patchesJson6902, foreach } = patches;
  if (foreach?.length) return loopsPatcher(foreach, depth);
  if (patchStrategicMerge !== undefined) {
    const patchIn = template(patchStrategicMerge, []);
    return (scope, object) => {
      const patch = resolveAnchors(bounded(patchIn(scope)), object);
      return patch === undefined ? object : strategicMerge(object, patch, "patch-first");
    };
  }
  if (!patchesJson6902)
    throw new Error("mutate needs one of patchStrategicMerge, patchesJson6902 and foreach");
  const patchIn = yamlTemplate(patchesJson6902);
  return (scope, object) => applyJsonPatch(object, parsePatch(patchIn(scope)), true);
}

function outcomeOf(before: JsonMap, patched: JsonMap): Outcome {
  return equal(before, patched)
    ? skip("the patch changes nothing")
    : { status: "pass", patched: bounded(patched) };
}

function compileTarget(
  target: NonNullable<Mutate["targets"]>[number],
  patch: Patcher,
): Template<Targets> {
  const guard = compileGuard(target);
  const { apiVersion, kind, namespace = "", name = "", selector = {} } = target;
  const placeIn = template({ apiVersion, kind, namespace, name, selector } as JsonMap);
  return (outer) => {
    const place = placeIn(outer) as JsonMap;
    const [namespaces, names] = [toText(place.namespace ?? ""), toText(place.name ?? "")];
    // A variable that comes out empty names nothing. It must not come to mean everything.
    if ((name && !names) || (namespace && !namespaces))
      throw new Error("a target's name or namespace came out empty");
    return {
      query: confine(outer.rule.policy, {
        type: "objects",
        apiVersion: textAt(place, "apiVersion"),
        kind: textAt(place, "kind"),
        namespace: hasWildcard(namespaces) ? "" : namespaces,
        name: names && !hasWildcard(names) ? names : undefined,
      }),
      patch(object) {
        const home = textAt(object, "metadata", "namespace");
        const chosen =
          wildcard(names || "*", nameOf(object)) &&
          (!home || wildcard(namespaces || "*", home)) &&
          selects(place.selector as LabelSelector, labelsOf(object));
        if (!chosen) return undefined;
        const scope = guard(outer.bind("target", object));
        return scope
          ? outcomeOf(object, patch(scope, object))
          : skip("the preconditions do not hold");
      },
    };
  };
}

export function compileMutate(mutate: Mutate): Body {
  const patch = patcherOf(mutate, 0);
  const targets = mutate.targets?.map((target) => compileTarget(target, patch));
  if (targets?.length)
    return (scope) => ({ status: "pass", targets: targets.map((one) => one(scope)) });
  return (scope) => outcomeOf(scope.subject.resource, patch(scope, scope.subject.resource));
}
