import type { Server } from "node:https";
import { createSecureContext } from "node:tls";
import { ObjectCache } from "../../kube/cache.ts";
import { repeat } from "../../kube/timing.ts";
import { messageOf, SetupError } from "../../operator/errors.ts";
import { closeServer, createServer, listen } from "../http.ts";
import type { Running, Runtime } from "../runtime.ts";
import { certificateSource, expiryOf } from "./certificates.ts";
import { afterHeadStart } from "./hint-delivery.ts";
import type { KeyPair } from "./issue.ts";
import { addAdmissionRoutes, REVIEW_LIMIT_BYTES } from "./routes.ts";

/** Serves admission over TLS, and picks up each new certificate without dropping a connection. */
export async function startAdmission(runtime: Runtime): Promise<Running> {
  const { api, log, observer, settings } = runtime;
  const source = certificateSource(runtime);
  const load = async (present?: KeyPair): Promise<KeyPair> => {
    const pair = await source.load();
    if (pair.cert === present?.cert) return present;
    // Throws on a pair caught halfway through an update.
    createSecureContext(pair);
    observer.certificateLoaded?.(expiryOf(pair.cert));
    return pair;
  };
  let pair = await load().catch((error: unknown) => {
    throw error instanceof SetupError
      ? error
      : new SetupError(
          `Admission's certificate cannot be used: ${messageOf(error)}. Check --tls-dir or --tls-secret.`,
        );
  });

  const cache = new ObjectCache(api, true);
  const app = createServer(log, REVIEW_LIMIT_BYTES, pair);
  addAdmissionRoutes(app, runtime, cache, afterHeadStart(runtime));
  await listen(app, settings.host, settings.admissionPort, "--admission-port");

  const stopping = new AbortController();
  let reported: string | undefined;
  const reloading = repeat(source.everyMs, stopping.signal, async () => {
    try {
      const latest = await load(pair);
      if (latest !== pair) (app.server as Server).setSecureContext(latest);
      pair = latest;
    } catch (error) {
      if (reported !== messageOf(error))
        log.warn(`Keeping the present certificate: ${messageOf(error)}`);
      reported = messageOf(error);
    }
  });

  return {
    problem: () => (expiryOf(pair.cert) < new Date() ? "its certificate has expired" : undefined),
    async stop() {
      stopping.abort();
      await Promise.all([closeServer(app, settings.shutdownGrace), reloading]);
      cache.close();
    },
  };
}
