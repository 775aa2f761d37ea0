import { type JsonMap, mapAt, textAt } from "../../controllers/policy/values/json.ts";
import { groupVersionOf } from "../../operator/index.ts";

const KINDS = new Map(
  Object.entries({
    "": ["Namespace", "Node", "PersistentVolume"],
    "admissionregistration.k8s.io": [
      "MutatingWebhookConfiguration",
      "ValidatingWebhookConfiguration",
      "MutatingAdmissionPolicy",
      "MutatingAdmissionPolicyBinding",
      "ValidatingAdmissionPolicy",
      "ValidatingAdmissionPolicyBinding",
    ],
    "apiextensions.k8s.io": ["CustomResourceDefinition"],
    "apiregistration.k8s.io": ["APIService"],
    "certificates.k8s.io": ["CertificateSigningRequest"],
    "flowcontrol.apiserver.k8s.io": ["FlowSchema", "PriorityLevelConfiguration"],
    "kyverno.io": ["ClusterPolicy", "GlobalContextEntry"],
    "networking.k8s.io": ["IngressClass", "IPAddress", "ServiceCIDR"],
    "node.k8s.io": ["RuntimeClass"],
    "rbac.authorization.k8s.io": ["ClusterRole", "ClusterRoleBinding"],
    "scheduling.k8s.io": ["PriorityClass"],
    "storage.k8s.io": ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"],
  }),
);

/** Drops the namespace from the kinds that are known to have none, as the API server does. */
export function withTrueScope(object: JsonMap): JsonMap {
  const { group } = groupVersionOf(textAt(object, "apiVersion"));
  if (!KINDS.get(group)?.includes(textAt(object, "kind"))) return object;
  const { namespace: _, ...metadata } = mapAt(object, "metadata");
  return { ...object, metadata };
}
