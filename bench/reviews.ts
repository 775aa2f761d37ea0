import { connect } from "node:tls";
import { freePort } from "../cli/cluster/daemon.ts";
import { Contender } from "./contender.ts";
import { percentile } from "./report.ts";
import type { Bench } from "./suite.ts";

const CONNECTIONS = 16;

/** A well-behaved Pod of about 2.9 kB. */
export function samplePod(): Record<string, unknown> {
  const container = (name: string): object => ({
    name,
    image: `registry.example.com/shop/${name}:1.42.0`,
    imagePullPolicy: "IfNotPresent",
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    env: Array.from({ length: 10 }, (_, index) => ({
      name: `SETTING_${index}`,
      value: `value-number-${index}`,
    })),
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    readinessProbe: { httpGet: { path: "/ready", port: 8080, scheme: "HTTP" }, periodSeconds: 10 },
    volumeMounts: [{ name: "config", mountPath: "/etc/shop", readOnly: true }],
    securityContext: {
      allowPrivilegeEscalation: false,
      runAsNonRoot: true,
      runAsUser: 1000,
      capabilities: { drop: ["ALL"] },
    },
  });
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: "shop-7d4b9c6f5-x2k8p",
      namespace: "default",
      uid: "0b8f5c1e-6f0a-4a51-9d57-3c1c2f6f7a10",
      labels: { app: "shop", team: "storefront", "pod-template-hash": "7d4b9c6f5" },
      annotations: { "example.com/owner": "storefront", "example.com/revision": "1f9c2d7e8a6b" },
    },
    spec: {
      containers: [container("web"), container("proxy")],
      volumes: [{ name: "config", configMap: { name: "shop", defaultMode: 420 } }],
      securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
      restartPolicy: "Always",
      dnsPolicy: "ClusterFirst",
      serviceAccountName: "shop",
      terminationGracePeriodSeconds: 30,
    },
  };
}

/** The AdmissionReview for creating a Pod. */
export function podReview(object: object = samplePod()): string {
  const [kind, resource] = [
    { group: "", version: "v1", kind: "Pod" },
    { group: "", version: "v1", resource: "pods" },
  ];
  return JSON.stringify({
    apiVersion: "admission.k8s.io/v1",
    kind: "AdmissionReview",
    request: {
      uid: "5a1d3f0c-2b7e-4c89-8e14-6d0f9b3a7c21",
      kind,
      resource,
      name: "shop-7d4b9c6f5-x2k8p",
      namespace: "default",
      operation: "CREATE",
      userInfo: { username: "deployer", groups: ["system:authenticated"] },
      object,
      oldObject: null,
      dryRun: false,
    },
  });
}

export interface Throughput {
  count: number;
  perSecond: number;
  p99Ms: number;
}

/**
 * Posts one review over and over on 16 TLS connections to loopback, and fails unless each is admitted.
 * It writes prepared bytes, since an HTTP client would take more CPU than the server being measured.
 */
export async function postReviews(
  port: number,
  path: string,
  ca: string,
  body: string,
  seconds = 3,
): Promise<Throughput> {
  const head = `POST ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  const request = Buffer.from(`${head}\r\n\r\n${body}`);
  const latencies: number[] = [];
  const startedAt = performance.now();
  const drive = (): Promise<void> =>
    new Promise((resolve, reject) => {
      let [sentAt, text] = [0, ""];
      const send = (): void => {
        [sentAt, text] = [performance.now(), ""];
        socket.write(request);
      };
      const socket = connect({ host: "127.0.0.1", port, ca }, send)
        .setNoDelay()
        .on("error", reject);
      socket.on("data", (chunk: Buffer) => {
        text += chunk.toString("latin1");
        const bodyAt = text.indexOf("\r\n\r\n") + 4;
        if (bodyAt < 4 || text.length < bodyAt + Number(/content-length: (\d+)/i.exec(text)?.[1]))
          return;
        if (!text.includes('"allowed":true')) return reject(new Error(`Not admitted: ${text}`));
        const now = performance.now();
        latencies.push(now - sentAt);
        if (now - startedAt < seconds * 1000) return send();
        socket.destroy();
        resolve();
      });
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, drive));
  return {
    count: latencies.length,
    perSecond: latencies.length / ((performance.now() - startedAt) / 1000),
    p99Ms: percentile(latencies, 0.99),
  };
}

/** Starts the baseline, a Fastify route at `/` that only answers, and returns its port. */
export async function startBareAdmission(bench: Bench, tlsDir: string): Promise<number> {
  const config = { admissionPort: await freePort(), tlsDir };
  await new Contender(bench, await bench.cluster(), "bare-admission", config).start();
  return config.admissionPort;
}
