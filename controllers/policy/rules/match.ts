import type { Operation } from "../../../operator/index.ts";
import { hasPairs, selects } from "../engine/label-selector.ts";
import type { KindSelector, Subject } from "../engine/model.ts";
import { type KindName, kindNameOf, selectsKind } from "../engine/policy-set.ts";
import { isNamespace, labelsOf, nameOf, namespaceObjectOf } from "../engine/subject.ts";
import { spend } from "../values/budget.ts";
import { listAt, mapAt, toText } from "../values/json.ts";
import { anyWildcard, wildcard } from "../values/wildcard.ts";
import type { Filter, Match } from "./schema.ts";
import { rolesOf } from "./scope.ts";

type Test = (subject: Subject) => boolean;

/** Reads `Kind`, `version/Kind` or `group/version/Kind`, each with an optional subresource. */
export function parseKind(text: string): KindName {
  const parts = text.split("/");
  const last = parts.pop() ?? "";
  parts.push(...last.split("."));
  const isVersion = (part = ""): boolean => /^(\*|v\d+((alpha|beta)\d+)?)$/.test(part);
  const versioned =
    parts.length === 2
      ? isVersion(parts[0]) && (parts[0] !== "*" || /^[A-Z]/.test(parts[1] ?? ""))
      : isVersion(parts[0]) && !(isVersion(parts[1]) && /^[A-Z*]/.test(parts[2] ?? ""));
  const lead =
    parts.length > 3
      ? []
      : parts.length > 1 && versioned
        ? ["*"]
        : parts.length === 3
          ? []
          : ["*", "*"];
  const [group = "", version = "", kind = "", subresource = "", ...rest] = [...lead, ...parts];
  spend(100);
  if (!/^[A-Z*?][A-Za-z0-9*?]*$/.test(kind) || rest.length > 0)
    throw new Error(`"${text}" is not a kind; write it like Pod, Pod/exec or apps/v1/Deployment`);
  return { group, version, kind, plural: "*", subresource };
}

function kindsOf({ resources }: Filter): KindName[] {
  // Ephemeral containers reach a Pod only through this subresource.
  return (resources?.kinds ?? [])
    .map(parseKind)
    .flatMap((name) =>
      name.kind === "Pod" && !name.subresource
        ? [name, { ...name, subresource: "ephemeralcontainers" }]
        : name,
    );
}

/** The filters of a block, and whether all of them must hold. */
export function filtersOf(match: Match | undefined): { filters: Filter[]; all: boolean } {
  if (match?.any?.length) return { filters: match.any, all: false };
  return { filters: match?.all?.length ? match.all : match ? [match] : [], all: true };
}

export function namesRequester({ subjects, roles, clusterRoles }: Filter): boolean {
  return Boolean(subjects?.length || roles?.length || clusterRoles?.length);
}

function requesterTest({ subjects = [], roles = [], clusterRoles = [] }: Filter): Test {
  return (subject) => {
    const { username = "", groups = [] } = subject.requester ?? {};
    const isSubject = ({ kind, name, namespace }: (typeof subjects)[number]): boolean =>
      kind === "Group"
        ? groups.some((group) => wildcard(name, group))
        : wildcard(kind === "User" ? name : `system:serviceaccount:${namespace}:${name}`, username);
    const bound = (wanted: string[], field: string): boolean =>
      wanted.length === 0 ||
      listAt(rolesOf(subject), field).some((role) => anyWildcard(wanted, toText(role)));
    return (
      (subjects.length === 0 || subjects.some(isSubject)) &&
      bound(roles, "roles") &&
      bound(clusterRoles, "clusterRoles")
    );
  };
}

/** `indexed` says that the index has already checked this filter's kinds and operations. */
function filterTest(filter: Filter, excluding: boolean, indexed: boolean): Test {
  const {
    name,
    names = [],
    namespaces,
    operations,
    annotations,
    selector,
    namespaceSelector,
  } = filter.resources ?? {};
  const kinds = kindsOf(filter);
  const allNames = name ? [name, ...names] : names;
  const isRequester = requesterTest(filter);
  const candidates: [unknown, Test][] = [
    [
      !indexed && kinds.length,
      (subject) => kinds.some((kind) => selectsKind(kind, kindNameOf(subject))),
    ],
    [
      !indexed && operations?.length,
      ({ request }) => operations?.includes(request.operation) === true,
    ],
    [
      allNames.length,
      ({ resource, request }) => anyWildcard(allNames, nameOf(resource) || (request.name ?? "")),
    ],
    [
      namespaces?.length,
      (subject) =>
        anyWildcard(
          namespaces ?? [],
          isNamespace(subject) ? nameOf(subject.resource) : subject.namespace,
        ),
    ],
    [
      annotations,
      ({ resource }) => hasPairs(annotations ?? {}, mapAt(resource, "metadata", "annotations")),
    ],
    [selector, ({ resource }) => selects(selector ?? {}, labelsOf(resource))],
    [
      namespaceSelector,
      (subject) =>
        !isNamespace(subject) &&
        selects(namespaceSelector ?? {}, labelsOf(namespaceObjectOf(subject))),
    ],
    [namesRequester(filter), (subject) => (subject.requester ? isRequester(subject) : !excluding)],
  ];
  const tests = candidates.filter(([given]) => given).map(([, test]) => test);
  if (tests.length === 0) return () => indexed;
  return (subject) => tests.every((test) => test(subject));
}

/** Whether a `match` or `exclude` block selects a subject. */
export function compileMatch(
  match: Match | undefined,
  role: "match" | "exclude" | "exception",
): Test {
  const { filters, all } = filtersOf(match);
  const indexed = role === "match" && filters.length === 1;
  const tests = filters.map((filter) => filterTest(filter, role !== "match", indexed));
  if (tests.length <= 1) return tests[0] ?? (() => false);
  return (subject) => tests[all ? "every" : "some"]((test) => test(subject));
}

/** The kinds and operations that a block can select. `usual` stands in for absent operations. */
export function selectorsOf(match: Match, usual: readonly Operation[]): KindSelector[] {
  const { filters, all } = filtersOf(match);
  const shared = all ? filters.find(({ resources }) => resources?.operations?.length) : undefined;
  const selectors = filters.flatMap((filter) => {
    const listed = (shared ?? filter).resources?.operations;
    return kindsOf(filter).map((kind) => {
      const connects = kind.subresource && kind.subresource !== "ephemeralcontainers";
      const otherwise: readonly Operation[] = connects ? [...usual, "CONNECT"] : usual;
      return { ...kind, operations: listed?.length ? listed : otherwise };
    });
  });
  if (selectors.length === 0) throw new Error("match names no kind; list some in resources.kinds");
  return selectors;
}
