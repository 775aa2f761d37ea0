import { ADDRESS, OLD_CONTROLLER } from "../../controllers/vpc-resources/names.ts";
import { type Client, ConfigMap, Deployment, Event, Node, Pod } from "../../operator/index.ts";

export const WINDOWS = { "kubernetes.io/os": "windows" };
export const ONE = { [ADDRESS]: "1" };
export const REQUESTING = [{ name: "main", image: "app", resources: { limits: ONE } }];

/** What a cluster's owner and its scheduler do. Pods go in `default`. */
export function actionsOf(client: Client) {
  const ref = (name: string) => ({ namespace: "default", name });
  const actions = {
    configure: (data: Record<string, string> = {}) =>
      client.apply(ConfigMap, {
        metadata: { namespace: "kube-system", name: "amazon-vpc-cni" },
        data: { "enable-windows-ipam": "true", ...data },
      }),
    startOldController: () =>
      client.create(Deployment, {
        metadata: OLD_CONTROLLER,
        spec: {
          replicas: 0,
          selector: { matchLabels: { app: "old" } },
          template: {
            metadata: { labels: { app: "old" } },
            spec: { containers: [{ name: "old", image: "old" }] },
          },
        },
      }),
    stopOldController: () => client.delete(Deployment, OLD_CONTROLLER),
    join: (name: string, instanceId: string, labels: Record<string, string> = WINDOWS) =>
      client.create(Node, {
        metadata: { name, labels },
        spec: { providerID: `aws:///us-east-1a/${instanceId}` },
      }),
    leave: (name: string) => client.delete(Node, { name }),
    createPod: (name: string, spec: object = {}, metadata: object = {}) =>
      client.create(Pod, {
        metadata: { ...ref(name), ...metadata },
        spec: {
          nodeSelector: WINDOWS,
          terminationGracePeriodSeconds: 0,
          containers: [{ name: "main", image: "app" }],
          ...spec,
        },
      }),
    /** A pod that is bound already, and needs no webhook. */
    runPod: (name: string, nodeName: string) =>
      actions.createPod(name, { nodeName, containers: REQUESTING }),
    bind: (name: string, node: string) =>
      client.createSubresource(Pod, ref(name), "binding", {
        apiVersion: "v1",
        kind: "Binding",
        metadata: { name },
        target: { kind: "Node", name: node },
      }),
    finish: (name: string) =>
      client.patch(Pod, ref(name), { status: { phase: "Succeeded" } }, { subresource: "status" }),
    deletePod: (name: string) => client.delete(Pod, ref(name)),
    annotate: (name: string, value: string | null, subresource?: string) =>
      client.patch(
        Pod,
        ref(name),
        { metadata: { annotations: { [ADDRESS]: value } } },
        { subresource },
      ),
    annotationOf: async (name: string) =>
      (await client.get(Pod, ref(name)))?.metadata.annotations?.[ADDRESS],
    capacityOf: async (name: string) =>
      (await client.get(Node, { name }))?.status?.capacity?.[ADDRESS],
    /** The message of an Event. */
    eventOn: async (name: string, reason: string) =>
      (await client.list(Event, { fieldSelector: { "involvedObject.name": name, reason } }))[0]
        ?.message,
  };
  return actions;
}
