import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { issueCertificate } from "../../functions/admission/issue.ts";
import { accountOf, type Installed } from "../../functions/configure.ts";
import { permissionsOf } from "../../functions/permissions.ts";
import { FUNCTIONS } from "../../functions/settings.ts";
import { missingPermissions } from "../../kube/access.ts";
import type { Client } from "../../operator/client.ts";
import { crdOf, type Manifest } from "../../operator/crd.ts";
import { isApiError, SetupError } from "../../operator/errors.ts";
import { Namespace, ServiceAccount } from "../../operator/kinds.ts";
import { qualifiedName } from "../../operator/resource.ts";
import { rolesOf, serviceAccountOf } from "../manifests/rbac.ts";
import { type AdmissionAddress, webhookConfigurations } from "../manifests/webhooks.ts";
import { waitFor } from "../wait.ts";
import { type Access, apiFor, writeKubeconfig } from "./control-plane.ts";

/** Applies manifests in order. Those with no namespace go to `default`, if their kind needs one. */
export async function applyAll(client: Client, manifests: readonly Manifest[]): Promise<void> {
  const versions = [...new Set(manifests.map(({ apiVersion }) => apiVersion))];
  const served = (await Promise.all(versions.map((version) => client.discover(version)))).flat();
  for (const manifest of manifests) {
    const { apiVersion, kind: name, metadata } = manifest;
    const kind = served.find(
      (candidate) => candidate.apiVersion === apiVersion && candidate.kind === name,
    );
    if (!kind)
      throw new SetupError(
        `${name} ${metadata.name} cannot be applied: the cluster does not serve ${name} in ${apiVersion}.`,
      );
    const namespace = kind.scope === "Namespaced" ? (metadata.namespace ?? "default") : undefined;
    await client
      .apply(kind, { ...manifest, metadata: { ...metadata, namespace } })
      .catch((error: unknown) => {
        throw isApiError(error, 400, 403, 422)
          ? new SetupError(`${name} ${metadata.name} was refused. ${error.message}`, {
              cause: error,
            })
          : error;
      });
  }
}

/** Installs an operator's CRDs, and waits until they are served. */
export async function installCrds(
  client: Client,
  { resources }: Pick<Installed, "resources">,
): Promise<void> {
  await applyAll(client, resources.map(crdOf));
  for (const kind of resources) {
    const served = async (): Promise<unknown> =>
      (await client.serves(kind)) && client.metadataPages(kind)[Symbol.asyncIterator]().next();
    await waitFor(served, { what: `${qualifiedName(kind)} to be served` });
  }
}

const tokenRequest = z.object({ status: z.object({ token: z.string() }) });

/**
 * Creates the generated service accounts and roles, and a kubeconfig with a context for each
 * function. Running under those makes a missing verb fail here, and not first in production.
 */
export async function installAccounts(
  client: Client,
  access: Access,
  operator: Installed,
  kubeconfig: string,
  tlsSecret?: string,
): Promise<void> {
  await client.apply(Namespace, { metadata: { name: operator.namespace } });
  const existing = new Set(
    (await client.listMetadata(Namespace)).map(({ metadata }) => metadata.name),
  );
  const tokens = await Promise.all(
    FUNCTIONS.map(async (fn) => {
      // A Role needs its namespace, and creating that is the user's business. So the rule is widened.
      const permissions = permissionsOf(operator, fn, tlsSecret).map((rule) =>
        existing.has(rule.namespace ?? "") ? rule : { ...rule, namespace: undefined },
      );
      await applyAll(client, [
        serviceAccountOf(operator, fn),
        ...rolesOf(operator, fn, { permissions }),
      ]);
      const account = { namespace: operator.namespace, name: accountOf(operator, fn) };
      const answer = await client.createSubresource(ServiceAccount, account, "token", {
        spec: { expirationSeconds: 365 * 24 * 3600 },
      });
      const { token } = tokenRequest.parse(answer).status;
      const api = apiFor({ ...access, token });
      await waitFor(async () => (await missingPermissions(api, permissions)).length === 0, {
        what: `the ${fn}'s roles to take effect`,
      }).finally(() => api.close());
      return [fn, token] as const;
    }),
  );
  await writeKubeconfig(kubeconfig, access, Object.fromEntries(tokens));
}

/** Issues admission a certificate for loopback, into `dir`, and returns it. */
export async function issueInto(dir: string): Promise<string> {
  const { cert, key } = await issueCertificate(["127.0.0.1"], 365 * 24 * 3600_000);
  await mkdir(dir, { recursive: true });
  await Promise.all([
    writeFile(join(dir, "tls.crt"), cert),
    writeFile(join(dir, "tls.key"), key, { mode: 0o600 }),
  ]);
  return cert;
}

export function registerWebhooks(
  client: Client,
  operator: Installed,
  address: AdmissionAddress,
): Promise<void> {
  return applyAll(client, webhookConfigurations(operator, address));
}
