apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azureappconfigurationproviders.azconfig.io
spec:
  group: azconfig.io
  scope: Namespaced
  names:
    kind: AzureAppConfigurationProvider
    plural: azureappconfigurationproviders
    singular: azureappconfigurationprovider
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: date
          name: Synced
          jsonPath: .status.lastSyncTime
        - type: string
          name: Message
          jsonPath: .status.message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - target
              properties:
                endpoint:
                  description: The store's URL. Set this or connectionStringReference.
                  type: string
                connectionStringReference:
                  description: A Secret with the store's connection string.
                  type: string
                auth:
                  type: object
                  properties:
                    servicePrincipalReference:
                      description: A Secret with a client id, secret and tenant.
                      type: string
                    managedIdentityClientId:
                      description: A user-assigned identity of the workers' host.
                      type: string
                    workloadIdentity:
                      type: object
                      properties:
                        serviceAccountName:
                          description: A ServiceAccount that is federated with an identity.
                          type: string
                        managedIdentityClientId:
                          type: string
                        managedIdentityClientIdReference:
                          type: object
                          required:
                            - configMap
                            - key
                          properties:
                            configMap:
                              type: string
                            key:
                              type: string
                replicaDiscoveryEnabled:
                  default: true
                  type: boolean
                loadBalancingEnabled:
                  default: false
                  type: boolean
                target:
                  type: object
                  required:
                    - configMapName
                  properties:
                    configMapName:
                      type: string
                      minLength: 1
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    configMapData:
                      type: object
                      properties:
                        type:
                          default: default
                          type: string
                          enum:
                            - default
                            - json
                            - yaml
                            - properties
                        key:
                          description: The file's name, for every type but default.
                          type: string
                        separator:
                          description: Splits keys into a tree.
                          type: string
                          minLength: 1
                          maxLength: 50
                configuration:
                  type: object
                  properties:
                    selectors:
                      description: Read in order; the last setting wins.
                      type: array
                      items:
                        type: object
                        properties:
                          keyFilter:
                            type: string
                          labelFilter:
                            description: "Default: settings that have no label."
                            type: string
                          tagFilters:
                            maxItems: 5
                            type: array
                            items:
                              type: string
                              pattern: ^[^=]+=[^=]*$
                          snapshotName:
                            type: string
                    trimKeyPrefixes:
                      description: The first match is removed.
                      type: array
                      items:
                        type: string
                    refresh:
                      type: object
                      properties:
                        enabled:
                          default: false
                          type: boolean
                        interval:
                          default: 30s
                          type: string
                        monitoring:
                          type: object
                          required:
                            - keyValues
                          properties:
                            keyValues:
                              minItems: 1
                              type: array
                              items:
                                type: object
                                required:
                                  - key
                                properties:
                                  key:
                                    type: string
                                  label:
                                    default: "\0"
                                    type: string
                secret:
                  type: object
                  required:
                    - target
                  properties:
                    target:
                      type: object
                      required:
                        - secretName
                      properties:
                        secretName:
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        secretData:
                          type: object
                          properties:
                            type:
                              default: default
                              type: string
                              enum:
                                - default
                                - json
                                - yaml
                                - properties
                            key:
                              description: The file's name, for every type but default.
                              type: string
                            separator:
                              description: Splits keys into a tree.
                              type: string
                              minLength: 1
                              maxLength: 50
                    auth:
                      type: object
                      properties:
                        servicePrincipalReference:
                          description: A Secret with a client id, secret and tenant.
                          type: string
                        managedIdentityClientId:
                          description: A user-assigned identity of the workers' host.
                          type: string
                        workloadIdentity:
                          type: object
                          properties:
                            serviceAccountName:
                              description: A ServiceAccount that is federated with an identity.
                              type: string
                            managedIdentityClientId:
                              type: string
                            managedIdentityClientIdReference:
                              type: object
                              required:
                                - configMap
                                - key
                              properties:
                                configMap:
                                  type: string
                                key:
                                  type: string
                        keyVaults:
                          type: array
                          items:
                            type: object
                            required:
                              - uri
                            properties:
                              servicePrincipalReference:
                                description: A Secret with a client id, secret and tenant.
                                type: string
                              managedIdentityClientId:
                                description: A user-assigned identity of the workers' host.
                                type: string
                              workloadIdentity:
                                type: object
                                properties:
                                  serviceAccountName:
                                    description: A ServiceAccount that is federated with an identity.
                                    type: string
                                  managedIdentityClientId:
                                    type: string
                                  managedIdentityClientIdReference:
                                    type: object
                                    required:
                                      - configMap
                                      - key
                                    properties:
                                      configMap:
                                        type: string
                                      key:
                                        type: string
                              uri:
                                type: string
                    refresh:
                      type: object
                      required:
                        - interval
                      properties:
                        enabled:
                          default: false
                          type: boolean
                        interval:
                          type: string
                featureFlag:
                  type: object
                  properties:
                    selectors:
                      description: Read in order; the last setting wins.
                      type: array
                      items:
                        type: object
                        properties:
                          keyFilter:
                            type: string
                          labelFilter:
                            description: "Default: settings that have no label."
                            type: string
                          tagFilters:
                            maxItems: 5
                            type: array
                            items:
                              type: string
                              pattern: ^[^=]+=[^=]*$
                          snapshotName:
                            type: string
                    refresh:
                      type: object
                      properties:
                        enabled:
                          default: false
                          type: boolean
                        interval:
                          default: 30s
                          type: string
            status:
              type: object
              properties:
                phase:
                  description: Complete, Failed, or UpdateFailed when older data is still in place.
                  type: string
                message:
                  type: string
                lastReconcileTime:
                  type: string
                  format: date-time
                lastSyncTime:
                  type: string
                  format: date-time
                refreshStatus:
                  type: object
                  properties:
                    lastKeyValueRefreshTime:
                      type: string
                      format: date-time
                    lastFeatureFlagRefreshTime:
                      type: string
                      format: date-time
                    lastKeyVaultReferenceRefreshTime:
                      type: string
                      format: date-time
          required:
            - spec
