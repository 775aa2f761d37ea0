import { defineOperator } from "../../operator/index.ts";
import { bucketPermission, immutablePurpose, validSpec } from "./admission.ts";
import { applicationController } from "./applications.ts";
import { PERMISSION } from "./buckets.ts";
import { statusController } from "./cnf-status.ts";
import { cnfController } from "./controller.ts";
import { Dialer } from "./dialer.ts";
import { KINDS, ROWS } from "./kinds.ts";
import { parentControllers } from "./parents.ts";
import { settingsSchema } from "./settings.ts";

export default defineOperator({
  name: "sdewan",
  settings: settingsSchema,
  setup(settings, { namespace }) {
    const dialer = new Dialer(settings);
    return {
      controllers: [
        cnfController(settings, dialer, namespace),
        applicationController(settings),
        statusController(settings, dialer),
        ...parentControllers(settings),
      ],
      webhooks: [bucketPermission, immutablePurpose, validSpec(settings)],
      resources: KINDS,
      finalizers: ROWS.map(({ kind, finalizer }) => ({ kind, name: finalizer })),
      // Workers set finalizers on resources of every bucket, and make children in them.
      roleAnnotations: { [PERMISSION]: JSON.stringify({ "*": ["*"] }) },
    };
  },
});
