import { isDeepStrictEqual } from "node:util";
import type { Operator } from "../../operator/assemble.ts";
import type { Client } from "../../operator/client.ts";
import { SetupError } from "../../operator/errors.ts";
import {
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from "../../operator/kinds.ts";
import type { KubeObject } from "../../operator/object.ts";
import type { Resource } from "../../operator/resource.ts";
import type { Webhook, WebhookRule } from "../../operator/webhook.ts";

interface Configuration extends KubeObject {
  webhooks?: { name: string; rules?: unknown[]; clientConfig: { caBundle?: string } }[];
}

/** An operator has at most one configuration of each type, and it has the operator's name. */
export const CONFIGURATION_KINDS: Record<Webhook["type"], Resource<Configuration>> = {
  validating: ValidatingWebhookConfiguration,
  mutating: MutatingWebhookConfiguration,
};

/** The name that the API server shows when a webhook denies a write. */
export function registeredName(
  operator: Pick<Operator, "name">,
  webhook: Pick<Webhook, "name">,
): string {
  return `${webhook.name}.${operator.name}.kubeloop.io`;
}

/** Replaces the rules of one dynamic webhook, unless they are already so. */
export async function setRules(
  client: Client,
  operator: Operator,
  name: string,
  rules: readonly WebhookRule[],
): Promise<void> {
  const webhook = operator.webhooks.find(
    (candidate) => candidate.name === name && candidate.rules === "dynamic",
  );
  if (!webhook)
    throw new SetupError(`There is no webhook named "${name}" with \`rules: "dynamic"\`.`);
  const kind = CONFIGURATION_KINDS[webhook.type];
  const configuration = await client.get(kind, { name: operator.name });
  const entries = configuration?.webhooks ?? [];
  const position = entries.findIndex((entry) => entry.name === registeredName(operator, webhook));
  if (!configuration || position < 0) {
    throw new Error(
      `The webhook "${name}" is not registered in the ${kind.kind} ${operator.name}. Apply the output of \`kubeloop manifests\`.`,
    );
  }
  const value = rules.map((rule) => ({ ...rule, scope: rule.scope ?? "*" }));
  if (isDeepStrictEqual(entries[position]?.rules ?? [], value)) return;
  await client.patch(kind, configuration, [
    { op: "add", path: `/webhooks/${position}/rules`, value },
  ]);
}

/** Makes the API server trust these certificates for every webhook. True if it did so already. */
export async function injectCaBundle(
  client: Client,
  operator: Operator,
  pem: string,
): Promise<boolean> {
  const value = Buffer.from(pem).toString("base64");
  let already = true;
  for (const kind of Object.values(CONFIGURATION_KINDS)) {
    const configuration = await client.get(kind, { name: operator.name });
    const patch = (configuration?.webhooks ?? []).flatMap(({ clientConfig }, position) =>
      clientConfig.caBundle === value
        ? []
        : { op: "add" as const, path: `/webhooks/${position}/clientConfig/caBundle`, value },
    );
    if (!configuration || patch.length === 0) continue;
    await client.patch(kind, configuration, patch);
    already = false;
  }
  return already;
}
