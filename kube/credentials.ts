import { readFile } from "node:fs/promises";

/** Where the API server is, and how to prove who we are. */
export interface Credentials {
  server: string;
  tls: {
    ca?: string;
    cert?: string;
    key?: string;
    servername?: string;
    rejectUnauthorized?: boolean;
  };
  headers: Record<string, string>;
  proxyUrl?: string;
}

/** Asked once a minute, and at once (with `rejected`) after a 401. Never twice at a time. */
export type CredentialSource = (rejected: boolean) => Promise<Credentials>;

/** The `authorization` header for a token that something else keeps fresh in a file. */
export async function bearerFromFile(path: string): Promise<string> {
  return `Bearer ${(await readFile(path, "utf8")).trim()}`;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The credentials that Kubernetes gives a pod. */
export function inCluster(host: string, port: string): CredentialSource {
  return async () => ({
    server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
    tls: { ca: await readFile(`${SERVICE_ACCOUNT}/ca.crt`, "utf8") },
    headers: { authorization: await bearerFromFile(`${SERVICE_ACCOUNT}/token`) },
  });
}
