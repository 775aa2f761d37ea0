import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { runOffline, type Surroundings } from "../../cli/policy/offline.ts";
import { compileException, compilePolicy } from "../../controllers/policy/compile.ts";
import { PolicySet } from "../../controllers/policy/engine/policy-set.ts";

export function pod(spec: object = {}, metadata: object = {}): any {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "web", namespace: "shop", ...metadata },
    spec: { containers: [{ name: "app", image: "nginx:1.27" }], ...spec },
  };
}

export function deployment({ metadata, spec }: any): any {
  const labels = { app: "web" };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

export function configMap(namespace: string, name: string, data = {}, labels = {}): any {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name, labels }, data };
}

export const matching = (kind: string, more = {}) => ({
  any: [{ resources: { kinds: [kind], ...more } }],
});

/** A ClusterPolicy with one rule for Pods, or a Policy if the metadata has a namespace. */
export function policyOf(rule: object, spec: object = {}, metadata: any = {}): any {
  return {
    apiVersion: "kyverno.io/v1",
    kind: metadata.namespace ? "Policy" : "ClusterPolicy",
    metadata: { name: "p", ...metadata },
    spec: { rules: [{ name: "r", match: matching("Pod"), ...rule }], ...spec },
  };
}

export const denyIf = (key: unknown, operator: string, value: unknown) => ({
  deny: { conditions: [{ key, operator, value }] },
});

/** Runs policies and exceptions on an object. */
export function run(documents: any, object: any = pod(), more: Partial<Surroundings> = {}) {
  const all = [documents].flat();
  const set = new PolicySet(
    all.filter(({ kind }) => kind !== "PolicyException").map((one) => compilePolicy(one)),
    all.filter(({ kind }) => kind === "PolicyException").map(compileException),
  );
  const { findings, object: after } = runOffline(set, object, { values: {}, objects: [], ...more });
  return {
    findings,
    object: after as any,
    status: findings[0]?.status,
    message: findings[0]?.message,
  };
}

/** A policy of one of the CEL kinds, for one core resource. */
export function celPolicy(
  kind: string,
  resource: string,
  { matchConstraints, ...spec }: any,
  metadata: any = {},
): any {
  const rule = {
    apiGroups: [""],
    apiVersions: ["v1"],
    operations: ["CREATE", "UPDATE"],
    resources: [resource],
  };
  return {
    apiVersion: "policies.kyverno.io/v1",
    kind: metadata.namespace ? `Namespaced${kind}` : kind,
    metadata: { name: "p", ...metadata },
    spec: { matchConstraints: { resourceRules: [rule], ...matchConstraints }, ...spec },
  };
}

export const onlyIn = (namespace: string) => ({
  namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
});

/** A server on loopback until the test ends. */
export async function serve(answer: (response: ServerResponse) => unknown) {
  const requests: { headers: object; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push({ headers: request.headers, body });
      answer(response);
    });
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, requests };
}

export const applying = (expression: string) => ({
  patchType: "ApplyConfiguration",
  applyConfiguration: { expression },
});

/** `a` counts the keys of a ConfigMap, and `b`, which runs later, adds one. */
export function countThenAdd(reinvocationPolicy: string, metadata = {}) {
  const count = "Object{metadata: Object.metadata{labels: {'keys': string(size(object.data))}}}";
  return Object.entries({ a: count, b: "Object{data: {'added': '1'}}" }).map(([name, expression]) =>
    celPolicy(
      "MutatingPolicy",
      "configmaps",
      { reinvocationPolicy, mutations: [applying(expression)] },
      { ...metadata, name },
    ),
  );
}
