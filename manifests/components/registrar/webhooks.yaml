apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: registrar.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/registrar.hints
    rules:
      - apiGroups:
          - operator.gardener.cloud
        apiVersions:
          - v1alpha1
        resources:
          - gardens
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
    matchConditions:
      - name: not-an-immediate-delete
        expression: request.operation != 'DELETE' || has(oldObject.metadata.finalizers)
  - name: garden-reference.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/garden-reference.hints
    rules:
      - apiGroups:
          - operator.gardener.cloud
        apiVersions:
          - v1alpha1
        resources:
          - gardens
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
    matchConditions:
      - name: not-an-immediate-delete
        expression: request.operation != 'DELETE' || has(oldObject.metadata.finalizers)
  - name: vpa-eviction-requirements.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/vpa-eviction-requirements.hints
    rules:
      - apiGroups:
          - autoscaling.k8s.io
        apiVersions:
          - v1
        resources:
          - verticalpodautoscalers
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
