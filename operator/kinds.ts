import type * as k8s from "@kubernetes/client-node";
import type { Draft, KubeObject } from "./object.ts";
import { existingResource, type Resource } from "./resource.ts";

/**
 * A generated model as it travels in JSON: timestamps are strings, and reserved words have lost
 * their underscore.
 */
type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [K in keyof T as K extends `_${infer Word}` ? Word : K]: Wire<T[K]> }
      : T;

type Stored<Model> = Omit<Wire<Model>, keyof KubeObject> & KubeObject;
type Kind<Model> = Resource<Stored<Model>, Draft<Stored<Model>>>;

function kind<Model>(
  group: string,
  name: string,
  scope: Resource["scope"],
  ...shortNames: string[]
): Kind<Model> {
  return existingResource({ group, version: "v1", kind: name, scope, shortNames });
}

const RBAC = "rbac.authorization.k8s.io";
const NETWORKING = "networking.k8s.io";

export const ConfigMap: Kind<k8s.V1ConfigMap> = kind("", "ConfigMap", "Namespaced", "cm");
export const Namespace: Kind<k8s.V1Namespace> = kind("", "Namespace", "Cluster", "ns");
export const Node: Kind<k8s.V1Node> = kind("", "Node", "Cluster", "no");
export const Pod: Kind<k8s.V1Pod> = kind("", "Pod", "Namespaced", "po");
export const Secret: Kind<k8s.V1Secret> = kind("", "Secret", "Namespaced");
export const Service: Kind<k8s.V1Service> = kind("", "Service", "Namespaced", "svc");
export const Event: Kind<k8s.CoreV1Event> = kind("", "Event", "Namespaced", "ev");
export const ServiceAccount: Kind<k8s.V1ServiceAccount> = kind(
  "",
  "ServiceAccount",
  "Namespaced",
  "sa",
);
export const PersistentVolumeClaim: Kind<k8s.V1PersistentVolumeClaim> = kind(
  "",
  "PersistentVolumeClaim",
  "Namespaced",
  "pvc",
);
export const PersistentVolume: Kind<k8s.V1PersistentVolume> = kind(
  "",
  "PersistentVolume",
  "Cluster",
  "pv",
);
export const LimitRange: Kind<k8s.V1LimitRange> = kind("", "LimitRange", "Namespaced", "limits");
export const ResourceQuota: Kind<k8s.V1ResourceQuota> = kind(
  "",
  "ResourceQuota",
  "Namespaced",
  "quota",
);
export const PodDisruptionBudget: Kind<k8s.V1PodDisruptionBudget> = kind(
  "policy",
  "PodDisruptionBudget",
  "Namespaced",
  "pdb",
);
export const Deployment: Kind<k8s.V1Deployment> = kind(
  "apps",
  "Deployment",
  "Namespaced",
  "deploy",
);
export const ReplicaSet: Kind<k8s.V1ReplicaSet> = kind("apps", "ReplicaSet", "Namespaced", "rs");
export const StatefulSet: Kind<k8s.V1StatefulSet> = kind(
  "apps",
  "StatefulSet",
  "Namespaced",
  "sts",
);
export const DaemonSet: Kind<k8s.V1DaemonSet> = kind("apps", "DaemonSet", "Namespaced", "ds");
export const Job: Kind<k8s.V1Job> = kind("batch", "Job", "Namespaced");
export const CronJob: Kind<k8s.V1CronJob> = kind("batch", "CronJob", "Namespaced", "cj");
export const Ingress: Kind<k8s.V1Ingress> = kind(NETWORKING, "Ingress", "Namespaced", "ing");
export const NetworkPolicy: Kind<k8s.V1NetworkPolicy> = kind(
  NETWORKING,
  "NetworkPolicy",
  "Namespaced",
  "netpol",
);
export const Role: Kind<k8s.V1Role> = kind(RBAC, "Role", "Namespaced");
export const RoleBinding: Kind<k8s.V1RoleBinding> = kind(RBAC, "RoleBinding", "Namespaced");
export const ClusterRole: Kind<k8s.V1ClusterRole> = kind(RBAC, "ClusterRole", "Cluster");
export const ClusterRoleBinding: Kind<k8s.V1ClusterRoleBinding> = kind(
  RBAC,
  "ClusterRoleBinding",
  "Cluster",
);
export const CustomResourceDefinition: Kind<k8s.V1CustomResourceDefinition> = kind(
  "apiextensions.k8s.io",
  "CustomResourceDefinition",
  "Cluster",
  "crd",
);
export const ValidatingWebhookConfiguration: Kind<k8s.V1ValidatingWebhookConfiguration> = kind(
  "admissionregistration.k8s.io",
  "ValidatingWebhookConfiguration",
  "Cluster",
);
export const MutatingWebhookConfiguration: Kind<k8s.V1MutatingWebhookConfiguration> = kind(
  "admissionregistration.k8s.io",
  "MutatingWebhookConfiguration",
  "Cluster",
);

/** True for the core `Secret` kind, however it was described. */
export function isSecret(resource: Pick<Resource, "group" | "plural">): boolean {
  return resource.group === "" && resource.plural === "secrets";
}
