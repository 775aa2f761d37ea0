apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubeloop-vpc-resources-admission
  namespace: kube-system
rules:
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - vpc-resource-controller
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - amazon-vpc-cni
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubeloop-vpc-resources-admission
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubeloop-vpc-resources-admission
subjects:
  - kind: ServiceAccount
    name: kubeloop-admission
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubeloop-vpc-resources-bridge
  namespace: kube-system
rules:
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - vpc-resource-controller
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - amazon-vpc-cni
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubeloop-vpc-resources-bridge
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubeloop-vpc-resources-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-vpc-resources-bridge
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
      - pods
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-vpc-resources-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-vpc-resources-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubeloop-vpc-resources-worker
  namespace: kube-system
rules:
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - vpc-resource-controller
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - amazon-vpc-cni
    verbs:
      - get
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubeloop-vpc-resources-worker
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubeloop-vpc-resources-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-vpc-resources-worker
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - ""
    resources:
      - nodes/status
    verbs:
      - patch
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-vpc-resources-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-vpc-resources-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
