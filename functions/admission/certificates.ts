import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { KubeClient } from "../../kube/client.ts";
import { isApiError, SetupError } from "../../operator/errors.ts";
import { Secret } from "../../operator/kinds.ts";
import { accountOf } from "../configure.ts";
import type { Runtime } from "../runtime.ts";
import type { KeyPair } from "./issue.ts";
import { injectCaBundle } from "./registration.ts";

/** Where admission's certificate comes from, and how often to ask again. */
export interface CertificateSource {
  everyMs: number;
  load(): Promise<KeyPair>;
}

export function expiryOf(cert: string): Date {
  return new Date(new X509Certificate(cert).validTo);
}

/** A mounted Secret, such as cert-manager keeps. */
function fromFolder(dir: string): CertificateSource {
  const read = (name: string): Promise<string> => readFile(join(dir, name), "utf8");
  return {
    everyMs: 1000,
    load: async () => ({ cert: await read("tls.crt"), key: await read("tls.key") }),
  };
}

type Slots = Partial<
  Record<"tls.crt" | "tls.key" | "next.crt" | "next.key" | "previous.crt" | "trusted-since", string>
>;

function recode(slots: Slots, from: BufferEncoding, to: BufferEncoding): Slots {
  return Object.fromEntries(
    Object.entries(slots).map(([slot, text]) => [slot, Buffer.from(text, from).toString(to)]),
  );
}

/**
 * Certificates that the replicas issue for themselves and share through one Secret, by guarded
 * writes. A successor is trusted for a while before any replica serves it, and its predecessor stays
 * trusted afterwards, so no review ever meets a certificate that the API server does not know.
 */
function fromSecret({ api, operator, settings }: Runtime, name: string): CertificateSource {
  const client = new KubeClient(api, "kubeloop");
  const { tlsLifetime, host } = settings;
  const settleMs = Math.min(tlsLifetime / 12, 300_000);
  const service = `${accountOf(operator, "admission")}.${operator.namespace}.svc`;
  const issue = async (): Promise<KeyPair> =>
    (await import("./issue.ts")).issueCertificate(
      [service, ...(isIP(host) && !["0.0.0.0", "::"].includes(host) ? [host] : [])],
      tlsLifetime,
    );

  async function nextStep(slots: Slots): Promise<Slots | undefined> {
    const { "tls.crt": current, "next.crt": next, "trusted-since": since } = slots;
    const leftMs = current ? expiryOf(current).getTime() - Date.now() : 0;
    if (leftMs <= 0) {
      const { cert, key } = await issue();
      return {
        "tls.crt": cert,
        "tls.key": key,
        "next.crt": "",
        "next.key": "",
        "trusted-since": "",
      };
    }
    const trusted = await injectCaBundle(
      client,
      operator,
      [slots["previous.crt"], current, next].join(""),
    );
    if (!next) {
      if (leftMs > tlsLifetime / 3) return undefined;
      const { cert, key } = await issue();
      return { "next.crt": cert, "next.key": key };
    }
    if (!trusted || !since) return { "trusted-since": String(Date.now()) };
    if (Date.now() - Number(since) < settleMs) return undefined;
    return {
      "previous.crt": current,
      "tls.crt": next,
      "tls.key": slots["next.key"],
      "next.crt": "",
      "next.key": "",
      "trusted-since": "",
    };
  }

  async function load(): Promise<KeyPair> {
    for (let attempt = 0; ; attempt++) {
      const secret = await client.get(Secret, { namespace: operator.namespace, name });
      if (!secret)
        throw new SetupError(
          `The Secret ${operator.namespace}/${name} does not exist. Create it empty, or apply the output of \`kubeloop manifests\`.`,
        );
      const slots = recode(secret.data ?? {}, "base64", "utf8");
      try {
        const change = await nextStep(slots);
        if (!change) return { cert: slots["tls.crt"] ?? "", key: slots["tls.key"] ?? "" };
        await client.patch(Secret, secret, { data: recode(change, "utf8", "base64") });
      } catch (error) {
        // Another replica took the step first.
        if (!isApiError(error, 409) || attempt > 10) throw error;
      }
    }
  }
  return { everyMs: Math.min(settleMs / 2, 10_000), load };
}

export function certificateSource(runtime: Runtime): CertificateSource {
  const { tlsDir, tlsSecret } = runtime.settings;
  if (tlsDir) return fromFolder(tlsDir);
  if (tlsSecret) return fromSecret(runtime, tlsSecret);
  throw new SetupError(
    "Admission needs a certificate. Set --tls-dir or --tls-secret, or leave it out with --functions bridge,worker.",
  );
}
