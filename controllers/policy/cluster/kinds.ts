import * as z from "zod";
import {
  type Condition,
  defineResource,
  type KubeObject,
  type Resource,
} from "../../../operator/index.ts";
import type { JsonMap } from "../values/json.ts";

export interface StoredPolicy extends KubeObject {
  status?: { conditions?: Condition[] };
}

/** The schemas keep every field, so installing them over Kyverno's loses nothing. We check at admission. */
const anything = z.looseObject({});
const READY = '.status.conditions[?(@.type=="Ready")]';

function policyKind(
  group: string,
  [version = "", ...alsoServes]: readonly string[],
  kind: string,
  scope: Resource["scope"],
  ...shortNames: string[]
): Resource<StoredPolicy> {
  const columns = [
    { name: "Ready", jsonPath: `${READY}.status` },
    { name: "Message", jsonPath: `${READY}.message` },
  ];
  const names = { group, version, alsoServes, kind, scope, shortNames, categories: ["kyverno"] };
  return defineResource({ ...names, spec: anything, status: anything, columns });
}

const CEL = ["policies.kyverno.io", ["v1", "v1beta1", "v1alpha1"]] as const;

export const POLICY_KINDS: readonly Resource<StoredPolicy>[] = [
  policyKind("kyverno.io", ["v1", "v2beta1"], "ClusterPolicy", "Cluster", "cpol"),
  policyKind("kyverno.io", ["v1", "v2beta1"], "Policy", "Namespaced", "pol"),
  ...["Validating", "Mutating", "Generating"].flatMap((verb) => {
    const short = `${verb[0]?.toLowerCase()}pol`;
    return [
      policyKind(...CEL, `${verb}Policy`, "Cluster", short),
      policyKind(...CEL, `Namespaced${verb}Policy`, "Namespaced", `n${short}`),
    ];
  }),
];

const EXCEPTION_KINDS: readonly Resource<StoredPolicy>[] = [
  policyKind("kyverno.io", ["v2", "v2beta1"], "PolicyException", "Namespaced", "polex"),
  policyKind(...CEL, "PolicyException", "Namespaced"),
];

export const DOCUMENT_KINDS = [...POLICY_KINDS, ...EXCEPTION_KINDS];

export const GlobalContextEntry = defineResource({
  group: "kyverno.io",
  version: "v2alpha1",
  alsoServes: ["v2beta1", "v2"],
  kind: "GlobalContextEntry",
  scope: "Cluster",
  shortNames: ["gctxentry"],
  spec: anything,
  status: anything,
});

function reportKind(kind: string, scope: Resource["scope"], shortName: string): Resource {
  const counts = ["Pass", "Fail", "Warn", "Error", "Skip"].map((name) => ({
    name,
    jsonPath: `.summary.${name.toLowerCase()}`,
    type: "integer" as const,
  }));
  const [map, list] = [anything.optional(), z.array(anything).optional()];
  return defineResource({
    group: "wgpolicyk8s.io",
    version: "v1alpha2",
    kind,
    scope,
    shortNames: [shortName],
    topLevel: z.object({ scope: map, scopeSelector: map, summary: map, results: list }),
    columns: [
      { name: "Kind", jsonPath: ".scope.kind" },
      { name: "Object", jsonPath: ".scope.name" },
      ...counts,
    ],
  });
}

export const PolicyReport = reportKind("PolicyReport", "Namespaced", "polr");
export const ClusterPolicyReport = reportKind("ClusterPolicyReport", "Cluster", "cpolr");

/** An object from the API server, as the engine takes it. */
export function asJson(object: KubeObject): JsonMap {
  return object as unknown as JsonMap;
}
