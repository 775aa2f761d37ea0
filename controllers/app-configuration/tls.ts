import { createPrivateKey, X509Certificate } from "node:crypto";
import { runInNewContext } from "node:vm";
import { quote, SyncError } from "./errors.ts";
import type { VaultSecret } from "./vault.ts";

const PEM = "application/x-pem-file";
const PKCS12 = "application/x-pkcs12";
/** An archive chooses its own count of key-derivation rounds, and could hold up every other run. */
const UNPACK_TIMEOUT_MS = 5000;

/** Node has no PKCS#12 reader. forge decodes only RSA, and leaves other keys as ASN.1. */
async function pkcs12ToPem(base64: string): Promise<string> {
  const { asn1, pkcs12, pki, pem } = (await import("node-forge")).default;
  const unpack = (): string => {
    const archive = pkcs12.pkcs12FromAsn1(asn1.fromDer(atob(base64)), "");
    const blocks = archive.safeContents
      .flatMap(({ safeBags }) => safeBags)
      .map((bag) => {
        if (bag.cert) return pki.certificateToPem(bag.cert);
        if (bag.key) return pki.privateKeyToPem(bag.key);
        const type = bag.type === pki.oids.certBag ? "CERTIFICATE" : "PRIVATE KEY";
        return pem.encode({ type, body: asn1.toDer(bag.asn1).getBytes() });
      });
    return blocks.join("");
  };
  return runInNewContext("unpack()", { unpack }, { timeout: UNPACK_TIMEOUT_MS }) as string;
}

function pairOf(pem: string): Record<string, string> | undefined {
  const key = createPrivateKey({ key: pem, passphrase: "" });
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const chain = blocks.map((block) => new X509Certificate(block));
  const leaf = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (!leaf) return undefined;
  return {
    "tls.crt": [leaf, ...chain.filter((other) => other !== leaf)].map(String).join(""),
    "tls.key": key.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

/** The data of a TLS Secret: the chain with its leaf first, and the key in PKCS#8. */
export async function toTlsData(key: string, secret: VaultSecret): Promise<Record<string, string>> {
  const refuse = (problem: string): SyncError =>
    new SyncError(
      `The vault secret behind ${quote(key)} ${problem}. Import the certificate again.`,
    );
  const type = secret.properties.contentType;
  if (type !== PEM && type !== PKCS12) throw refuse(`needs the content type ${PEM} or ${PKCS12}`);
  let pair: Record<string, string> | undefined;
  try {
    pair = pairOf(type === PEM ? secret.value : await pkcs12ToPem(secret.value));
  } catch {
    // A parser's message may quote key material.
    throw refuse(`is not ${type} with a private key and no password`);
  }
  if (!pair) throw refuse("has no certificate that matches its private key");
  return pair;
}
