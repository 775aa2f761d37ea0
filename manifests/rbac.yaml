apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-admission
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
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
  name: kubeloop-admission
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-admission
subjects:
  - kind: ServiceAccount
    name: kubeloop-admission
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - kubeloop-admission-tls
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubeloop-admission
  namespace: kubeloop-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubeloop-admission
subjects:
  - kind: ServiceAccount
    name: kubeloop-admission
    namespace: kubeloop-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubeloop-bridge
  namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-bridge
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-worker
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubeloop-dashboard
  namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-dashboard
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-dashboard
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-dashboard
subjects:
  - kind: ServiceAccount
    name: kubeloop-dashboard
    namespace: kubeloop-system
