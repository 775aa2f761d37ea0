import { hintWebhooks } from "../../functions/admission/hints.ts";
import { CONFIGURATION_KINDS, registeredName } from "../../functions/admission/registration.ts";
import { webhookPath } from "../../functions/admission/routes.ts";
import { accountOf, type Installed } from "../../functions/configure.ts";
import type { Manifest } from "../../operator/crd.ts";
import type { Webhook } from "../../operator/webhook.ts";

/** How the API server reaches admission. Without a `url`, it is through our Service. */
export interface AdmissionAddress {
  url?: string;
  secret?: string;
  /** PEM of the certificates to trust. */
  ca?: string;
}

function entryOf(
  operator: Installed,
  webhook: Omit<Webhook, "handle">,
  { url, secret, ca }: AdmissionAddress,
): object {
  const { namespace } = operator;
  const path = webhookPath(webhook.name, secret);
  const outsideSystem = {
    key: "kubernetes.io/metadata.name",
    operator: "NotIn",
    values: [...new Set(["kube-system", namespace])],
  };
  const { namespaceSelector } = webhook;
  return {
    name: registeredName(operator, webhook),
    admissionReviewVersions: ["v1"],
    clientConfig: {
      ...(url
        ? { url: url.replace(/\/$/, "") + path }
        : { service: { name: accountOf(operator, "admission"), namespace, path } }),
      caBundle: ca && Buffer.from(ca).toString("base64"),
    },
    // Left out, so that applying this again does not wipe what a controller has set.
    rules: webhook.rules === "dynamic" ? undefined : webhook.rules,
    failurePolicy: webhook.failurePolicy ?? "Fail",
    sideEffects: "NoneOnDryRun",
    timeoutSeconds: webhook.timeoutSeconds ?? 10,
    reinvocationPolicy: webhook.reinvoke && webhook.type === "mutating" ? "IfNeeded" : undefined,
    objectSelector: webhook.objectSelector,
    namespaceSelector: webhook.systemNamespaces
      ? namespaceSelector
      : {
          ...namespaceSelector,
          matchExpressions: [...(namespaceSelector?.matchExpressions ?? []), outsideSystem],
        },
    matchConditions: webhook.matchConditions,
  };
}

/** Both webhook configurations, each with its own webhooks, which may be none. */
export function webhookConfigurations(operator: Installed, address: AdmissionAddress): Manifest[] {
  const all = [...operator.webhooks, ...hintWebhooks(operator)];
  return Object.entries(CONFIGURATION_KINDS).map(([type, { apiVersion, kind }]) => ({
    apiVersion,
    kind,
    metadata: { name: operator.name },
    webhooks: all
      .filter((webhook) => webhook.type === type)
      .map((webhook) => entryOf(operator, webhook, address)),
  }));
}
