apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-policy-admission
rules:
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - pods
      - services
      - configmaps
      - namespaces
      - nodes
      - serviceaccounts
      - persistentvolumes
      - persistentvolumeclaims
      - replicationcontrollers
      - resourcequotas
      - limitranges
      - endpoints
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - autoscaling
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - policy
    resources:
      - "*"
      - poddisruptionbudgets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - "*"
      - networkpolicies
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - scheduling.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - storage.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kyverno.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kyverno.io
    resources:
      - clusterpolicies
      - policies
      - policyexceptions
    verbs:
      - list
      - watch
  - apiGroups:
      - policies.kyverno.io
    resources:
      - validatingpolicies
      - namespacedvalidatingpolicies
      - mutatingpolicies
      - namespacedmutatingpolicies
      - generatingpolicies
      - namespacedgeneratingpolicies
      - policyexceptions
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-policy-admission
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-policy-admission
subjects:
  - kind: ServiceAccount
    name: kubeloop-admission
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-policy-bridge
rules:
  - apiGroups:
      - kyverno.io
    resources:
      - clusterpolicies
      - policies
      - policyexceptions
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - policies.kyverno.io
    resources:
      - validatingpolicies
      - namespacedvalidatingpolicies
      - mutatingpolicies
      - namespacedmutatingpolicies
      - generatingpolicies
      - namespacedgeneratingpolicies
      - policyexceptions
    verbs:
      - list
      - watch
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - list
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    verbs:
      - list
      - watch
  - apiGroups:
      - wgpolicyk8s.io
    resources:
      - policyreports
      - clusterpolicyreports
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
      - services
      - configmaps
      - namespaces
      - nodes
      - serviceaccounts
      - persistentvolumes
      - persistentvolumeclaims
      - replicationcontrollers
      - resourcequotas
      - limitranges
      - endpoints
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - autoscaling
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - policy
    resources:
      - "*"
      - poddisruptionbudgets
    verbs:
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - "*"
      - networkpolicies
    verbs:
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - scheduling.k8s.io
    resources:
      - "*"
    verbs:
      - list
      - watch
  - apiGroups:
      - storage.k8s.io
    resources:
      - "*"
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-policy-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-policy-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-policy-worker
rules:
  - apiGroups:
      - kyverno.io
    resources:
      - clusterpolicies
      - policies
      - policyexceptions
    verbs:
      - get
      - list
  - apiGroups:
      - kyverno.io
    resources:
      - clusterpolicies/status
      - policies/status
      - policyexceptions/status
    verbs:
      - patch
      - update
  - apiGroups:
      - policies.kyverno.io
    resources:
      - validatingpolicies
      - namespacedvalidatingpolicies
      - mutatingpolicies
      - namespacedmutatingpolicies
      - generatingpolicies
      - namespacedgeneratingpolicies
      - policyexceptions
    verbs:
      - get
      - list
  - apiGroups:
      - policies.kyverno.io
    resources:
      - validatingpolicies/status
      - namespacedvalidatingpolicies/status
      - mutatingpolicies/status
      - namespacedmutatingpolicies/status
      - generatingpolicies/status
      - namespacedgeneratingpolicies/status
      - policyexceptions/status
    verbs:
      - patch
      - update
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - get
      - list
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    verbs:
      - get
      - list
  - apiGroups:
      - wgpolicyk8s.io
    resources:
      - policyreports
      - clusterpolicyreports
    verbs:
      - create
      - delete
      - get
      - list
      - update
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - pods
      - services
      - namespaces
      - nodes
      - serviceaccounts
      - persistentvolumes
      - persistentvolumeclaims
      - replicationcontrollers
      - endpoints
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
      - resourcequotas
      - limitranges
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - apps
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - autoscaling
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - policy
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - scheduling.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - storage.k8s.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kyverno.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - networkpolicies
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    resourceNames:
      - kubeloop
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-policy-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-policy-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
