import awsLambdaFastify from "@fastify/aws-lambda";
import type { FastifyInstance } from "fastify";
import type { Handler, LambdaRuntime } from "./environment.ts";
import { waker } from "./wake.ts";

/** Serves API Gateway events. A worker is woken before the reply, since nothing runs after it. */
export async function serve(app: FastifyInstance, runtime: LambdaRuntime): Promise<Handler> {
  const proxy = awsLambdaFastify(app, {
    decorateRequest: false,
    binaryMimeTypes: ["image/png", "font/woff2"],
  });
  const wake = waker(runtime);
  await app.ready();
  return async (event, context) => {
    const response = await proxy(event, context);
    await wake();
    return response;
  };
}
