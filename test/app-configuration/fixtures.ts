import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Setting } from "./azure/store.ts";

const MEDIA = "application/vnd.microsoft.appconfig";

/** A setting. `name` is `key` or `key@label`. */
export function kv(name: string, value: string | null, more: Partial<Setting> = {}): Setting {
  const [key = "", label] = name.split("@");
  return { key, label, value, ...more };
}

export const json = (name: string, text: string) => kv(name, text, { type: "application/json" });

export function flag(name: string, enabled: boolean, more = {}) {
  const value = JSON.stringify({ id: name.split("@")[0], enabled, ...more });
  return kv(`.appconfig.featureflag/${name}`, value, { type: `${MEDIA}.ff+json;charset=utf-8` });
}

export function vaultRef(name: string, uri: string, secretType?: string) {
  const tags = secretType ? { ".kubernetes.secret.type": secretType } : undefined;
  return kv(name, JSON.stringify({ uri }), {
    type: `${MEDIA}.keyvaultref+json;charset=utf-8`,
    tags,
  });
}

export function snapshotRef(name: string, snapshot: string) {
  const type =
    'application/json; profile="https://azconfig.io/mime-profiles/snapshot-ref"; charset=utf-8';
  return kv(name, JSON.stringify({ snapshot_name: snapshot }), { type });
}

export const TLS = "kubernetes.io/tls";
export const PEM = "application/x-pem-file";
export const ALL = { keyFilter: "*" };
export const labelled = (labelFilter: string) => ({ keyFilter: "*", labelFilter });
/** A timer that runs only when a test makes it due. */
export const HOURLY = { enabled: true, interval: "1h" };

/** A ConfigMap target of one file, named `f`. */
export function file(type: string, separator?: string) {
  return { target: { configMapName: "app", configMapData: { type, key: "f", separator } } };
}

/** A leaf and its authority, made by OpenSSL so that our reader is not checked against itself. */
export function certificates(algorithm: "rsa" | "ec") {
  const dir = mkdtempSync(join(tmpdir(), "kubeloop-tls-"));
  const openssl = (args: string) =>
    execFileSync("openssl", args.split(" "), { cwd: dir, stdio: "pipe" });
  const newKey = algorithm === "rsa" ? "rsa:2048" : "ec -pkeyopt ec_paramgen_curve:P-256";
  const read = (name: string) => readFileSync(join(dir, name), "utf8");
  try {
    openssl(`req -x509 -newkey ${newKey} -nodes -subj /CN=ca -keyout ca.key -out ca`);
    openssl(
      `req -x509 -newkey ${newKey} -nodes -subj /CN=leaf -CA ca -CAkey ca.key -keyout key -out leaf`,
    );
    const pkcs12 = (options: string) =>
      openssl(`pkcs12 -export -in leaf -inkey key -certfile ca ${options}`).toString("base64");
    return {
      ca: read("ca"),
      leaf: read("leaf"),
      key: read("key"),
      traditionalKey: openssl("pkey -in key -traditional").toString(),
      pkcs12: pkcs12("-passout pass:"),
      oldPkcs12: pkcs12("-passout pass: -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1"),
      lockedPkcs12: pkcs12("-passout pass:locked"),
    };
  } finally {
    rmSync(dir, { recursive: true });
  }
}
