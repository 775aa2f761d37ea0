import { defineOperator, type HealthCheck } from "../../operator/index.ts";
import { handover } from "./handover.ts";
import { HANDOVER, NODES } from "./names.ts";
import { nodes } from "./nodes.ts";
import { settingsSchema } from "./settings.ts";
import { webhooks } from "./webhooks.ts";

/** Passes whenever the process can answer. */
const answers: HealthCheck = () => {};

function queueOf(controller: string): HealthCheck {
  return ({ pingQueue }) => pingQueue(controller);
}

export default defineOperator({
  name: "vpc-resources",
  settings: settingsSchema,
  setup: (settings, { workerUser }) => ({
    controllers: [handover(settings.configMap), nodes(settings)],
    webhooks: webhooks(settings.configMap, settings.allowedUsers ?? [workerUser]),
    // The names are upstream's, for existing probes. None asks EC2: a restart would not cure it.
    health: {
      "health-root-manager-ping": answers,
      "health-deploy-controller": queueOf(HANDOVER),
      "health-cm-controller": queueOf(HANDOVER),
      "health-node-controller": queueOf(NODES),
      "health-node-manager": queueOf(NODES),
      "health-pod-controller": queueOf(NODES),
      "health-ipv4-provider": queueOf(NODES),
      "health-pod-mutating-webhook": answers,
      "health-annotation-validating-webhook": answers,
    },
  }),
});
