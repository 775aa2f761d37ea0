apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubeloop
webhooks:
  - name: sdewan-bucket.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-bucket
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - mwan3policies
          - mwan3rules
          - firewallzones
          - firewallrules
          - firewallforwardings
          - firewallsnats
          - firewalldnats
          - ipsecproposals
          - ipsechosts
          - ipsecsites
          - networkfirewallrules
          - cnfnats
          - cnfroutes
          - cnfrouterules
          - sdewanapplications
          - cnfservices
          - cnflocalservices
          - cnfhubsites
          - cnfstatuses
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    objectSelector:
      matchExpressions:
        - key: sdewan-bucket-type
          operator: Exists
  - name: sdewan-label.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-label
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - mwan3policies
          - mwan3rules
          - firewallzones
          - firewallrules
          - firewallforwardings
          - firewallsnats
          - firewalldnats
          - ipsecproposals
          - ipsechosts
          - ipsecsites
          - networkfirewallrules
          - cnfnats
          - cnfroutes
          - cnfrouterules
          - sdewanapplications
          - cnfservices
          - cnflocalservices
          - cnfhubsites
          - cnfstatuses
        operations:
          - UPDATE
      - apiGroups:
          - apps
        apiVersions:
          - v1
        resources:
          - deployments
        operations:
          - UPDATE
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    objectSelector:
      matchExpressions:
        - key: sdewanPurpose
          operator: Exists
  - name: sdewan-spec.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-spec
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - mwan3policies
          - mwan3rules
          - firewallzones
          - firewallrules
          - firewallforwardings
          - firewallsnats
          - firewalldnats
          - ipsecproposals
          - ipsechosts
          - ipsecsites
          - networkfirewallrules
          - cnfnats
          - cnfroutes
          - cnfrouterules
          - sdewanapplications
          - cnfservices
          - cnflocalservices
          - cnfhubsites
        operations:
          - CREATE
          - UPDATE
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
  - name: sdewan-applications.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-applications.hints
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - sdewanapplications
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
  - name: sdewan.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan.hints
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - mwan3policies
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - mwan3rules
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - firewallzones
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - firewallrules
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - firewallforwardings
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - firewallsnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - firewalldnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - ipsecproposals
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - ipsechosts
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - ipsecsites
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - networkfirewallrules
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfroutes
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfrouterules
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - sdewanapplications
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
  - name: sdewan-cnfservice.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnfservice.hints
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfservices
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
  - name: sdewan-cnfservice.owned.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnfservice.owned
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfroutes
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    objectSelector:
      matchLabels:
        kubeloop.io/controller: sdewan-cnfservice
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: sdewan-cnflocalservice.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnflocalservice.hints
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnflocalservices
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
  - name: sdewan-cnflocalservice.owned.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnflocalservice.owned
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfroutes
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    objectSelector:
      matchLabels:
        kubeloop.io/controller: sdewan-cnflocalservice
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
  - name: sdewan-cnfhubsite.hints.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnfhubsite.hints
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfhubsites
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
  - name: sdewan-cnfhubsite.owned.kubeloop.kubeloop.io
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: kubeloop-admission
        namespace: kubeloop-system
        path: /webhooks/sdewan-cnfhubsite.owned
    rules:
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfnats
        operations:
          - CREATE
          - UPDATE
          - DELETE
      - apiGroups:
          - batch.sdewan.akraino.org
        apiVersions:
          - v1alpha1
        resources:
          - cnfroutes
        operations:
          - CREATE
          - UPDATE
          - DELETE
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 2
    objectSelector:
      matchLabels:
        kubeloop.io/controller: sdewan-cnfhubsite
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kubeloop-system
