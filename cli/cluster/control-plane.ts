import { generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { issueCertificate } from "../../functions/admission/issue.ts";
import { Api } from "../../kube/api.ts";
import { KubeReader } from "../../kube/reader.ts";
import { Namespace } from "../../operator/kinds.ts";
import type { Binaries } from "./binaries.ts";
import { Daemon, freePort } from "./daemon.ts";

/** Enough to reach a local API server as its administrator. */
export interface Access {
  server: string;
  ca: string;
  token: string;
}

export function apiFor({ server, ca, token }: Access): Api {
  return new Api(async () => ({
    server,
    tls: { ca },
    headers: { authorization: `Bearer ${token}` },
  }));
}

/** Writes a kubeconfig with one context for each token. The first is the current one. */
export async function writeKubeconfig(
  path: string,
  { server, ca }: Omit<Access, "token">,
  tokens: Record<string, string>,
): Promise<void> {
  const names = Object.keys(tokens);
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [
      {
        name: "kubeloop",
        cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") },
      },
    ],
    users: names.map((name) => ({ name, user: { token: tokens[name] } })),
    contexts: names.map((name) => ({ name, context: { cluster: "kubeloop", user: name } })),
    "current-context": names[0],
  };
  await writeFile(path, stringify(config), { mode: 0o600 });
}

/** etcd, kube-apiserver and kube-controller-manager, configured but not started. */
export interface ControlPlane {
  access: Access;
  kubeconfig: string;
  daemons: Record<"etcd" | "apiServer" | "controllerManager", Daemon>;
  /** Passes once the API server can take a CRD and name the cluster. */
  ready(this: void): Promise<boolean>;
}

export async function prepareControlPlane(binaries: Binaries, dir: string): Promise<ControlPlane> {
  const [client, peer, port] = [await freePort(), await freePort(), await freePort()];
  const token = randomBytes(24).toString("hex");
  const serving = await issueCertificate(["127.0.0.1", "localhost"], 365 * 24 * 3600_000);
  const signing = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "sec1",
    format: "pem",
  });
  const file = async (name: string, content: string | Buffer): Promise<string> => {
    await writeFile(join(dir, name), content, { mode: 0o600 });
    return join(dir, name);
  };
  const access = { server: `https://127.0.0.1:${port}`, ca: serving.cert, token };
  const kubeconfig = join(dir, "kubeconfig");
  await writeKubeconfig(kubeconfig, access, { kubeloop: token });
  const signingKey = await file("service-accounts.key", signing);
  const [clientUrl, peerUrl] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`];
  const daemon = (name: keyof Binaries, flags: Record<string, string | number | boolean>): Daemon =>
    new Daemon(
      binaries[name],
      Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
      join(dir, `${name}.log`),
    );

  const daemons = {
    etcd: daemon("etcd", {
      "data-dir": join(dir, "etcd"),
      "listen-client-urls": clientUrl,
      "advertise-client-urls": clientUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `default=${peerUrl}`,
      "unsafe-no-fsync": true,
    }),
    apiServer: daemon("kube-apiserver", {
      "etcd-servers": clientUrl,
      "cert-dir": dir,
      "tls-cert-file": await file("apiserver.crt", serving.cert),
      "tls-private-key-file": await file("apiserver.key", serving.key),
      "secure-port": port,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "token-auth-file": await file("tokens.csv", `${token},admin,admin,system:masters\n`),
      "authorization-mode": "RBAC",
      "service-account-key-file": signingKey,
      "service-account-signing-key-file": signingKey,
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-cluster-ip-range": "10.96.0.0/16",
      "disable-admission-plugins": "ServiceAccount",
      "allow-privileged": true,
    }),
    controllerManager: daemon("kube-controller-manager", {
      kubeconfig,
      controllers: "garbagecollector,namespace,deployment,replicaset,serviceaccount",
      "leader-elect": false,
      "secure-port": 0,
    }),
  };

  async function ready(): Promise<boolean> {
    const api = apiFor(access);
    try {
      for await (const _ of await api.stream(
        { method: "GET", path: "/readyz" },
        AbortSignal.timeout(5000),
      ));
      return (await new KubeReader(api).getMetadata(Namespace, { name: "default" })) !== undefined;
    } finally {
      await api.close();
    }
  }
  return { access, kubeconfig, daemons, ready };
}
