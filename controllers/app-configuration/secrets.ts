import { quote, SyncError } from "./errors.ts";
import { textsIn, toData } from "./formats.ts";
import { isObjectName, NAME_RULE } from "./names.ts";
import { TLS_TYPE } from "./select.ts";
import type { Reference, Run } from "./state.ts";
import type { Target, Targets } from "./targets.ts";
import { toTlsData } from "./tls.ts";
import { locate, readSecrets } from "./vault.ts";

function recode(data: Target["data"], from: BufferEncoding, to: BufferEncoding): Target["data"] {
  return Object.fromEntries(
    Object.entries(data).map(([key, text]) => [key, Buffer.from(text, from).toString(to)]),
  );
}

function checkTlsName(key: string, opaqueName: string): void {
  if (isObjectName(key) && key !== opaqueName) return;
  throw new SyncError(
    `The setting ${quote(key)} names a TLS Secret, so it must differ from spec.secret.target.secretName and have ${NAME_RULE}. Rename or trim the key.`,
  );
}

/**
 * The Opaque Secret and the TLS Secrets. `reread` says which references go to their vault: all, those
 * that name no version, or none. The rest come from the live Secrets, which must be intact.
 */
export async function buildSecrets(
  run: Run,
  references: readonly Reference[],
  reread: "all" | "latest" | "none",
  targets: Targets,
): Promise<Target[]> {
  const { secretName: name, secretData: options } = run.provider.spec.secret?.target ?? {};
  if (!name) {
    if (!references[0]) return [];
    throw new SyncError(
      `The setting ${quote(references[0].key)} is a Key Vault reference. Add spec.secret, or select other settings.`,
    );
  }
  const located = references.map((reference) => locate(run, reference));
  const certificates = located.filter(({ tls }) => tls);
  const plain = located.filter(({ tls }) => !tls);
  for (const { key } of certificates) checkTlsName(key, name);
  const liveData = async (secret: string): Promise<Target["data"]> =>
    (await targets.live("Secret", secret))?.data ?? {};

  let data = await liveData(name);
  const fresh = await readSecrets(
    run,
    located.filter(({ version }) => reread === "all" || (reread === "latest" && !version)),
  );
  if (reread !== "none") {
    const kept = reread === "all" ? undefined : textsIn(recode(data, "base64", "utf8"), options);
    // A pinned value that the live file lacks is hidden by longer keys, and will be hidden again.
    const values = plain.map(
      ({ key }) => [key, { text: fresh.get(key)?.value ?? kept?.(key) ?? null }] as const,
    );
    data = recode(toData(new Map(values), options), "utf8", "base64");
  }
  const secrets: Target[] = [{ kind: "Secret", name, type: "Opaque", data }];
  for (const { key } of certificates) {
    const secret = fresh.get(key);
    const pair = secret
      ? recode(await toTlsData(key, secret), "utf8", "base64")
      : await liveData(key);
    secrets.push({ kind: "Secret", name: key, type: TLS_TYPE, data: pair });
  }
  return secrets;
}
