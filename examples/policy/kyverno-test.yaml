apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata:
  name: example
policies: [policies.yaml]
resources: [pods.yaml]
results:
  - policy: pinned-images
    rule: no-latest
    resources: [pinned]
    result: pass
  - policy: pinned-images
    rule: no-latest
    resources: [floating]
    result: fail
  - policy: default-team
    rule: from-namespace
    resources: [pinned]
    patchedResources: labelled.yaml
    result: pass
