apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - crds.yaml
  - rbac.yaml
patches:
  - target:
      kind: Deployment
      labelSelector: app.kubernetes.io/component in (admission,bridge,worker,dashboard)
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --controllers=policy
  - path: webhooks.yaml
