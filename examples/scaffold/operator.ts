import { ConfigMap, defineController, defineOperator, defineResource, validate } from "kubeloop";
import * as z from "zod";

// The types, the CRD and the validation all come from these schemas.
export const Greeting = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Greeting",
  spec: z.object({ name: z.string().min(1), salutation: z.string().default("Hello") }),
  status: z.object({ message: z.string() }),
  columns: [{ name: "Message", jsonPath: ".status.message" }],
});

// Keeps a ConfigMap beside each Greeting, and repairs it if it is edited or deleted.
const greetings = defineController({
  name: "greeting",
  for: Greeting,
  owns: [ConfigMap],
  async reconcile({ metadata, spec }, ctx) {
    const message = `${spec.salutation}, ${spec.name}!`;
    await ctx.own(ConfigMap, { metadata: { name: metadata.name }, data: { message } });
    await ctx.status({ message, conditions: [{ type: "Ready", status: true, reason: "Written" }] });
  },
});

export default defineOperator({
  name: "my-operator",
  controllers: [greetings],
  webhooks: [validate(Greeting)],
});
