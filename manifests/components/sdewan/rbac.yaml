apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-sdewan-admission
rules:
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
      - clusterroles
      - rolebindings
      - clusterrolebindings
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-sdewan-admission
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-sdewan-admission
subjects:
  - kind: ServiceAccount
    name: kubeloop-admission
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-sdewan-bridge
rules:
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - sdewanapplications
      - mwan3policies
      - mwan3rules
      - firewallzones
      - firewallrules
      - firewallforwardings
      - firewallsnats
      - firewalldnats
      - ipsecproposals
      - ipsechosts
      - ipsecsites
      - networkfirewallrules
      - cnfnats
      - cnfroutes
      - cnfrouterules
      - cnfservices
      - cnflocalservices
      - cnfhubsites
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-sdewan-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-sdewan-bridge
subjects:
  - kind: ServiceAccount
    name: kubeloop-bridge
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeloop-sdewan-worker
  annotations:
    sdewan-bucket-type-permission: '{"*":["*"]}'
rules:
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - sdewanapplications
      - mwan3policies
      - mwan3rules
      - firewallzones
      - firewallrules
      - firewallforwardings
      - firewallsnats
      - firewalldnats
      - ipsecproposals
      - ipsechosts
      - ipsecsites
      - networkfirewallrules
      - cnfrouterules
      - cnfservices
      - cnflocalservices
      - cnfhubsites
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - cnfnats
      - cnfroutes
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - apps
    resources:
      - deployments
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
  - apiGroups:
      - ""
    resources:
      - secrets
      - services
    verbs:
      - get
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - list
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - mwan3policies/status
      - mwan3rules/status
      - firewallzones/status
      - firewallrules/status
      - firewallforwardings/status
      - firewallsnats/status
      - firewalldnats/status
      - ipsecproposals/status
      - ipsechosts/status
      - ipsecsites/status
      - networkfirewallrules/status
      - cnfnats/status
      - cnfroutes/status
      - cnfrouterules/status
      - sdewanapplications/status
      - cnfstatuses/status
      - cnfservices/status
      - cnflocalservices/status
      - cnfhubsites/status
    verbs:
      - patch
      - update
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - cnfstatuses
    verbs:
      - create
      - get
  - apiGroups:
      - batch.sdewan.akraino.org
    resources:
      - cnfservices/finalizers
      - cnflocalservices/finalizers
      - cnfhubsites/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubeloop-sdewan-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubeloop-sdewan-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubeloop-sdewan-worker
  namespace: kubeloop-system
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - create
      - delete
      - list
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubeloop-sdewan-worker
  namespace: kubeloop-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kubeloop-sdewan-worker
subjects:
  - kind: ServiceAccount
    name: kubeloop-worker
    namespace: kubeloop-system
