import {
  admit,
  allow,
  ConfigMap,
  defineController,
  defineOperator,
  deny,
  onlyMetadataChanged,
  Secret,
  ServiceAccount,
  validate,
} from "../../operator/index.ts";
import { Provider } from "./provider.ts";
import { refusalOf } from "./rules.ts";
import { settingsSchema } from "./settings.ts";
import { state } from "./state.ts";

export default defineOperator({
  name: "app-configuration",
  settings: settingsSchema,
  setup: (settings) => ({
    controllers: [
      defineController({
        name: "app-configuration",
        for: Provider,
        owns: [ConfigMap, Secret],
        state,
        // Each attempt may read the whole store, which has a request quota.
        backoff: { base: "1s", max: "30s" },
        rbac: settings.workloadIdentity
          ? [
              allow(ServiceAccount, ["get"]),
              allow(ServiceAccount, ["create"], { subresource: "token" }),
            ]
          : [],
        async reconcile(provider, ctx) {
          // Only workers get this far, so only they load the Azure SDKs.
          const { reconcile } = await import("./reconcile.ts");
          return reconcile(provider, ctx, settings);
        },
      }),
    ],
    webhooks: [
      validate(Provider, (provider, request) => {
        // A stored spec that today's settings refuse must not block edits to labels or finalizers.
        if (onlyMetadataChanged(request)) return admit();
        const refusal = refusalOf(provider, settings);
        return refusal ? deny(refusal) : admit();
      }),
    ],
  }),
});
