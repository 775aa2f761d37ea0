import { randomUUID } from "node:crypto";
import { type Call, type Reply, Service } from "./service.ts";

export const TENANT = "7e7a0000-0000-4000-8000-000000000001";
export const SYSTEM_IDENTITY = "system";
export const IDENTITY_HEADER = "not-a-real-header";
export const WORKER_ASSERTION = "not-a-real-federated-token";

/** The `sub` of a service account's token, if it is meant for Azure. */
function subjectOf(assertion: string) {
  if (assertion === WORKER_ASSERTION) return "worker";
  const claims = JSON.parse(Buffer.from(assertion.split(".")[1]!, "base64url").toString());
  return claims.aud.includes("api://AzureADTokenExchange") && claims.sub;
}

/** Entra ID's token endpoint, and a managed identity endpoint as App Service has it. */
export class Identity extends Service {
  /** By client id. */
  readonly clients = new Map<string, { secret?: string; subject?: string; managed?: boolean }>([
    [SYSTEM_IDENTITY, { managed: true }],
  ]);
  readonly tokens = new Map<string, { clientId: string; resource: string }>();

  /** Who a request's bearer token says it is from, if the token is for this resource. */
  caller({ headers }: Call, resource: string) {
    const token = this.tokens.get(headers.authorization?.replace("Bearer ", "") ?? "");
    return token?.resource === resource ? token.clientId : "";
  }

  answer({ url, headers, body }: Call): Reply {
    const base = `${url.origin}/${TENANT}`;
    if (url.pathname === `/${TENANT}/v2.0/.well-known/openid-configuration`) {
      const endpoints = {
        token_endpoint: `${base}/oauth2/v2.0/token`,
        authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
        issuer: `${base}/v2.0`,
        jwks_uri: `${base}/keys`,
      };
      return { status: 200, body: endpoints };
    }
    if (url.pathname === "/managed" && headers["x-identity-header"] === IDENTITY_HEADER) {
      const clientId = url.searchParams.get("client_id") ?? SYSTEM_IDENTITY;
      return this.#issue(
        this.clients.get(clientId)?.managed,
        clientId,
        url.searchParams.get("resource")!,
      );
    }
    if (url.pathname !== `/${TENANT}/oauth2/v2.0/token`) return { status: 404 };
    const form = Object.fromEntries(new URLSearchParams(body));
    const client = this.clients.get(form.client_id!);
    const proven = form.client_assertion
      ? client?.subject === subjectOf(form.client_assertion)
      : !!form.client_secret && client?.secret === form.client_secret;
    return this.#issue(proven, form.client_id!, form.scope!.replace("/.default", ""), body);
  }

  #issue(proven: boolean | undefined, clientId: string, resource: string, sent = ""): Reply {
    if (!proven) {
      // Like the real one, it repeats some of what it was sent.
      return {
        status: 401,
        body: { error: "invalid_client", error_description: `AADSTS7000215: ${sent}` },
      };
    }
    const token = `token-${randomUUID()}`;
    this.tokens.set(token, { clientId, resource });
    const expires = { expires_in: 3600, expires_on: String(Math.floor(Date.now() / 1000) + 3600) };
    return {
      status: 200,
      body: { token_type: "Bearer", access_token: token, resource, ...expires },
    };
  }
}
