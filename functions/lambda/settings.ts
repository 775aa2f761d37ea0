import * as z from "zod";
import { SetupError } from "../../operator/errors.ts";
import { durationSetting } from "../../operator/settings.ts";
import { runtimeSettings } from "../settings.ts";
import type { Aws } from "./aws.ts";

/** The settings of a cloud function. It has no kubeconfig, since one may not fit in its environment. */
export const lambdaSettings = runtimeSettings.extend({
  kubeServer: z.url({ protocol: /^https$/ }),
  /** PEM, or PEM in base64 as EKS gives it. */
  kubeCa: z
    .string()
    .transform((text) => (text.includes("-----") ? text : Buffer.from(text, "base64").toString()))
    .optional(),
  kubeToken: z.string().trim().optional(),
  eksCluster: z.string().optional(),
  workerFunction: z.string(),
  maxWorkers: z.int().min(1).default(8),
  /** A worker with nothing to do stays for a timer that is due within this long. */
  workerLinger: durationSetting("10s"),
  /** How long each scheduled bridge keeps its watches open. */
  bridgeStay: durationSetting("2s"),
});

export type LambdaSettings = z.output<typeof lambdaSettings>;

const REFERENCE = "ssm:";
const MOST_PER_CALL = 10;

/** The environment, with each `KUBELOOP_X=ssm:<name>` replaced by that parameter's value. */
export async function resolveSecrets(env: NodeJS.ProcessEnv, aws: Aws): Promise<NodeJS.ProcessEnv> {
  const references = Object.entries(env).flatMap(([variable, value]) =>
    variable.startsWith("KUBELOOP_") && value?.startsWith(REFERENCE)
      ? { variable, name: value.slice(REFERENCE.length) }
      : [],
  );
  const resolved = { ...env };
  for (let start = 0; start < references.length; start += MOST_PER_CALL) {
    const batch = references.slice(start, start + MOST_PER_CALL);
    const values = await aws.parameters(batch.map(({ name }) => name));
    for (const { variable, name } of batch) {
      if (!values.has(name))
        throw new SetupError(
          `${variable} names the SSM parameter ${name}, which does not exist. Create it with \`aws ssm put-parameter\`.`,
        );
      resolved[variable] = values.get(name);
    }
  }
  return resolved;
}
