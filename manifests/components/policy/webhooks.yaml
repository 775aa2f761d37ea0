apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: policy-enforce.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-enforce
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-advise.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-advise
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-check.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-check
    rules:
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v1
        resources:
          - clusterpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v1
        resources:
          - policies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - validatingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedvalidatingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - mutatingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedmutatingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - generatingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedgeneratingpolicies
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v2
        resources:
          - policyexceptions
        operations:
          - CREATE
          - UPDATE
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - policyexceptions
        operations:
          - CREATE
          - UPDATE
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
  - name: policy-clusterpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-clusterpolicy.hints
    rules:
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v1
        resources:
          - clusterpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-policy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-policy.hints
    rules:
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v1
        resources:
          - policies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-validatingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-validatingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - validatingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-namespacedvalidatingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-namespacedvalidatingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedvalidatingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-mutatingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-mutatingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - mutatingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-namespacedmutatingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-namespacedmutatingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedmutatingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-generatingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-generatingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - generatingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-namespacedgeneratingpolicy.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-namespacedgeneratingpolicy.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - namespacedgeneratingpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-policyexception.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-policyexception.hints
    rules:
      - apiGroups:
          - kyverno.io
        apiVersions:
          - v2
        resources:
          - policyexceptions
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-celpolicyexception.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-celpolicyexception.hints
    rules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - v1
        resources:
          - policyexceptions
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-report.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-report.hints
    rules:
      - apiGroups:
          - wgpolicyk8s.io
        apiVersions:
          - v1alpha2
        resources:
          - policyreports
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - wgpolicyk8s.io
        apiVersions:
          - v1alpha2
        resources:
          - clusterpolicyreports
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: policy-mutate.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-mutate
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-mutate-open.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-mutate-open
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-reinvoke.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-reinvoke
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: policy-reinvoke-open.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/policy-reinvoke-open
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-public
            - kube-node-lease
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
