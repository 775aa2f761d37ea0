import { defineOperator } from "../../operator/index.ts";
import { sourceController, surveyController } from "./cluster/following.ts";
import { generatedController } from "./cluster/generated.ts";
import { DOCUMENT_KINDS, GlobalContextEntry } from "./cluster/kinds.ts";
import { Library } from "./cluster/library.ts";
import { readinessController } from "./cluster/readiness.ts";
import { registryController } from "./cluster/registry.ts";
import { reportController } from "./cluster/reports.ts";
import { settings } from "./cluster/settings.ts";
import { triggerController } from "./cluster/triggers.ts";
import { policyWebhooks } from "./cluster/webhooks.ts";

export default defineOperator({
  name: "policy",
  settings,
  setup(values, { workerUser }) {
    const library = new Library(values);
    return {
      resources: [GlobalContextEntry],
      webhooks: policyWebhooks(library, workerUser),
      controllers: [
        ...DOCUMENT_KINDS.map((kind) => readinessController(library, kind)),
        registryController(library),
        reportController(library),
        triggerController(library),
        generatedController(library),
        sourceController(library),
        surveyController(library),
      ],
    };
  },
});
