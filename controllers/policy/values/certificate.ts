import { X509Certificate } from "node:crypto";
import { spend } from "./budget.ts";
import type { JsonMap } from "./json.ts";
import { formatTime } from "./time.ts";

function nameOf(text: string | undefined): JsonMap {
  const values = (key: string): string[] =>
    (text ?? "")
      .split("\n")
      .flatMap((line) => (line.startsWith(`${key}=`) ? line.slice(key.length + 1) : []));
  return {
    CommonName: values("CN")[0] ?? "",
    Country: values("C"),
    Locality: values("L"),
    Organization: values("O"),
    OrganizationalUnit: values("OU"),
    Province: values("ST"),
  };
}

/** A PEM certificate, with the field names of Go's `x509.Certificate`. */
export function decodeCertificate(pem: string): JsonMap {
  spend(5000);
  const certificate = new X509Certificate(pem);
  const time = (text: string): string => formatTime({ ms: Date.parse(text), offsetMinutes: 0 });
  const names = (type: string): string[] =>
    (certificate.subjectAltName ?? "")
      .split(", ")
      .flatMap((entry) => (entry.startsWith(`${type}:`) ? entry.slice(type.length + 1) : []));
  const { n, e } = certificate.publicKey.export({ format: "jwk" });
  const integer = (text: string): bigint =>
    BigInt(`0x${Buffer.from(text, "base64url").toString("hex")}`);
  return {
    Subject: nameOf(certificate.subject),
    Issuer: nameOf(certificate.issuer),
    SerialNumber: Number(BigInt(`0x${certificate.serialNumber}`)),
    NotBefore: time(certificate.validFrom),
    NotAfter: time(certificate.validTo),
    IsCA: certificate.ca,
    DNSNames: names("DNS"),
    EmailAddresses: names("email"),
    IPAddresses: names("IP Address"),
    URIs: names("URI"),
    PublicKey: n && e ? { N: String(integer(n)), E: Number(integer(e)) } : null,
  };
}
