import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { KubeConfig } from "@kubernetes/client-node";
import * as z from "zod";
import { messageOf, SetupError } from "../operator/errors.ts";
import { bearerFromFile, type CredentialSource, inCluster } from "./credentials.ts";
import { readDocuments } from "./yaml-file.ts";

interface Loaded {
  config: KubeConfig;
  /** client-node ignores the standard `tokenFile` field. */
  tokenFile: string | undefined;
}

const tokenFiles = z.object({
  users: z
    .array(
      z.object({
        name: z.string(),
        user: z.object({ tokenFile: z.string().optional() }).nullish(),
      }),
    )
    .nullish(),
});

/** Merges the files as kubectl does: the first to define a name wins. */
async function load(files: string[], context: string | undefined): Promise<Loaded> {
  // Loading client-node takes longer than the rest of start-up, and a pod has no need of it.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  const tokenFileOf = new Map<string, string | undefined>();
  for (const file of files) {
    const part = new KubeConfig();
    const [document] = await readDocuments(file);
    if (document === undefined) continue;
    try {
      // Only an extension can nest deeply, and client-node reads none.
      part.loadFromString(
        JSON.stringify(document, (key, value: unknown) =>
          key === "extensions" ? undefined : value,
        ),
      );
      part.makePathsAbsolute(dirname(file));
      for (const { name, user } of tokenFiles.parse(document).users ?? []) {
        if (tokenFileOf.has(name)) continue;
        tokenFileOf.set(name, user?.tokenFile && resolve(dirname(file), user.tokenFile));
      }
    } catch (error) {
      throw new SetupError(
        `The kubeconfig ${file} cannot be read: ${messageOf(error)}. Check it with \`kubectl config view\`.`,
      );
    }
    config.clusters.push(...part.clusters);
    config.users.push(...part.users);
    config.contexts.push(...part.contexts);
    config.currentContext ||= part.currentContext;
  }
  if (context) config.currentContext = context;
  if (!config.getCurrentCluster()) {
    const known = config.contexts.map(({ name }) => name).join(", ") || "none";
    throw new SetupError(
      `The kubeconfig ${files.join(", ")} has no cluster for the context "${config.currentContext ?? ""}". Choose one with --context (it has: ${known}).`,
    );
  }
  return { config, tokenFile: tokenFileOf.get(config.getCurrentUser()?.name ?? "") };
}

function fromFiles(files: string[], context: string | undefined): CredentialSource {
  let loaded: Loaded | undefined;
  return async (rejected) => {
    // A reload also drops client-node's cached exec token. The context is pinned, so that a
    // `kubectl config use-context` meanwhile cannot point us at another cluster.
    if (!loaded || rejected) loaded = await load(files, loaded?.config.currentContext ?? context);
    const { config, tokenFile } = loaded;
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const headers = Object.fromEntries(
      Object.entries(options.headers ?? {}).map(([name, value]) => [
        name.toLowerCase(),
        String(value),
      ]),
    );
    if (options.auth)
      headers.authorization = `Basic ${Buffer.from(options.auth).toString("base64")}`;
    if (tokenFile) headers.authorization = await bearerFromFile(tokenFile);
    const text = (pem: unknown): string | undefined => (pem as Buffer | undefined)?.toString();
    const cluster = config.getCurrentCluster();
    return {
      server: cluster?.server ?? "",
      proxyUrl: cluster?.proxyUrl,
      headers,
      tls: {
        ca: text(options.ca),
        cert: text(options.cert),
        key: text(options.key),
        servername: options.servername,
        rejectUnauthorized: options.rejectUnauthorized,
      },
    };
  };
}

/** Finds credentials where kubectl would: the given files, else `~/.kube/config`, else the pod's. */
export function findCredentials(
  kubeconfig: string | undefined,
  context: string | undefined,
  env: NodeJS.ProcessEnv,
): CredentialSource {
  const named = kubeconfig ?? env.KUBECONFIG;
  const candidates = named ? named.split(delimiter) : [join(homedir(), ".kube", "config")];
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0) return fromFiles(files, context);
  if (!named && env.KUBERNETES_SERVICE_HOST) {
    return inCluster(env.KUBERNETES_SERVICE_HOST, env.KUBERNETES_SERVICE_PORT ?? "443");
  }
  throw new SetupError(
    `There is no kubeconfig at ${candidates.join(" or ")}. Set KUBECONFIG or --kubeconfig, or use \`kubeloop dev\` for a local cluster.`,
  );
}
