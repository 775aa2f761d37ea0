apiVersion: v1
kind: Namespace
metadata:
  name: kubeloop-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
