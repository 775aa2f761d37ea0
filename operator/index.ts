/** The authoring API: everything that an operator file imports. */
export type { Client, JsonPatchOperation, MergePatch, Reader, Selector, Target } from "./client.ts";
export type { Context, EventOptions, Logger, ObjectContext } from "./context.ts";
export {
  type Controller,
  type ControllerOptions,
  defineController,
  defineKeyedController,
  type KeyedControllerOptions,
} from "./controller.ts";
export { crdOf } from "./crd.ts";
export { backoffMs, type Duration, toMs } from "./duration.ts";
export {
  ApiError,
  describeIssues,
  isApiError,
  messageOf,
  OwnershipError,
  RetryError,
  SetupError,
  StateConflictError,
  TerminalError,
} from "./errors.ts";
export { type Answer, defineGate, type Gate, no, unknown, yes } from "./gate.ts";
export {
  ClusterRole,
  ClusterRoleBinding,
  ConfigMap,
  CronJob,
  CustomResourceDefinition,
  DaemonSet,
  Deployment,
  Event,
  Ingress,
  Job,
  MutatingWebhookConfiguration,
  Namespace,
  NetworkPolicy,
  Node,
  PersistentVolumeClaim,
  Pod,
  ReplicaSet,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
  StatefulSet,
  ValidatingWebhookConfiguration,
} from "./kinds.ts";
export {
  type Condition,
  type ConditionUpdate,
  type Draft,
  isRecord,
  type KubeObject,
  keyOf,
  LAST_APPLIED,
  type ObjectMeta,
  type ObjectRef,
  type OwnerReference,
  refOf,
  type StatusUpdate,
} from "./object.ts";
export {
  defineOperator,
  type HealthCheck,
  type Installation,
  type OperatorDefinition,
  type OperatorParts,
} from "./operator.ts";
export {
  annotationsChanged,
  anyChange,
  anyOf,
  deletionStarted,
  fieldsChanged,
  generationChanged,
  labelsChanged,
  ownersOf,
  sameLabel,
  specChanged,
} from "./predicates.ts";
export { allow, type Permission } from "./rbac.ts";
export {
  defineResource,
  existingResource,
  type KindOptions,
  type ObjectOf,
  type Resource,
} from "./resource.ts";
export { type Cause, type Result, requeueAfter } from "./result.ts";
export { type Cell, defineState, type RateLimit, type SharedState } from "./state.ts";
export { mutate, validate } from "./typed-webhooks.ts";
export { type Keys, type Predicate, type Seen, type Watch, watch } from "./watch.ts";
export {
  type AdmissionContext,
  type AdmissionRequest,
  admit,
  defineWebhook,
  deny,
  type LabelSelector,
  type Operation,
  ruleFor,
  type Verdict,
  type Webhook,
  type WebhookRule,
} from "./webhook.ts";
