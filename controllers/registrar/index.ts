import * as z from "zod";
import { ConfigMap, defineOperator, namespaceSetting, Secret } from "../../operator/index.ts";
import { Garden } from "./garden.ts";
import { gardenReference, PROTECTION } from "./garden-reference.ts";
import { vpaEvictionRequirements } from "./vpa-eviction-requirements.ts";

export default defineOperator({
  name: "registrar",
  settings: z.object({ gardenNamespace: namespaceSetting("garden") }),
  setup: ({ gardenNamespace: namespace }) => ({
    controllers: [gardenReference(namespace), vpaEvictionRequirements],
    finalizers: [
      { kind: Secret, name: PROTECTION, namespace },
      { kind: ConfigMap, name: PROTECTION, namespace },
      { kind: Garden, name: PROTECTION },
    ],
  }),
});
