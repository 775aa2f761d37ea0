apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-app-configuration-bridge
rules:
  - apiGroups:
      - azconfig.io
    resources:
      - azureappconfigurationproviders
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
      - secrets
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-app-configuration-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-app-configuration-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-app-configuration-worker
rules:
  - apiGroups:
      - azconfig.io
    resources:
      - azureappconfigurationproviders
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - configmaps
      - secrets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - serviceaccounts/token
    verbs:
      - create
  - apiGroups:
      - azconfig.io
    resources:
      - azureappconfigurationproviders/status
    verbs:
      - patch
      - update
  - apiGroups:
      - azconfig.io
    resources:
      - azureappconfigurationproviders/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-app-configuration-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-app-configuration-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
