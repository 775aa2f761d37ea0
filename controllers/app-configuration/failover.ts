import { messageOf } from "../../operator/index.ts";
import { storeAccess } from "./credentials.ts";
import { RETRY_MS, SyncError, UnavailableError } from "./errors.ts";
import { discoverReplicas } from "./replicas.ts";
import type { Endpoints, Run } from "./state.ts";
import { Store } from "./store.ts";

const REPLICAS_LAST_MS = 3600_000;
const DISCOVERY_PAUSE_MS = 30_000;
const MAX_BACKOFF_MS = 600_000;

/** How long an endpoint is left alone after this many failures in a row. */
export function backoffAfter(failures: number): number {
  if (failures === 1) return RETRY_MS;
  return Math.min(RETRY_MS * 2 ** (failures - 1), MAX_BACKOFF_MS) * (0.75 + Math.random() / 2);
}

async function discover(run: Run, primary: string, known: Endpoints): Promise<void> {
  const now = Date.now();
  if (!run.provider.spec.replicaDiscoveryEnabled || now < known.askedAt + DISCOVERY_PAUSE_MS)
    return;
  known.askedAt = now;
  try {
    known.replicas = await discoverReplicas(primary, run.settings);
    known.expiresAt = now + REPLICAS_LAST_MS;
  } catch (error) {
    run.ctx.log.warn(`The replicas of ${primary} could not be looked up: ${messageOf(error)}`);
  }
}

/** The endpoints to try, in order. The next one is chosen only once the last has failed. */
async function* candidates(run: Run, primary: string, known: Endpoints): AsyncIterable<string> {
  if (known.expiresAt <= Date.now()) await discover(run, primary, known);
  const all = [primary, ...known.replicas];
  const first = run.provider.spec.loadBalancingEnabled ? all.indexOf(known.lastGood ?? "") + 1 : 0;
  yield* [...all.slice(first), ...all.slice(0, first)];
  await discover(run, primary, known);
  yield* known.replicas.filter((endpoint) => !all.includes(endpoint));
}

/** Runs `read` against one endpoint after another, each time from the start, until one serves it. */
export async function withStore<T>(run: Run, read: (store: Store) => Promise<T>): Promise<T> {
  const { primary, clientFor } = await storeAccess(run);
  const scope = `${primary} ${run.inputs}`;
  if (run.state.endpoints?.scope !== scope)
    run.state.endpoints = { scope, replicas: [], askedAt: 0, expiresAt: 0, failing: {} };
  const known = run.state.endpoints;

  const failures: Endpoints["failing"][string][] = [];
  for await (const endpoint of candidates(run, primary, known)) {
    let failure = known.failing[endpoint];
    if (!failure || failure.until <= Date.now()) {
      try {
        const result = await read(new Store(clientFor(endpoint), endpoint, primary, run.ctx));
        delete known.failing[endpoint];
        known.lastGood = endpoint;
        return result;
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        run.ctx.log.warn(error.message);
        const count = (failure?.count ?? 0) + 1;
        const until = Date.now() + (error.retryAfterMs ?? backoffAfter(count));
        failure = known.failing[endpoint] = { count, until, cause: error.message };
      }
    }
    failures.push(failure);
  }
  throw new SyncError(
    failures.map(({ cause }) => cause).join(" "),
    Math.min(...failures.map(({ until }) => until)) - Date.now(),
  );
}
