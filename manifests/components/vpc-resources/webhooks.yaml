apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: vpc-pod-address.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/vpc-pod-address
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - pods
          - pods/status
        operations:
          - CREATE
          - UPDATE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    matchConditions:
      - name: has-address
        expression: (object != null && object.metadata.?annotations[?'vpc.amazonaws.com/PrivateIPv4Address'].hasValue()) || (oldObject != null && oldObject.metadata.?annotations[?'vpc.amazonaws.com/PrivateIPv4Address'].hasValue())
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: vpc-pod-resource.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/vpc-pod-resource
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - pods
        operations:
          - CREATE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    matchConditions:
      - name: windows-pod
        expression: object.spec.?os.?name.orValue('') == 'windows' || object.spec.?nodeSelector[?'kubernetes.io/os'].orValue('') == 'windows' || object.spec.?nodeSelector[?'beta.kubernetes.io/os'].orValue('') == 'windows'
