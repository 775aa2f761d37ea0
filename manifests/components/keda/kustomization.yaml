apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - keda.yaml
patches:
  - target:
      kind: Deployment
      labelSelector: app.kubernetes.io/component in (worker)
    patch: |
      - op: remove
        path: /spec/replicas
