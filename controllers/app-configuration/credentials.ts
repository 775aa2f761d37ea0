import { AppConfigurationClient } from "@azure/app-configuration";
import type { TokenCredential } from "@azure/identity";
import * as z from "zod";
import {
  ConfigMap,
  type KubeObject,
  messageOf,
  type Resource,
  Secret,
  ServiceAccount,
  secretText,
} from "../../operator/index.ts";
import { CLIENT_OPTIONS } from "./azure.ts";
import { quote, SyncError } from "./errors.ts";
import { isClientId } from "./names.ts";
import type { Auth } from "./provider.ts";
import { endpointProblem, sharingProblem } from "./settings.ts";
import type { Run } from "./state.ts";

const CONNECTION_STRING = "azure_app_configuration_connection_string";
const CLIENT_ID = "azure.workload.identity/client-id";
const TENANT_ID = "azure.workload.identity/tenant-id";
/** The authority is the installation's own choice, so Microsoft need not be asked to vouch for it. */
const IDENTITY_OPTIONS = { ...CLIENT_OPTIONS, disableInstanceDiscovery: true };

const tokenRequest = z.object({ status: z.object({ token: z.string() }) });

async function fetchNamed<T extends KubeObject>(
  run: Run,
  kind: Resource<T>,
  name: string,
): Promise<T> {
  const { namespace } = run.provider.metadata;
  const found = await run.ctx.client.get(kind, { namespace, name });
  if (found) return found;
  throw new SyncError(
    `${kind.kind} ${namespace}/${name} does not exist. Create it, or name another.`,
  );
}

async function secretFields(run: Run, name: string): Promise<(key: string) => string> {
  const secret = await fetchNamed(run, Secret, name);
  return (key) => {
    const value = secretText(secret, key)?.trim();
    if (!value) throw new SyncError(`Secret ${name} has no key ${key}. Add it.`);
    return value;
  };
}

async function forServiceAccount(run: Run, name: string): Promise<TokenCredential> {
  const { metadata } = await fetchNamed(run, ServiceAccount, name);
  const clientId = metadata.annotations?.[CLIENT_ID];
  const tenantId = metadata.annotations?.[TENANT_ID] || process.env.AZURE_TENANT_ID;
  if (!clientId || !tenantId) {
    throw new SyncError(
      `ServiceAccount ${name} has no annotation ${clientId ? TENANT_ID : CLIENT_ID}. Add it.`,
    );
  }
  const { status } = tokenRequest.parse(
    await run.ctx.client.createSubresource(ServiceAccount, metadata, "token", {
      apiVersion: "authentication.k8s.io/v1",
      kind: "TokenRequest",
      spec: { audiences: ["api://AzureADTokenExchange"], expirationSeconds: 600 },
    }),
  );
  const { ClientAssertionCredential } = await import("@azure/identity");
  const assertion = (): Promise<string> => Promise.resolve(status.token);
  return new ClientAssertionCredential(tenantId, clientId, assertion, IDENTITY_OPTIONS);
}

async function referencedClientId(run: Run, configMap: string, key: string): Promise<string> {
  const id = (await fetchNamed(run, ConfigMap, configMap)).data?.[key];
  if (typeof id === "string" && isClientId(id.trim())) return id.trim();
  throw new SyncError(
    `ConfigMap ${configMap} has no UUID under ${quote(key)}. Put the client id there.`,
  );
}

async function build(run: Run, auth: Auth, field: string): Promise<TokenCredential> {
  const { servicePrincipalReference, workloadIdentity, managedIdentityClientId } = auth;
  if (workloadIdentity?.serviceAccountName)
    return forServiceAccount(run, workloadIdentity.serviceAccountName);
  const identity = await import("@azure/identity");
  if (servicePrincipalReference) {
    const secret = await secretFields(run, servicePrincipalReference);
    return new identity.ClientSecretCredential(
      secret("azure_tenant_id"),
      secret("azure_client_id"),
      secret("azure_client_secret"),
      IDENTITY_OPTIONS,
    );
  }

  // Every mode from here on borrows an identity of the worker.
  const problem = sharingProblem(run.provider.metadata.namespace ?? "", run.settings);
  if (problem) throw new SyncError(`${field} names no credential of its own, and ${problem}.`);
  if (!workloadIdentity)
    return new identity.ManagedIdentityCredential({
      ...CLIENT_OPTIONS,
      clientId: managedIdentityClientId,
    });
  if (!process.env.AZURE_FEDERATED_TOKEN_FILE || !process.env.AZURE_TENANT_ID) {
    throw new SyncError(
      `${field} needs workers that have AZURE_FEDERATED_TOKEN_FILE and AZURE_TENANT_ID. Set them, or use serviceAccountName.`,
    );
  }
  const reference = workloadIdentity.managedIdentityClientIdReference;
  const clientId = reference
    ? await referencedClientId(run, reference.configMap, reference.key)
    : workloadIdentity.managedIdentityClientId;
  return new identity.WorkloadIdentityCredential({ ...IDENTITY_OPTIONS, clientId });
}

/**
 * The credential that the spec's `field` describes. It is made anew in each run, so a rotated Secret
 * counts at once. Entra ID's messages quote what they were sent, so only their code is passed on.
 */
export async function credentialFor(
  run: Run,
  field: string,
  auth: Auth = {},
): Promise<TokenCredential> {
  const refuse = (error: unknown): never => {
    const name = error instanceof Error ? error.name : "Error";
    const code = /AADSTS\d+/.exec(messageOf(error))?.[0] ?? name;
    throw new SyncError(
      `No token was issued for ${field} (${code}). Check its tenant, client id and secret or federation.`,
    );
  };
  const credential = await build(run, auth, field);
  return { getToken: (scopes, options) => credential.getToken(scopes, options).catch(refuse) };
}

/** The store's configured endpoint, and a way to reach it or a replica with the same credential. */
export async function storeAccess(
  run: Run,
): Promise<{ primary: string; clientFor: (endpoint: string) => AppConfigurationClient }> {
  const { endpoint = "", connectionStringReference: name, auth } = run.provider.spec;
  if (!name) {
    const credential = await credentialFor(run, "spec.auth", auth);
    const options = { ...CLIENT_OPTIONS, audience: run.settings.audience };
    return {
      primary: new URL(endpoint).origin,
      clientFor: (url) => new AppConfigurationClient(url, credential, options),
    };
  }
  const parts = (await secretFields(run, name))(CONNECTION_STRING).split(";");
  const [url = "", id, secret] = ["Endpoint=", "Id=", "Secret="].map((prefix) =>
    parts.find((part) => part.startsWith(prefix))?.slice(prefix.length),
  );
  const problem =
    url && /^[!-~]+$/.test(id ?? "") && z.base64().min(1).safeParse(secret).success
      ? endpointProblem(url, "storeHosts", run.settings)
      : "expected Endpoint=<url>;Id=<id>;Secret=<base64>";
  if (problem)
    throw new SyncError(`The connection string in Secret ${name} is refused: ${problem}.`);
  return {
    primary: new URL(url).origin,
    clientFor: (at) =>
      new AppConfigurationClient(`Endpoint=${at};Id=${id};Secret=${secret}`, CLIENT_OPTIONS),
  };
}
