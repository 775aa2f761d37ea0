import { apiVersionOf } from "../../../operator/index.ts";
import { overValue } from "../jmespath/compile.ts";
import { at, type Json, listAt, textAt } from "../values/json.ts";
import type { Policy } from "./model.ts";
import { confine, readObjects, type World } from "./world.ts";

/** What a GlobalContextEntry names, or one projection of that. It is read when a rule needs it. */
export function globalContext(
  world: World,
  policy: Policy,
  name: string,
  projection: string,
): Json {
  const read = (path: string): Json => world.read(confine(policy, { type: "path", path }));
  const spec = at(
    read(`/apis/kyverno.io/v2alpha1/globalcontextentries/${encodeURIComponent(name)}`),
    "spec",
  );
  if (at(spec, "apiCall", "service") || textAt(spec, "apiCall", "method") === "POST")
    throw new Error(
      `the GlobalContextEntry ${name} may only GET from the API server; make the call in the rule`,
    );
  const part = (field: string): string => textAt(spec, "kubernetesResource", field);
  const apiVersion = apiVersionOf({ group: part("group"), version: part("version") });
  const where = { apiVersion, kind: part("resource"), namespace: part("namespace") };
  const content = where.kind
    ? readObjects(world, policy, where)
    : read(textAt(spec, "apiCall", "urlPath"));
  if (!projection) return content;
  const found = listAt(spec, "projections").find((one) => textAt(one, "name") === projection);
  if (!found) throw new Error(`the GlobalContextEntry ${name} has no projection ${projection}`);
  return (
    overValue(textAt(found, "jmesPath"))(content, { chance: world, get: () => undefined }) ?? null
  );
}
