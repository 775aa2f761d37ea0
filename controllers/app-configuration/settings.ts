import * as z from "zod";

function suffixes(...defaults: string[]): z.ZodDefault<z.ZodArray<z.ZodString>> {
  const host = /^[a-z0-9-]+(\.[a-z0-9-]+)*(:\d+)?$/;
  return z
    .array(z.string().regex(host, 'expected a domain such as "azconfig.io"'))
    .default(defaults);
}

/** What whoever installs the controller decides, and a resource's author cannot. */
export const settingsSchema = z.object({
  storeHosts: suffixes(
    "azconfig.io",
    "appconfig.azure.com",
    "azconfig.azure.us",
    "appconfig.azure.us",
    "azconfig.azure.cn",
    "appconfig.azure.cn",
  ).describe("Domains that a store may be in"),
  vaultHosts: suffixes("vault.azure.net", "vault.usgovcloudapi.net", "vault.azure.cn").describe(
    "Domains that a vault may be in",
  ),
  sharedIdentityNamespaces: z
    .array(z.string())
    .default([])
    .describe("Namespaces that may use the workers' own Azure identities; * for all"),
  workloadIdentity: z.boolean().default(true).describe("Whether workloadIdentity may be used"),
  audience: z.url().optional().describe("The audience of store tokens. Default: by the host"),
  dnsServers: z
    .array(z.string().regex(/^[\d.:a-fA-F[\]]+$/, "expected an IP address, with or without a port"))
    .default([])
    .describe("Servers to ask for replicas. Default: the system's"),
});

export type Settings = z.output<typeof settingsSchema>;

/** Why a worker must not connect to this URL, if it must not. It never repeats a path or password. */
export function endpointProblem(
  text: string,
  list: "storeHosts" | "vaultHosts",
  settings: Settings,
): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" || url.href !== `${url.origin}/`)
    return "expected https://<host>, with no path, query or user";
  const allowed = settings[list];
  if (allowed.some((domain) => `.${url.host}`.endsWith(`.${domain}`))) return undefined;
  return `the host ${url.host.slice(0, 253)} is outside ${allowed.join(", ")}. Correct it, or add its domain to the setting app-configuration.${list}`;
}

/** Why this namespace must not borrow the workers' identities, if it must not. */
export function sharingProblem(namespace: string, settings: Settings): string | undefined {
  if (settings.sharedIdentityNamespaces.some((name) => name === "*" || name === namespace))
    return undefined;
  return `the namespace ${namespace} may not use the controller's own identities. Use servicePrincipalReference or workloadIdentity.serviceAccountName, or add the namespace to the setting app-configuration.sharedIdentityNamespaces`;
}
