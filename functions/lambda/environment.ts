import { isDeepStrictEqual } from "node:util";
import { clusterIdentity } from "../../kube/access.ts";
import { Api } from "../../kube/api.ts";
import type { CredentialSource } from "../../kube/credentials.ts";
import { messageOf, SetupError } from "../../operator/errors.ts";
import { configure, type Program } from "../configure.ts";
import { jsonLogger } from "../log.ts";
import { createShared, type Runtime } from "../runtime.ts";
import { readSettings } from "../settings.ts";
import { Aws } from "./aws.ts";
import { type LambdaSettings, lambdaSettings, resolveSecrets } from "./settings.ts";

export interface LambdaRuntime extends Runtime {
  settings: LambdaSettings;
  aws: Aws;
}

/** The part of Lambda's context that matters here. */
export interface LambdaContext {
  getRemainingTimeInMillis(): number;
}

export type Handler = (event: unknown, context: LambdaContext) => Promise<unknown>;

/** Secrets are read again this often, so that a rotation reaches warm instances. */
const SECRETS_MS = 60_000;
/** After a pause this long, the connection to Redis may have been dropped without a word. */
const IDLE_MS = 30_000;

function credentialsOf(
  { kubeServer, kubeCa, kubeToken, eksCluster }: LambdaSettings,
  aws: Aws,
): CredentialSource {
  if (!kubeToken && !eksCluster)
    throw new SetupError(
      "Set KUBELOOP_EKS_CLUSTER, or KUBELOOP_KUBE_TOKEN for a service account's token.",
    );
  return async () => ({
    server: kubeServer,
    tls: { ca: kubeCa },
    headers: { authorization: `Bearer ${kubeToken ?? (await aws.eksToken(eksCluster ?? ""))}` },
  });
}

async function createRuntime(
  program: Program,
  env: NodeJS.ProcessEnv,
  aws: Aws,
): Promise<LambdaRuntime> {
  const settings = readSettings(lambdaSettings, {}, env);
  const operator = configure(program, settings, {}, env);
  const log = jsonLogger(settings.logLevel);
  const api = new Api(credentialsOf(settings, aws));
  const shared = createShared(
    { operator, settings, log, observer: {} },
    await clusterIdentity(api),
  );
  shared.store.logOutages(log);
  return { ...shared, settings, api, aws };
}

/**
 * Makes a Lambda handler. `prepare` runs on the first invocation, and again when a secret changes.
 * `redisMs` is how long an invocation may wait for Redis to connect before it goes on without.
 */
export function lambdaHandler(
  program: Program,
  redisMs: number,
  prepare: (runtime: LambdaRuntime) => Handler | Promise<Handler>,
): Handler {
  const aws = new Aws(process.env);
  let current: { env: NodeJS.ProcessEnv; runtime: LambdaRuntime; handle: Handler } | undefined;
  let [checkedAt, usedAt] = [0, 0];

  async function refresh(): Promise<void> {
    const env = await resolveSecrets(process.env, aws);
    if (isDeepStrictEqual(env, current?.env)) return;
    const runtime = await createRuntime(program, env, aws);
    const close = (old: LambdaRuntime | undefined): Promise<unknown> =>
      Promise.all([old?.store.close(), old?.api.close()]);
    try {
      const handle = await prepare(runtime);
      await close(current?.runtime);
      [current, usedAt] = [{ env, runtime, handle }, 0];
    } catch (error) {
      await close(runtime);
      throw error;
    }
  }

  return async (event, context) => {
    if (!current || Date.now() - checkedAt > SECRETS_MS) {
      checkedAt = Date.now();
      await refresh().catch((error: unknown) => {
        if (!current) throw error;
        current.runtime.log.warn(`Keeping the present settings: ${messageOf(error)}`);
      });
    }
    if (Date.now() - usedAt > IDLE_MS) await current?.runtime.store.revive(redisMs);
    return current?.handle(event, context).finally(() => {
      usedAt = Date.now();
    });
  };
}
