import type { AdmissionRequest, Operation } from "../../../operator/index.ts";
import type { JsonMap } from "../values/json.ts";
import type { Query, World } from "./world.ts";

type Status = "pass" | "fail" | "warn" | "error" | "skip";

/** Who made a request. */
export interface Requester {
  username?: string;
  groups?: string[];
}

/** Values that a test suite supplies to one rule, in place of what a cluster would. */
export interface Supplied {
  values: JsonMap;
  /** For each name, a value for each element of a loop. */
  perElement: JsonMap;
}

/** What rules are asked about: a request, or a stored object dressed as one. */
export interface Subject {
  request: AdmissionRequest<JsonMap>;
  /** The new object, or on DELETE the old one. */
  resource: JsonMap;
  /** The kind that the request's path names: `Pod` for `pods/exec`. */
  kind: string;
  /** Empty for an object that has none. */
  namespace: string;
  /** Absent in scans, which know of no request. */
  requester: Requester | undefined;
  world: World;
  supplied?: (rule: Rule) => Supplied;
}

/** Objects that a mutate-existing rule wants changed. */
export interface Targets {
  query: Extract<Query, { type: "objects" }>;
  patch(this: void, target: JsonMap): Outcome | undefined;
}

export interface Outcome {
  status: Status;
  message?: string;
  /** Marks a `fail` that comes from an expression that could not be evaluated. */
  broken?: boolean;
  patched?: JsonMap;
  generated?: JsonMap[];
  targets?: Targets[];
}

export interface Result extends Outcome {
  rule: Rule;
}

/** Kinds that a rule may match. Every part takes wildcards. */
export interface KindSelector {
  group: string;
  version: string;
  kind: string;
  plural: string;
  subresource: string;
  operations: readonly Operation[];
}

/** What a failed validation does to a request, beside being reported. */
export interface Action {
  deny: boolean;
  warn: boolean;
}

/** When a worker acts on a trigger, and what becomes of what it made. */
export interface Lifecycle {
  /** Also act on triggers that are older than the policy. */
  existing: boolean;
  /** Also act on triggers that a rule has generated since. */
  chained?: boolean;
  synchronize: boolean;
  deleteWithPolicy: boolean;
  /** The kinds that it writes, as far as the policy's text tells. */
  writes: readonly { apiVersion: string; kind: string }[];
}

/** One rule, compiled. This is all that the engine knows of either language. */
export interface Rule {
  policy: Policy;
  /** Empty for the CEL kinds, which have one result for each policy. */
  name: string;
  type: "validate" | "mutate" | "generate" | "mutate-existing";
  selectors: readonly KindSelector[];
  /** Asked only of subjects that one of the selectors admits. */
  matches(subject: Subject): boolean;
  /** `undefined` is no result, which differs from `skip`. Throwing is `error`. */
  run(subject: Subject, exceptions: readonly Exception[]): Outcome | undefined;
  validation?: {
    /** The most that it can do to any request. */
    atMost: Action;
    action(subject: Subject): Action;
    allowExistingViolations: boolean;
    /** Whether an `error` denies wherever a `fail` would. */
    errorsDeny: boolean;
  };
  lifecycle?: Lifecycle;
  /** Whether it reads or matches on who made the request. */
  needsRequester: boolean;
  /** Set on a copy that autogen made: the setting that turns autogen off. */
  autogenOff?: string;
}

export interface Policy {
  kind: string;
  name: string;
  /** Set for the namespaced kinds, which are confined to it. */
  namespace: string | undefined;
  /** `namespace/name`, or the name. */
  key: string;
  /** The document that it was compiled from. */
  document: JsonMap;
  /** The `source` of its results in reports. */
  source: string;
  admission: boolean;
  background: boolean;
  failOpen: boolean;
  /** Whether it calls servers other than the API server. */
  callsOut: boolean;
  /** Stop after the first rule that applies. */
  firstRuleOnly: boolean;
  /** Mutate once more if something later changes the object. */
  reinvoke: boolean;
  /** If not, a failure is only a warning. */
  scored: boolean;
  /** What its author should know: each field that is accepted but has no effect. */
  notes: string[];
  rules: Rule[];
}

export interface PodSecurityExclusion {
  controlName: string;
  images?: string[];
  restrictedField?: string;
  values?: string[];
}

export interface Exception {
  key: string;
  /** As a policy's. */
  notes: string[];
  covers(rule: Rule): boolean;
  applies(subject: Subject, rule: Rule): boolean;
  /** With any of these it narrows the rule, rather than skipping it. */
  podSecurity?: PodSecurityExclusion[];
  images?: string[];
  allowedValues?: string[];
}

/** How many of each status there are. */
export function tally(statuses: readonly unknown[]): Record<Status, number> {
  const count = (status: Status): number => statuses.filter((one) => one === status).length;
  return {
    pass: count("pass"),
    fail: count("fail"),
    warn: count("warn"),
    error: count("error"),
    skip: count("skip"),
  };
}

export const PASS: Outcome = { status: "pass" };

export function skip(message: string): Outcome {
  return { status: "skip", message };
}

export function fail(message: string): Outcome {
  return { status: "fail", message };
}

export function excepted({ key }: Exception): Outcome {
  return skip(`excepted by the PolicyException ${key}`);
}

/** The kinds that these rules ask for, as their author named them. */
export function kindsNamed(rules: readonly Rule[]): string {
  const names = rules
    .filter(({ autogenOff }) => !autogenOff)
    .flatMap(({ selectors }) =>
      selectors.map(({ kind, plural }) => (plural === "*" ? kind : plural)),
    );
  return [...new Set(names)].slice(0, 10).join(", ");
}

/** `policy/rule`, as messages name a rule. */
export function titleOf({ policy, name }: Rule): string {
  return name ? `${policy.key}/${name}` : policy.key;
}
