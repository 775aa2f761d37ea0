import * as z from "zod";
import { contained, dueAgain, evaluate } from "../../controllers/policy/engine/evaluate.ts";
import type {
  Policy,
  Result,
  Rule,
  Subject,
  Supplied,
} from "../../controllers/policy/engine/model.ts";
import type { PolicySet, RuleFilter } from "../../controllers/policy/engine/policy-set.ts";
import { json } from "../../controllers/policy/engine/schema.ts";
import {
  guessPlural,
  isNamespace,
  nameOf,
  subjectOfObject,
  withObject,
} from "../../controllers/policy/engine/subject.ts";
import type { Query, World } from "../../controllers/policy/engine/world.ts";
import {
  at,
  bounded,
  isMap,
  type Json,
  type JsonMap,
  mapAt,
  nest,
  overlay,
  textAt,
} from "../../controllers/policy/values/json.ts";
import { readAs } from "./inputs.ts";

const map = z.custom<JsonMap>(isMap, "expected a map");
const named = { name: z.string(), values: map.nullish() };
const names = z.array(z.string()).nullish();

export const valuesFile = z.object({
  globalValues: map.nullish(),
  policies: z
    .array(
      z.object({
        name: z.string(),
        resources: z.array(z.object(named)).nullish(),
        rules: z.array(z.object({ ...named, foreachValues: map.nullish() })).nullish(),
      }),
    )
    .nullish(),
  namespaceSelector: z.array(z.object({ name: z.string(), labels: json.optional() })).nullish(),
  namespaces: z.array(map).nullish(),
});

export const userFile = z.object({
  userInfo: z
    .object({ username: z.string().optional(), groups: z.array(z.string()).optional() })
    .nullish(),
  roles: names,
  clusterRoles: names,
});

export const contextFile = z.object({ spec: z.object({ resources: z.array(map).default([]) }) });

/** What stands in for a cluster. */
export interface Surroundings {
  values: z.output<typeof valuesFile>;
  user?: z.output<typeof userFile>;
  /** What lookups, clones and targets find. */
  objects: JsonMap[];
}

function objectsAt(objects: JsonMap[], query: Extract<Query, { type: "objects" }>): JsonMap[] {
  return objects.filter((object) => {
    const [kind, namespace] = [textAt(object, "kind"), textAt(object, "metadata", "namespace")];
    return (
      object.apiVersion === query.apiVersion &&
      [kind, guessPlural(kind)].includes(query.kind) &&
      (!query.namespace || query.namespace === namespace) &&
      (query.name ?? nameOf(object)) === nameOf(object)
    );
  });
}

function worldOf({ values, user, objects }: Surroundings): World {
  const namespaceNamed = (name: string): Json => {
    const labels = values.namespaceSelector?.find((one) => one.name === name)?.labels;
    const listed = labels ? [] : objects.filter(({ kind }) => kind === "Namespace");
    const whole = [...(values.namespaces ?? []), ...listed].find((one) => nameOf(one) === name);
    return (
      whole ?? { apiVersion: "v1", kind: "Namespace", metadata: { name, labels: labels ?? {} } }
    );
  };
  return {
    now: Date.now,
    random: Math.random,
    read(query) {
      if (query.type === "objects") return objectsAt(objects, query);
      if (query.type === "namespace") return namespaceNamed(query.name);
      if (query.type === "roles")
        return { roles: user?.roles ?? [], clusterRoles: user?.clusterRoles ?? [] };
      throw new Error("calls to the API server and to others are not made offline");
    },
  };
}

/** Turns `a."b.c".d: 1` into nested maps. Later layers win. */
function expand(...layers: (JsonMap | null | undefined)[]): JsonMap {
  const steps = (key: string): string[] =>
    [...key.matchAll(/"([^"]*)"|[^.]+/g)].map(([plain, quoted]) => quoted ?? plain);
  return layers
    .flatMap((layer) => Object.entries(layer ?? {}))
    .reduce<Json>((all, [key, value]) => overlay(all, nest(steps(key), value)), {}) as JsonMap;
}

const operation = z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT"]).catch("CREATE");

function subjectFor(policy: Policy, object: JsonMap, surroundings: Surroundings): Subject {
  const { values, user } = surroundings;
  const forPolicy = (values.policies ?? []).filter(({ name }) =>
    [policy.name, policy.key].includes(name),
  );
  const forObject = forPolicy
    .flatMap((one) => one.resources ?? [])
    .find(({ name }) => name === nameOf(object));
  const given = expand(values.globalValues, forObject?.values);
  const { object: changes = {}, ...request } = mapAt(given, "request");
  const subject = subjectOfObject(overlay(object, changes) as JsonMap, worldOf(surroundings), {
    operation: operation.parse(at(request, "operation")),
    requester: user && (user.userInfo ?? {}),
  });
  // The API server gives a Namespace's own name as the namespace of its request.
  if (isNamespace(subject)) subject.request.namespace ||= nameOf(object);
  const supplied = (rule: Rule): Supplied => {
    const forRule = forPolicy
      .flatMap((one) => one.rules ?? [])
      .find(({ name }) => name === rule.name);
    return {
      values: overlay({ ...given, request }, expand(forRule?.values)) as JsonMap,
      perElement: forRule?.foreachValues ?? {},
    };
  };
  const payload = object.kind === "" && mapAt(object, "payload");
  return payload ? withObject(subject, payload) : { ...subject, supplied };
}

/** Any JSON document, as a subject for policies in JSON mode. It goes by its file's name. */
export async function readPayload(file: string, name = file): Promise<JsonMap> {
  return { kind: "", metadata: { name }, payload: bounded(await readAs(file, map)) };
}

/** A result, with the object that it is about: the subject, or a target of mutate-existing. */
export interface Finding extends Result {
  about: JsonMap;
}

function ofType(type: Rule["type"]): RuleFilter {
  return (rule) => rule.type === type;
}

const MUTATE = ofType("mutate");
const LATER_PHASES = [ofType("validate"), ofType("generate"), ofType("mutate-existing")];

/** Runs these policies on one object, as admission and then a worker would. */
export function runOffline(
  set: PolicySet,
  original: JsonMap,
  surroundings: Surroundings,
): { findings: Finding[]; object: JsonMap } {
  const findings: Finding[] = [];
  let patched: JsonMap | undefined;
  const runPhase = (phase: RuleFilter, policies: readonly Policy[]): void => {
    for (const policy of policies) {
      const first = subjectFor(policy, original, surroundings);
      const subject = patched ? withObject(first, patched) : first;
      const entries = set.index(phase).candidates(subject);
      const own = entries.filter(({ rule }) => rule.policy === policy);
      for (const result of evaluate(own, subject).results) {
        patched = result.patched ?? patched;
        findings.push({ ...result, about: original });
        for (const { query, patch } of result.targets ?? [])
          for (const target of objectsAt(surroundings.objects, query)) {
            const outcome = contained(() => patch(target));
            if (outcome) findings.push({ ...outcome, rule: result.rule, about: target });
          }
      }
    }
  };
  runPhase(MUTATE, set.policies);
  runPhase(MUTATE, dueAgain(findings));
  for (const phase of LATER_PHASES) runPhase(phase, set.policies);
  return { findings, object: patched ?? original };
}
