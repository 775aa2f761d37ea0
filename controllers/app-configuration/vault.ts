import * as z from "zod";
import { mapConcurrently } from "../../operator/index.ts";
import { CLIENT_OPTIONS, callOptions, explain } from "./azure.ts";
import { credentialFor } from "./credentials.ts";
import { quote, SyncError } from "./errors.ts";
import { endpointProblem } from "./settings.ts";
import type { Reference, Run } from "./state.ts";

const CONCURRENCY = 8;
const SECRET_URI = /^(https:\/\/[^/]+)\/secrets\/([a-z\d-]{1,127})(?:\/([a-z\d-]{1,127}))?\/?$/i;

const vaultSecret = z.object({
  value: z.string(),
  properties: z.object({ contentType: z.string().optional() }),
});
export type VaultSecret = z.output<typeof vaultSecret>;

/** A reference whose URI has been checked and taken apart. */
interface Located extends Reference {
  vault: string;
  name: string;
  version: string | undefined;
}

export function locate({ settings }: Run, reference: Reference): Located {
  const [, vault, name, version] = SECRET_URI.exec(reference.uri) ?? [];
  const refuse = (problem: string): SyncError =>
    new SyncError(`The Key Vault reference ${quote(reference.key)} is refused: ${problem}.`);
  if (!vault || !name) throw refuse("expected https://<vault>/secrets/<name>[/<version>]");
  const problem = endpointProblem(vault, "vaultHosts", settings);
  if (problem) throw refuse(problem);
  return { ...reference, vault: new URL(vault).origin, name, version };
}

async function readVault(
  run: Run,
  vault: string,
  references: readonly Located[],
  found: Map<string, VaultSecret>,
): Promise<void> {
  const { keyVaults = [], ...fallback } = run.provider.spec.secret?.auth ?? {};
  const index = keyVaults.findIndex(({ uri }) => new URL(uri).origin === vault);
  const field = index < 0 ? "spec.secret.auth" : `spec.secret.auth.keyVaults[${index}]`;
  const credential = await credentialFor(run, field, keyVaults[index] ?? fallback);
  const { SecretClient } = await import("@azure/keyvault-secrets");
  const client = new SecretClient(vault, credential, CLIENT_OPTIONS);

  const fetch = ({ key, name, version }: Located): Promise<VaultSecret> =>
    client
      .getSecret(name, { ...callOptions(run.ctx.signal), version })
      .then((secret) => vaultSecret.parse(secret))
      .catch((error: unknown) => {
        throw explain(error, `The vault ${vault}, asked for ${name} (setting ${quote(key)}),`);
      });
  const reads = new Map<string, Promise<VaultSecret>>();
  const read = async (reference: Located): Promise<void> => {
    const id = `${reference.name}/${reference.version ?? ""}`.toLowerCase();
    const secret = reads.get(id) ?? fetch(reference);
    reads.set(id, secret);
    found.set(reference.key, await secret);
  };
  // A client learns where to get its token from a 401, which calls made side by side would each earn.
  const [first, ...rest] = references;
  if (first) await read(first);
  await mapConcurrently(rest, read, CONCURRENCY);
}

/** The secrets behind the references, by their keys. A secret that several name is read once. */
export async function readSecrets(
  run: Run,
  references: readonly Located[],
): Promise<Map<string, VaultSecret>> {
  const found = new Map<string, VaultSecret>();
  for (const vault of new Set(references.map((reference) => reference.vault))) {
    const there = references.filter((reference) => reference.vault === vault);
    await readVault(run, vault, there, found);
  }
  return found;
}
