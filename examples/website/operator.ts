import {
  Deployment,
  defineController,
  defineOperator,
  defineResource,
  deny,
  mutate,
  Service,
  validate,
} from "kubeloop";
import * as z from "zod";

export const Website = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Website",
  shortNames: ["site"],
  spec: z.object({
    host: z.string().max(253).optional().describe("Default: <name>.<namespace>.example.com"),
    image: z.string().default("nginx:1.27"),
    replicas: z.int().min(0).max(100).default(1),
  }),
  status: z.object({ url: z.string(), readyReplicas: z.int() }),
  columns: [
    { name: "URL", jsonPath: ".status.url" },
    { name: "Replicas", jsonPath: ".spec.replicas", type: "integer" },
    { name: "Synced", jsonPath: '.status.conditions[?(@.type=="Synced")].status' },
  ],
});

const websites = defineController({
  name: "website",
  for: Website,
  owns: [Deployment, Service],
  async reconcile(site, ctx) {
    const { name } = site.metadata;
    const { host, image, replicas } = site.spec;
    const labels = { "example.com/website": name };

    const deployment = await ctx.own(Deployment, {
      metadata: { name },
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { containers: [{ name: "web", image, ports: [{ containerPort: 80 }] }] },
        },
      },
    });
    await ctx.own(Service, {
      metadata: { name },
      spec: { selector: labels, ports: [{ port: 80 }] },
    });

    // No polling is needed: a change to the Deployment's status wakes its owner.
    const readyReplicas = deployment.status?.readyReplicas ?? 0;
    const available = readyReplicas >= replicas;
    await ctx.status({
      url: host && `https://${host}`,
      readyReplicas,
      conditions: [
        { type: "Synced", status: true, reason: "Applied" },
        {
          type: "Available",
          status: available,
          reason: available ? "PodsReady" : "WaitingForPods",
          message: `${readyReplicas} of ${replicas} pods are ready`,
        },
      ],
    });
  },
});

const defaultHost = mutate(Website, (site, request) => {
  // With `generateName` there is no name yet; the next update fills the host in.
  if (request.name) site.spec.host ??= `${request.name}.${request.namespace}.example.com`;
});

const checkNames = validate(Website, ({ metadata, spec }) => {
  if (!/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/.test(metadata.name)) {
    return deny(
      "metadata.name also names a Service: start with a letter, use no dots, and stay within 63 characters",
    );
  }
  if (spec.host !== undefined && !/^[a-z0-9-]+(\.[a-z0-9-]+)+$/.test(spec.host)) {
    return deny(`spec.host: "${spec.host}" is not a host name. Use one such as shop.example.com`);
  }
});

export default defineOperator({
  name: "websites",
  controllers: [websites],
  webhooks: [defaultHost, checkNames],
});
