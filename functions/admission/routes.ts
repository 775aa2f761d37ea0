import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { ObjectCache } from "../../kube/cache.ts";
import {
  type AdmissionRequest,
  admit,
  type Verdict,
  type Webhook,
} from "../../operator/webhook.ts";
import { explain } from "../explain.ts";
import { HttpError, sameSecret } from "../http.ts";
import type { Runtime } from "../runtime.ts";
import { ReviewContext } from "./context.ts";
import type { HintDelivery } from "./hint-delivery.ts";
import { hintWebhooks } from "./hints.ts";
import { requestOf, responseOf } from "./review.ts";

/** An update carries two objects of up to 3 MiB each, the most that the API server accepts. */
export const REVIEW_LIMIT_BYTES = 8 * 1024 * 1024;

interface Endpoint extends Pick<Webhook, "name" | "failurePolicy"> {
  handle(request: AdmissionRequest, ctx: ReviewContext): Verdict | Promise<Verdict>;
}

/** The path of a webhook, below the URL's secret if there is one. */
export function webhookPath(name: string, secret?: string): string {
  return `${secret ? `/${secret}` : ""}/webhooks/${name}`;
}

function endpointsOf({ operator }: Runtime, deliver: HintDelivery): Endpoint[] {
  const hints = hintWebhooks(operator).map(
    (webhook): Endpoint => ({
      ...webhook,
      async handle(request, ctx) {
        const jobs = webhook.hints(request);
        if (jobs.length > 0) await deliver(jobs, ctx);
        return admit();
      },
    }),
  );
  return [...operator.webhooks, ...hints];
}

function handlerOf(
  runtime: Runtime,
  cache: ObjectCache,
  endpoint: Endpoint,
): (http: FastifyRequest, reply: FastifyReply) => void {
  const log = runtime.log.child({ webhook: endpoint.name });
  const path = webhookPath(endpoint.name);
  // Answered here, because the API server's own message for a failed call shows the secret URL.
  const failed = (error: unknown): Verdict => {
    const message = `The webhook ${endpoint.name} failed: ${explain(error, "webhook")}`;
    log.error(message);
    return endpoint.failurePolicy === "Ignore"
      ? admit(message)
      : { allowed: false, code: 500, message };
  };
  return (http, reply) => {
    const startedAt = performance.now();
    const request = requestOf(http.body);
    const answer = (verdict: Verdict): void => {
      const text = responseOf(request.uid, verdict);
      reply.raw.sendDate = false;
      // No hook has anything to add, and going through them is a twentieth of a review.
      reply
        .hijack()
        .raw.writeHead(200, {
          "content-type": "application/json",
          "content-length": Buffer.byteLength(text),
        })
        .end(text);
      runtime.observer.reviewed?.(path, performance.now() - startedAt);
    };
    try {
      const verdict = endpoint.handle(
        request,
        new ReviewContext(runtime, cache, log, request.dryRun === true),
      );
      if (verdict instanceof Promise)
        verdict.then(answer).catch((error: unknown) => answer(failed(error)));
      else answer(verdict);
    } catch (error) {
      answer(failed(error));
    }
  };
}

/** Serves every webhook of the operator, and the hint webhooks. */
export function addAdmissionRoutes(
  app: FastifyInstance,
  runtime: Runtime,
  cache: ObjectCache,
  deliver: HintDelivery,
): void {
  const secrets = runtime.settings.admissionSecrets;
  const onRequest = async ({ params }: FastifyRequest): Promise<void> => {
    const { secret } = params as { secret: string };
    if (!secrets.some((expected) => sameSecret(secret, expected)))
      throw new HttpError(404, "Not found");
  };
  for (const endpoint of endpointsOf(runtime, deliver)) {
    const handler = handlerOf(runtime, cache, endpoint);
    if (secrets.length > 0) app.post(webhookPath(endpoint.name, ":secret"), { onRequest }, handler);
    else app.post(webhookPath(endpoint.name), handler);
  }
}
