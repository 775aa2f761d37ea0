import * as z from "zod";
import { defineResource, type ObjectOf } from "../../operator/index.ts";

/** A DNS-1123 subdomain, which is what Kubernetes wants of a ConfigMap's or a Secret's name. */
export const OBJECT_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
/** How the store spells "no label". */
export const NO_LABEL = "\0";

const text = z.string().optional();
const time = z.string().meta({ format: "date-time" }).optional();
const off = z.boolean().default(false);
const targetName = z.string().min(1).max(253).meta({ pattern: OBJECT_NAME.source });

const auth = z.object({
  servicePrincipalReference: text.describe("A Secret with a client id, secret and tenant."),
  managedIdentityClientId: text.describe("A user-assigned identity of the workers' host."),
  workloadIdentity: z
    .object({
      serviceAccountName: text.describe("A ServiceAccount that is federated with an identity."),
      managedIdentityClientId: text,
      managedIdentityClientIdReference: z
        .object({ configMap: z.string(), key: z.string() })
        .optional(),
    })
    .optional(),
});

const dataOptions = z.object({
  type: z.enum(["default", "json", "yaml", "properties"]).default("default"),
  key: text.describe("The file's name, for every type but default."),
  separator: z.string().min(1).max(50).optional().describe("Splits keys into a tree."),
});

const selector = z.object({
  keyFilter: text,
  labelFilter: text.describe("Default: settings that have no label."),
  tagFilters: z
    .array(z.string().regex(/^[^=]+=[^=]*$/, "expected name=value"))
    .max(5)
    .optional(),
  snapshotName: text,
});
const selectors = z.array(selector).optional().describe("Read in order; the last setting wins.");
const refresh = z.object({ enabled: off, interval: z.string().default("30s") });
const sentinel = z.object({ key: z.string(), label: z.string().default(NO_LABEL) });

/**
 * The shape only, no stricter than the CRD of Azure's provider. Whatever that one stores therefore
 * reaches the reconcile, which can say in the status what is wrong. The rest is in `rules.ts`.
 */
export const Provider = defineResource({
  group: "azconfig.io",
  version: "v1",
  kind: "AzureAppConfigurationProvider",
  standardStatus: false,
  columns: [
    { name: "Phase", jsonPath: ".status.phase" },
    { name: "Synced", jsonPath: ".status.lastSyncTime", type: "date" },
    { name: "Message", jsonPath: ".status.message", priority: 1 },
  ],
  spec: z.object({
    endpoint: text.describe("The store's URL. Set this or connectionStringReference."),
    connectionStringReference: text.describe("A Secret with the store's connection string."),
    auth: auth.optional(),
    replicaDiscoveryEnabled: z.boolean().default(true),
    loadBalancingEnabled: off,
    target: z.object({ configMapName: targetName, configMapData: dataOptions.optional() }),
    configuration: z
      .object({
        selectors,
        trimKeyPrefixes: z.array(z.string()).optional().describe("The first match is removed."),
        refresh: refresh
          .extend({ monitoring: z.object({ keyValues: z.array(sentinel).min(1) }).optional() })
          .optional(),
      })
      .optional(),
    secret: z
      .object({
        target: z.object({ secretName: targetName, secretData: dataOptions.optional() }),
        auth: auth
          .extend({ keyVaults: z.array(auth.extend({ uri: z.string() })).optional() })
          .optional(),
        refresh: z.object({ enabled: off, interval: z.string() }).optional(),
      })
      .optional(),
    featureFlag: z.object({ selectors, refresh: refresh.optional() }).optional(),
  }),
  status: z.object({
    phase: text.describe("Complete, Failed, or UpdateFailed when older data is still in place."),
    message: text,
    lastReconcileTime: time,
    lastSyncTime: time,
    refreshStatus: z.object({
      lastKeyValueRefreshTime: time,
      lastFeatureFlagRefreshTime: time,
      lastKeyVaultReferenceRefreshTime: time,
    }),
  }),
});

export type Provider = ObjectOf<typeof Provider>;
export type Spec = Provider["spec"];
export type Auth = z.output<typeof auth>;
export type DataOptions = z.output<typeof dataOptions>;
export type Selector = z.output<typeof selector>;
export type Sentinel = z.output<typeof sentinel>;
