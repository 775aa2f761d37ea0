apiVersion: v1
kind: Secret
metadata:
  name: kubeloop-admission-tls
  namespace: kubeloop-system
