apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: validate-azureappconfigurationproviders.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/validate-azureappconfigurationproviders
    rules:
      - apiGroups:
          - azconfig.io
        apiVersions:
          - v1
        resources:
          - azureappconfigurationproviders
        operations:
          - CREATE
          - UPDATE
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: app-configuration.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/app-configuration.hints
    rules:
      - apiGroups:
          - azconfig.io
        apiVersions:
          - v1
        resources:
          - azureappconfigurationproviders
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
  - name: app-configuration.owned.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/app-configuration.owned
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - configmaps
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    objectSelector:
      matchLabels:
        kubeloop.io/controller: app-configuration
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
