/** Ties an object to the one that made it, so that the garbage collector removes both together. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** The metadata of a stored object. */
export interface ObjectMeta {
  name: string;
  namespace?: string;
  generateName?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

/** What every stored object has. Metadata-only reads return exactly this. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** An object as you write it: the client fills in `apiVersion` and `kind`. */
export type Draft<T> = Omit<T, "apiVersion" | "kind" | "metadata" | "status"> & {
  metadata: Partial<ObjectMeta>;
};

/** Names one object of a known kind. An object's `metadata` is one. */
export interface ObjectRef {
  name: string;
  namespace?: string;
}

/** A status condition as it is stored. */
export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** A condition as you set it. The transition time and generation are filled in. */
export interface ConditionUpdate {
  type: string;
  status: boolean | "Unknown";
  reason: string;
  message?: string;
}

type StatusOf<T> = T extends { status?: infer S } ? NonNullable<S> : never;

/** Each field given replaces the stored one, `undefined` removes it, and conditions merge by type. */
export type StatusUpdate<T> = Partial<Omit<StatusOf<T>, "conditions">> &
  ("conditions" extends keyof StatusOf<T> ? { conditions?: ConditionUpdate[] } : unknown);

/** The queue key of an object: `namespace/name`, or `name` when it has no namespace. */
export function keyOf(ref: ObjectRef): string {
  return ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;
}

/** The reverse of {@link keyOf}. */
export function refOf(key: string): ObjectRef {
  const slash = key.indexOf("/");
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/** Kubernetes allows an object 10,000 levels, and a review or a parser counts a few more. */
export const MAX_NESTING = 10_010;

export function apiVersionOf({ group, version }: { group: string; version: string }): string {
  return group ? `${group}/${version}` : version;
}

/** The parts of an `apiVersion`. The core group is empty. */
export function groupVersionOf(apiVersion: string): { group: string; version: string } {
  const [version = "", group = ""] = apiVersion.split("/").reverse();
  return { group, version };
}

/** True when an owner reference names this very object, in any version of its kind. */
export function isOwnedBy(object: KubeObject, owner: KubeObject): boolean {
  return (object.metadata.ownerReferences ?? []).some(
    ({ apiVersion, kind, name, uid }) =>
      uid === owner.metadata.uid &&
      name === owner.metadata.name &&
      kind === owner.kind &&
      groupVersionOf(apiVersion).group === groupVersionOf(owner.apiVersion).group,
  );
}

/** A time as Kubernetes writes it: RFC 3339, in whole seconds. Default: now. */
export function timestamp(epochMs = Date.now()): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}

/** True for a JSON object, as opposed to an array, a scalar or null. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Label on an owned object: the controller that manages it. */
export const CONTROLLER_LABEL = "kubeloop.io/controller";
/** Label on an owned object: its owner's UID. */
export const OWNER_LABEL = "kubeloop.io/owner";
/** Written by `kubectl apply`. It repeats the whole object, a Secret's values included. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
