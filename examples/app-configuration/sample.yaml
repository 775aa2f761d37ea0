# The shop's settings and feature flags as one JSON file, and its Key Vault references as a Secret.
# Put in your own store, client id and tenant id.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop
  namespace: default
  annotations:
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
    azure.workload.identity/tenant-id: 00000000-0000-0000-0000-000000000000
---
apiVersion: azconfig.io/v1
kind: AzureAppConfigurationProvider
metadata:
  name: shop
  namespace: default
spec:
  endpoint: https://your-store.azconfig.io
  auth:
    workloadIdentity:
      serviceAccountName: shop
  target:
    configMapName: shop-settings
    configMapData: { type: json, key: settings.json, separator: ":" }
  configuration:
    # Settings labelled production override those with no label.
    selectors:
      - keyFilter: "shop:*"
      - keyFilter: "shop:*"
        labelFilter: production
    trimKeyPrefixes: ["shop:"]
    refresh:
      enabled: true
      interval: 1m
      monitoring:
        keyValues:
          - key: shop:revision
  featureFlag:
    selectors:
      - keyFilter: "*"
    refresh: { enabled: true, interval: 30s }
  secret:
    target:
      secretName: shop-secrets
      secretData: { type: json, key: secrets.json, separator: ":" }
    auth:
      workloadIdentity:
        serviceAccountName: shop
    refresh: { enabled: true, interval: 1h }
