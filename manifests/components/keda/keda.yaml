apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: worker
spec:
  secretTargetRef:
    - parameter: token
      name: kubeloop
      key: token
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: kubeloop-worker
  namespace: kubeloop-system
  labels:
    app.kubernetes.io/name: kubeloop
    app.kubernetes.io/component: worker
spec:
  scaleTargetRef:
    name: kubeloop-worker
  minReplicaCount: 1
  maxReplicaCount: 10
  pollingInterval: 10
  triggers:
    - type: metrics-api
      metadata:
        url: http://kubeloop-dashboard.kubeloop-system.svc:8080/backlog
        valueLocation: backlog
        targetValue: "100"
        authMode: bearer
      authenticationRef:
        name: kubeloop-worker
