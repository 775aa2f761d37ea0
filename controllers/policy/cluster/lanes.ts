import type { Rule } from "../engine/model.ts";
import type { RuleFilter } from "../engine/policy-set.ts";

const admitted = (rule: Rule): boolean => rule.policy.admission;
const denies = (rule: Rule): boolean => rule.validation?.atMost.deny === true;
const failsClosed = (rule: Rule): boolean => denies(rule) && !rule.policy.failOpen;

/** Rules whose verdict the open webhook gives: they warn, or deny without blocking when we are down. */
const advises: RuleFilter = (rule) =>
  admitted(rule) && !failsClosed(rule) && (denies(rule) || rule.validation?.atMost.warn === true);

/** Rules that a scan of stored objects can judge. */
export const scanned: RuleFilter = (rule) => rule.type === "validate" && rule.policy.background;

/** Rules that are reported only for objects whose request we saw. */
export const audited: RuleFilter = (rule) =>
  rule.type === "validate" && !rule.policy.background && admitted(rule);

export const reported: RuleFilter = (rule) => scanned(rule) || audited(rule);

export const triggered: RuleFilter = (rule) => rule.lifecycle !== undefined;

/** Rules for which a worker needs to know of the request itself. */
export const observed: RuleFilter = (rule) => audited(rule) || (admitted(rule) && triggered(rule));

/** One webhook, and the rules that it is registered for. */
export interface Lane {
  name: string;
  type: "validating" | "mutating";
  failurePolicy: "Fail" | "Ignore";
  /** The rules that it decides. */
  decides: RuleFilter;
  /** Whether it also notes requests for the workers. */
  observes?: boolean;
  /** Whether the API server calls it again after a later webhook's change. */
  reinvoke?: boolean;
}

function mutating(name: string, failurePolicy: Lane["failurePolicy"], reinvoke: boolean): Lane {
  const decides: RuleFilter = (rule) =>
    admitted(rule) &&
    rule.type === "mutate" &&
    rule.policy.failOpen === (failurePolicy === "Ignore") &&
    rule.policy.reinvoke === reinvoke;
  return { name, type: "mutating", failurePolicy, reinvoke, decides };
}

/** Only rules that can refuse or change a write, and ask to fail closed, can block one while we are down. */
export const LANES: readonly Lane[] = [
  {
    name: "policy-enforce",
    type: "validating",
    failurePolicy: "Fail",
    decides: (rule) => admitted(rule) && failsClosed(rule),
  },
  {
    name: "policy-advise",
    type: "validating",
    failurePolicy: "Ignore",
    decides: advises,
    observes: true,
  },
  mutating("policy-mutate", "Fail", false),
  mutating("policy-mutate-open", "Ignore", false),
  mutating("policy-reinvoke", "Fail", true),
  mutating("policy-reinvoke-open", "Ignore", true),
];

/** Left out of admission beside `kube-system` and our own, so that the cluster can always recover. */
export const EXEMPT_NAMESPACES = ["kube-public", "kube-node-lease"];

const EXEMPT_RESOURCES = new Set(
  `/events events.k8s.io/events /nodes /bindings apps/replicasets apiregistration.k8s.io/apiservices
  authentication.k8s.io/tokenreviews authorization.k8s.io/subjectaccessreviews
  authorization.k8s.io/selfsubjectaccessreviews wgpolicyk8s.io/policyreports
  wgpolicyk8s.io/clusterpolicyreports`.split(/\s+/),
);

/** Resources that admission never judges. */
export function isExempt(group: string, plural: string, subresource?: string): boolean {
  return (
    EXEMPT_RESOURCES.has(`${group}/${plural}`) || (plural === "pods" && subresource === "binding")
  );
}
