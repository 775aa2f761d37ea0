/** The authoring API: everything that an operator file imports. */
export type { Client, JsonPatchOperation, MergePatch, Reader, Selector, Target } from "./client.ts";
export { mapConcurrently } from "./concurrency.ts";
export type { Context, EventOptions, Logger, ObjectContext } from "./context.ts";
export {
  type Controller,
  type ControllerOptions,
  defineController,
  defineKeyedController,
  type KeyedControllerOptions,
} from "./controller.ts";
export { hasFinished, secretText } from "./core-objects.ts";
export { crdOf } from "./crd.ts";
export { backoffMs, type Duration, duration, toMs } from "./duration.ts";
export {
  ApiError,
  describeIssues,
  ignoreNotFound,
  isApiError,
  messageOf,
  OwnershipError,
  RetryError,
  StateConflictError,
  TerminalError,
} from "./errors.ts";
export { type Answer, defineGate, type Gate, no, yes } from "./gate.ts";
export { parseJson } from "./json.ts";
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
  LimitRange,
  MutatingWebhookConfiguration,
  Namespace,
  NetworkPolicy,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  ReplicaSet,
  ResourceQuota,
  Role,
  RoleBinding,
  Secret,
  Service,
  ServiceAccount,
  StatefulSet,
  ValidatingWebhookConfiguration,
} from "./kinds.ts";
export {
  apiVersionOf,
  type Condition,
  type ConditionUpdate,
  type Draft,
  groupVersionOf,
  isOwnedBy,
  isRecord,
  type KubeObject,
  keyOf,
  LAST_APPLIED,
  type ObjectMeta,
  type ObjectRef,
  type OwnerReference,
  refOf,
  type StatusUpdate,
  timestamp,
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
export { durationSetting, namespaceSetting } from "./settings.ts";
export { type Cell, defineState, type RateLimit, type SharedState } from "./state.ts";
export { mutate, onlyMetadataChanged, validate } from "./typed-webhooks.ts";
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
