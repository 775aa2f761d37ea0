import * as z from "zod";
import { labelSelector, narrows, selects } from "../engine/label-selector.ts";
import type { KindSelector, Subject } from "../engine/model.ts";
import { kindNameOf, selectsKind } from "../engine/policy-set.ts";
import { fields, texts } from "../engine/schema.ts";
import { isNamespace, labelsOf, namespaceObjectOf } from "../engine/subject.ts";
import { unheeded } from "../engine/unheeded.ts";
import { spend } from "../values/budget.ts";

const OPERATIONS = ["CREATE", "UPDATE", "DELETE", "CONNECT"] as const;
const some = z.array(z.string()).min(1);

const resourceRule = fields({
  apiGroups: some,
  apiVersions: some,
  resources: some,
  operations: z.array(z.enum([...OPERATIONS, "*"])).optional(),
  resourceNames: texts,
  scope: z.enum(["Cluster", "Namespaced", "*"]).optional(),
});
type ResourceRule = z.output<typeof resourceRule>;

export const constraints = fields({
  resourceRules: z.array(resourceRule).min(1),
  excludeResourceRules: z.array(resourceRule).optional(),
  namespaceSelector: labelSelector.optional(),
  objectSelector: labelSelector.optional(),
  matchPolicy: unheeded("a request in another version of a kind is matched too", "Equivalent"),
});
export type Constraints = z.output<typeof constraints>;

export function selectorsOf(rule: ResourceRule): KindSelector[] {
  const listed = rule.operations ?? ["CREATE", "UPDATE"];
  const operations = OPERATIONS.filter((one) => listed.includes(one) || listed.includes("*"));
  spend(rule.apiGroups.length * rule.apiVersions.length * rule.resources.length * 1000);
  return rule.apiGroups.flatMap((group) =>
    rule.apiVersions.flatMap((version) =>
      rule.resources.map((resource) => {
        const [plural = "", subresource = ""] = resource.split("/");
        return { group, version, kind: "*", plural, subresource, operations };
      }),
    ),
  );
}

function ruleTest(rule: ResourceRule): (subject: Subject) => boolean {
  const { resourceNames = [], scope = "*" } = rule;
  const selectors = selectorsOf(rule);
  return (subject) =>
    (resourceNames.length === 0 || resourceNames.includes(subject.request.name ?? "")) &&
    (scope === "*" || (scope === "Cluster") === (subject.namespace === "")) &&
    selectors.some(
      (one) =>
        one.operations.includes(subject.request.operation) && selectsKind(one, kindNameOf(subject)),
    );
}

/** What is left to check of `matchConstraints` once the index has matched the kind and operation. */
export function compileConstraints(written: Constraints): (subject: Subject) => boolean {
  const { resourceRules, excludeResourceRules = [], namespaceSelector, objectSelector } = written;
  const tests: ((subject: Subject) => boolean)[] = [];
  const [included, excluded] = [resourceRules.map(ruleTest), excludeResourceRules.map(ruleTest)];
  if (
    resourceRules.some(({ resourceNames, scope = "*" }) => resourceNames?.length || scope !== "*")
  )
    tests.push((subject) => included.some((test) => test(subject)));
  if (excluded.length > 0) tests.push((subject) => !excluded.some((test) => test(subject)));
  if (narrows(objectSelector))
    tests.push(({ request }) =>
      [request.object, request.oldObject].some(
        (one) => one && selects(objectSelector, labelsOf(one)),
      ),
    );
  if (narrows(namespaceSelector))
    tests.push((subject) => {
      const namespace = isNamespace(subject) ? subject.resource : namespaceObjectOf(subject);
      return namespace === null || selects(namespaceSelector, labelsOf(namespace));
    });
  return tests.length === 0 ? () => true : (subject) => tests.every((test) => test(subject));
}
