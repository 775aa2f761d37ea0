import { memo } from "../values/memo.ts";
import { compare } from "../values/compare.ts";
import { wildcard } from "../values/wildcard.ts";
import type { Exception, KindSelector, Policy, Rule, Subject } from "./model.ts";

/** A rule, with the exceptions that name it. */
export interface Entry {
  rule: Rule;
  exceptions: readonly Exception[];
}

export type KindName = Omit<KindSelector, "operations">;

export function selectsKind(selector: KindName, kind: KindName): boolean {
  return (["kind", "plural", "group", "version", "subresource"] as const).every((part) =>
    wildcard(selector[part], kind[part]),
  );
}

export function kindNameOf({ request: { resource, subResource = "" }, kind }: Subject): KindName {
  const { group, version, resource: plural } = resource;
  return { group, version, kind, plural, subresource: subResource };
}

/** Rules indexed by kind and operation, so that a request pays only for those that can match it. */
class RuleIndex {
  readonly entries: readonly Entry[];
  readonly #lookUp = memo((key): readonly Entry[] => {
    const [operation, group = "", version = "", kind = "", plural = "", subresource = ""] =
      key.split("\n");
    const name = { group, version, kind, plural, subresource };
    const admits = (selector: KindSelector): boolean =>
      selector.operations.some((one) => one === operation) && selectsKind(selector, name);
    return this.entries.filter(({ rule }) => rule.selectors.some(admits));
  });

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
  }

  candidates({
    request: { operation, resource, subResource = "" },
    kind,
  }: Subject): readonly Entry[] {
    return this.#lookUp(
      `${operation}\n${resource.group}\n${resource.version}\n${kind}\n${resource.resource}\n${subResource}`,
    );
  }
}

export type RuleFilter = (rule: Rule) => boolean;

/** Compiled policies and exceptions. It never changes: a change makes another. */
export class PolicySet {
  readonly policies: readonly Policy[];
  readonly #entries: readonly Entry[];
  readonly #indexes = new WeakMap<RuleFilter, RuleIndex>();

  constructor(policies: readonly Policy[], exceptions: readonly Exception[] = []) {
    // The order of the mutating webhooks, then of names, so that the CLI and every instance agree.
    const rank = ({ reinvoke, failOpen }: Policy): number =>
      Number(reinvoke) * 2 + Number(failOpen);
    this.policies = policies.toSorted(
      (a, b) => rank(a) - rank(b) || compare(a.key, b.key) || compare(a.kind, b.kind),
    );
    this.#entries = this.policies
      .flatMap((policy) => policy.rules)
      .map((rule) => ({ rule, exceptions: exceptions.filter((one) => one.covers(rule)) }));
  }

  /** The rules that pass a filter. Pass the same function each time, and it is built once. */
  index(filter: RuleFilter): RuleIndex {
    let index = this.#indexes.get(filter);
    if (!index) {
      index = new RuleIndex(this.#entries.filter(({ rule }) => filter(rule)));
      this.#indexes.set(filter, index);
    }
    return index;
  }
}
