import { describe, expect, test } from "vitest";
import { toTlsData } from "../../controllers/app-configuration/tls.ts";
import { certificates, PEM } from "./fixtures.ts";

const PKCS12 = "application/x-pkcs12";
const convert = (value: string, contentType: string) =>
  toTlsData("edge", { value, properties: { contentType } });

describe.each(["rsa", "ec"] as const)("an %s certificate", (algorithm) => {
  const { ca, leaf, key, traditionalKey, pkcs12, oldPkcs12, lockedPkcs12 } =
    certificates(algorithm);

  test.each([
    ["PEM with the leaf last", ca + key + leaf, PEM],
    ["PEM with a traditional key", traditionalKey + leaf + ca, PEM],
    ["PKCS#12 with AES", pkcs12, PKCS12],
    ["PKCS#12 with 3DES", oldPkcs12, PKCS12],
  ])("as %s gives the leaf first and a PKCS#8 key", async (_, value, type) => {
    expect(await convert(value, type)).toEqual({ "tls.crt": leaf + ca, "tls.key": key });
  });

  test.each([
    ["another content type", key + leaf, "text/plain", /needs the content type/],
    ["no key", leaf, PEM, /with a private key/],
    ["the wrong certificate", key + ca, PEM, /no certificate that matches/],
    ["a password", lockedPkcs12, PKCS12, /no password/],
  ])("with %s is refused", async (_, value, type, message) => {
    await expect(convert(value, type)).rejects.toThrow(message);
  });
});
