import { globalContext } from "../engine/global-context.ts";
import { refuseSecondBody } from "../engine/schema.ts";
import { confine, type Query, readObjects } from "../engine/world.ts";
import { overNames, overValue } from "../jmespath/compile.ts";
import { attempt, spend } from "../values/budget.ts";
import { bounded, type Json, listAt, mapAt } from "../values/json.ts";
import { compileConditions } from "./conditions.ts";
import type { ContextEntry, Guarded, Loop } from "./schema.ts";
import type { Scope } from "./scope.ts";
import { expression, type Template, template, textTemplate } from "./template.ts";

type Load = Template<Json | undefined>;

function narrowed(load: Template, jmesPath: string | undefined): Load {
  if (!jmesPath) return load;
  const narrow = expression(jmesPath, overValue);
  return (scope) => narrow(scope)(load(scope), scope);
}

function variable({
  value,
  jmesPath,
  default: otherwise,
}: NonNullable<ContextEntry["variable"]>): Load {
  const fallback = otherwise === undefined ? undefined : template(otherwise);
  const lookUp = value === undefined && jmesPath ? expression(jmesPath, overNames) : undefined;
  const load: Load = lookUp
    ? (scope) => lookUp(scope)(scope)
    : narrowed(template(value ?? null), jmesPath);
  return (scope) => {
    const found = fallback
      ? attempt(
          () => load(scope),
          () => undefined,
        )
      : load(scope);
    const missed = found === undefined || (found === null && value === undefined);
    return (missed ? fallback?.(scope) : found) ?? undefined;
  };
}

function configMap(entry: NonNullable<ContextEntry["configMap"]>): Load {
  const [nameIn, namespaceIn] = [textTemplate(entry.name), textTemplate(entry.namespace)];
  return (scope) => {
    const { policy } = scope.rule;
    const [name, namespace] = [
      nameIn(scope),
      namespaceIn(scope) || (policy.namespace ?? "default"),
    ];
    const where = { apiVersion: "v1", kind: "ConfigMap", namespace, name };
    const [found] = readObjects(scope.subject.world, policy, where);
    if (!found) throw new Error(`the ConfigMap ${namespace}/${name} does not exist`);
    return { data: mapAt(found, "data"), metadata: mapAt(found, "metadata") };
  };
}

type ApiCall = NonNullable<ContextEntry["apiCall"]>;

const ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

function queryOf({ urlPath, method, data, service }: ApiCall): Template<Query> {
  const bodyIn = template(data);
  if (service) {
    const [urlIn, headersIn] = [textTemplate(service.url), template(service.headers)];
    return (scope) => ({
      type: "service",
      url: urlIn(scope),
      body: method === "POST" ? bounded(bodyIn(scope)) : undefined,
      headers: headersIn(scope) as Record<string, string>,
      caBundle: service.caBundle,
    });
  }
  if (method === "POST")
    return (scope) => ({ type: "access", spec: mapAt(bounded(bodyIn(scope)), "spec") });
  const pathIn = textTemplate(urlPath);
  return (scope) => ({ type: "path", path: pathIn(scope) });
}

function apiCall(entry: ApiCall): Load {
  const queryIn = queryOf(entry);
  const call: Template = (scope) => {
    const query = confine(scope.rule.policy, queryIn(scope));
    const read = (): Json => scope.subject.world.read(query);
    return entry.default === undefined ? read() : attempt(read, () => entry.default ?? null);
  };
  const load = narrowed(call, entry.jmesPath);
  return (scope) => load(scope) ?? entry.default ?? null;
}

function globalReference(entry: NonNullable<ContextEntry["globalReference"]>): Load {
  const nameIn = textTemplate(entry.name);
  return narrowed((scope) => {
    const [name = "", projection = ""] = nameIn(scope).split(".");
    return globalContext(scope.subject.world, scope.rule.policy, name, projection);
  }, entry.jmesPath);
}

/** What an entry would need that a cluster does not get from us. A test suite can supply its value. */
export function lackedBy({ apiCall, imageRegistry }: ContextEntry): string | undefined {
  if (imageRegistry) return "imageRegistry";
  const writes =
    apiCall?.method === "POST" && !apiCall.service && apiCall.urlPath !== ACCESS_REVIEWS;
  return writes ? "a POST to the API server other than a SubjectAccessReview" : undefined;
}

const SOURCES = ["variable", "configMap", "apiCall", "globalReference", "imageRegistry"];

function loaderOf(entry: ContextEntry): Load {
  refuseSecondBody(`the context entry ${entry.name}`, entry, SOURCES);
  if (lackedBy(entry)) return () => undefined;
  if (entry.variable) return variable(entry.variable);
  if (entry.configMap) return configMap(entry.configMap);
  if (entry.apiCall) return apiCall(entry.apiCall);
  if (entry.globalReference) return globalReference(entry.globalReference);
  throw new Error(`the context entry ${entry.name} needs a variable, configMap or apiCall`);
}

/** Declares a block's context, and gives its scope, or `undefined` if its preconditions are false. */
export function compileGuard({
  context = [],
  preconditions,
}: Guarded): Template<Scope | undefined> {
  const entries = context.map((entry) => ({ ...entry, load: loaderOf(entry) }));
  const holds = preconditions && compileConditions(preconditions);
  return (outer) => {
    let scope = outer;
    for (const { name, variable, load } of entries) {
      if (!variable && scope.subject.supplied) continue;
      const before = scope;
      scope = scope.bind(name, () => {
        const value = load(before);
        if (value === undefined) throw new Error(`the context entry ${name} has no value`);
        return bounded(value);
      });
    }
    return !holds || holds(scope) ? scope : undefined;
  };
}

/** One turn of a `foreach`. */
interface Turn {
  element: Json;
  index: number;
  /** The turn's scope, or `undefined` if its preconditions are false. */
  enter(this: void): Scope | undefined;
}

/** The turns of a loop, or `undefined` if its list names a missing key. */
export function compileLoop(loop: Loop, depth: number): Template<Turn[] | undefined> {
  const listIn = expression(loop.list.replace(/^\s*\{\{([^{}]*)\}\}\s*$/, "$1"), overNames);
  const guard = compileGuard(loop);
  const [elementName, indexName] = [`element${depth}`, `elementIndex${depth}`];
  return (outer) => {
    const list = listIn(outer)(outer);
    if (list === undefined) return undefined;
    const supplied = outer.subject.supplied?.(outer.rule).perElement;
    const turns: Turn[] = [];
    for (const [index, element] of (Array.isArray(list) ? list : [list]).entries()) {
      spend(10);
      const enter = (): Scope | undefined => {
        let scope = outer.bind(elementName, element).bind(indexName, index);
        for (const name in supplied)
          scope = scope.bind(name, listAt(supplied, name)[index] ?? null);
        return guard(scope.bind("elementIndex", index).bind("element", element));
      };
      if (element !== null) turns.push({ element, index, enter });
    }
    return turns;
  };
}
