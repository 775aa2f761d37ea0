import type { JsonPatchOperation, Reader, Selector } from "./client.ts";
import type { Logger } from "./context.ts";
import type { KubeObject } from "./object.ts";
import type { Permission } from "./rbac.ts";
import type { Resource } from "./resource.ts";
import type { Cell, SharedState } from "./state.ts";

export type Operation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

/** The `request` of an AdmissionReview. Anyone who can reach the endpoint can send one. */
export interface AdmissionRequest<T = KubeObject> {
  uid: string;
  kind: { group: string; version: string; kind: string };
  resource: { group: string; version: string; resource: string };
  subResource?: string;
  name?: string;
  namespace?: string;
  operation: Operation;
  userInfo: {
    username?: string;
    uid?: string;
    groups?: string[];
    extra?: Record<string, string[]>;
  };
  /** Absent on DELETE. */
  object?: T | null;
  /** Absent on CREATE. */
  oldObject?: T | null;
  dryRun?: boolean;
  options?: unknown;
}

/** What a webhook gets beside the request. Redis has 100 ms in all to answer one review. */
export interface AdmissionContext {
  readonly log: Logger;
  /** Live reads. Declare them in `rbac`. */
  readonly client: Reader;
  /**
   * Objects held in this process and kept current by a watch; it needs `list` and `watch` in
   * `rbac`. It throws rather than answer from a copy that may be old. The same array comes back
   * until something changes, so it can key a WeakMap. Do not modify it.
   */
  cached<T extends KubeObject>(
    this: void,
    kind: Resource<T>,
    selector?: Selector,
  ): Promise<readonly T[]>;
  /** Shared state. It throws when Redis is slow, and `set` does nothing in a dry run. */
  shared<T>(this: void, state: SharedState<T>, id?: string): Cell<T>;
  /**
   * Wakes keys, as a hint: the write is not stored yet, and may never be. It does nothing in a dry
   * run, gives up when Redis is slow, and never throws.
   */
  enqueue(this: void, controller: string, keys: string | readonly string[]): Promise<void>;
}

/** A webhook's answer. */
export interface Verdict {
  allowed: boolean;
  /** Why it was denied. */
  message?: string;
  /** The HTTP status of a denial. Default: 403. */
  code?: number;
  /** kubectl prints these, allowed or not. */
  warnings?: readonly string[];
  /** For mutating webhooks. */
  patch?: readonly JsonPatchOperation[];
}

/** Which requests the API server sends. */
export interface WebhookRule {
  apiGroups: readonly string[];
  apiVersions: readonly string[];
  resources: readonly string[];
  operations: readonly (Operation | "*")[];
  scope?: "Cluster" | "Namespaced" | "*";
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: {
    key: string;
    operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
    values?: string[];
  }[];
}

/** How a webhook is registered. */
export interface Registration {
  /** What happens to a write when the webhook is unreachable or throws. Default: `Fail`. */
  failurePolicy?: "Fail" | "Ignore";
  /** Default: 10. */
  timeoutSeconds?: number;
  objectSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  /** CEL conditions that the API server checks before it calls. */
  matchConditions?: readonly { name: string; expression: string }[];
  /**
   * Also review objects in `kube-system` and in the operator's own namespace. With `Fail`,
   * that can keep the operator itself from starting. Default: false.
   */
  systemNamespaces?: boolean;
  /** Call a mutating webhook again if a later one changes the object. Default: false. */
  reinvoke?: boolean;
  rbac?: readonly Permission[];
}

export interface Webhook extends Registration {
  /** Lower-case letters, digits and dashes. It is served at `/webhooks/<name>`. */
  name: string;
  type: "validating" | "mutating";
  /** With `"dynamic"` it gets no requests until a controller calls `ctx.setWebhookRules`. */
  rules: readonly WebhookRule[] | "dynamic";
  handle(request: AdmissionRequest, ctx: AdmissionContext): Verdict | Promise<Verdict>;
}

/** Defines a webhook over raw requests. For one kind, `validate` and `mutate` are shorter. */
export function defineWebhook(webhook: Webhook): Webhook {
  return webhook;
}

/** The rule that matches these operations on one kind. */
export function ruleFor(kind: Resource, operations: readonly Operation[]): WebhookRule {
  return {
    apiGroups: [kind.group],
    apiVersions: [kind.version],
    resources: [kind.plural],
    operations,
  };
}

/** Refuses a write. Name the field and the remedy: the message is all that the user sees. */
export function deny(message: string): Verdict {
  return { allowed: false, message };
}

/** Admits a write, with any warnings for kubectl to print. */
export function admit(...warnings: string[]): Verdict {
  return warnings.length > 0 ? { allowed: true, warnings } : { allowed: true };
}
