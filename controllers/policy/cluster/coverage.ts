import type { Operation, Reader, Resource, WebhookRule } from "../../../operator/index.ts";
import type { KindSelector, Rule } from "../engine/model.ts";
import { selectsKind } from "../engine/policy-set.ts";
import { compare } from "../values/compare.ts";
import { hasWildcard } from "../values/wildcard.ts";
import { isExempt } from "./lanes.ts";

/** Every kind that the cluster serves, in its preferred version and in any that these rules name. */
export async function servedKinds(
  client: Reader,
  rules: readonly Rule[],
  preferred: readonly Resource[],
): Promise<Resource[]> {
  const known = new Set(preferred.map(({ apiVersion }) => apiVersion));
  const others = new Set<string>();
  for (const selector of rules.flatMap((rule) => rule.selectors)) {
    const { group, version } = selector;
    if (!/^[a-z0-9]+$/.test(version)) continue;
    // Only groups that answered just now, so that a policy cannot tie the registry to a dead one.
    const named = hasWildcard(group)
      ? kindsFor({ ...selector, version: "*" }, preferred)
      : preferred.filter((kind) => kind.group === group);
    for (const kind of named) if (kind.group) others.add(`${kind.group}/${version}`);
  }
  const more = [...others].filter((one) => !known.has(one)).map((one) => client.discover(one));
  return [...preferred, ...(await Promise.all(more)).flat()];
}

export function kindsFor(selector: KindSelector, served: readonly Resource[]): Resource[] {
  const { subresource } = selector;
  return served.filter(({ group, version, kind, plural }) =>
    selectsKind(selector, { group, version, kind, plural, subresource }),
  );
}

/** Kinds that are never stored, or that only tell of other objects. */
const UNSCANNED =
  /^(events\.k8s\.io)?\/events$|^\/bindings$|^wgpolicyk8s\.io\/|^auth(entication|orization)\.k8s\.io\//;

/** The kinds, each in one version, whose stored objects these rules can match. */
export function kindsMatched(
  rules: readonly Pick<Rule, "selectors">[],
  served: readonly Resource[],
): Resource[] {
  const found = new Set(
    rules
      .flatMap((rule) => rule.selectors)
      .filter(({ subresource }) => subresource === "" || subresource === "*")
      .flatMap((selector) => kindsFor(selector, served)),
  );
  const inOrder = served.filter(
    (kind) => found.has(kind) && !UNSCANNED.test(`${kind.group}/${kind.plural}`),
  );
  return [
    ...new Map(inOrder.reverse().map((kind) => [`${kind.plural}.${kind.group}`, kind])).values(),
  ];
}

/** Webhook rules for exactly the kinds and operations that these rules can match. */
export function webhookRules(rules: readonly Rule[], served: readonly Resource[]): WebhookRule[] {
  const wanted = new Map<string, Set<Operation>>();
  for (const { selectors, policy } of rules)
    for (const selector of selectors)
      for (const kind of kindsFor(selector, served)) {
        const { subresource, version, operations } = selector;
        if (isExempt(kind.group, kind.plural, subresource)) continue;
        if (policy.namespace !== undefined && kind.scope === "Cluster") continue;
        const below = hasWildcard(subresource) ? "/*" : subresource && `/${subresource}`;
        const id = `${kind.group} ${hasWildcard(version) ? "*" : version} ${kind.plural}${below}`;
        wanted.set(id, new Set([...(wanted.get(id) ?? []), ...operations]));
      }
  return [...wanted]
    .sort(([a], [b]) => compare(a, b))
    .map(([id, operations]) => {
      const [group = "", version = "", resource = ""] = id.split(" ");
      const sorted = [...operations].sort();
      return {
        apiGroups: [group],
        apiVersions: [version],
        resources: [resource],
        operations: sorted,
      };
    });
}
