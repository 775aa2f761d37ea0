import { createHash, timingSafeEqual } from "node:crypto";
import type { SecureContextOptions } from "node:tls";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyRequest } from "fastify";
import type { Logger } from "pino";
import type * as z from "zod";
import { describeIssues, messageOf, SetupError } from "../operator/errors.ts";
import { MAX_NESTING } from "../operator/object.ts";
import { nestsTooDeeply } from "./nesting.ts";

/** For every endpoint but admission's. */
export const BODY_LIMIT_BYTES = 1024 * 1024;

/** It drops a byte order mark. */
const utf8 = new TextDecoder();

/** An answer other than success, in words for the caller. */
export class HttpError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

/** Checks input from a request, and answers 400 with the fields at fault. */
export function checked<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (!result.success) throw new HttpError(400, describeIssues(result.error));
  return result.data;
}

/** Compares in constant time, whatever the lengths. */
export function sameSecret(given: string, expected: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(given), hash(expected));
}

export function hasBearer(request: FastifyRequest, token: string): boolean {
  const [, given] = /^Bearer (.+)$/i.exec(request.headers.authorization ?? "") ?? [];
  return given !== undefined && sameSecret(given, token);
}

/** An `onRequest` hook, so that a stranger is turned away before the body is read. */
export function requireBearer(
  token: string | undefined,
): (request: FastifyRequest) => Promise<void> {
  return async (request) => {
    if (!token)
      throw new HttpError(401, "This endpoint is closed, because KUBELOOP_TOKEN is not set");
    if (!hasBearer(request, token))
      throw new HttpError(401, "Send the header `Authorization: Bearer <KUBELOOP_TOKEN>`");
  };
}

/** A Fastify server that takes JSON of up to `bodyLimit` bytes, and logs no URL: one may hold a secret. */
export function createServer(
  log: Logger,
  bodyLimit: number,
  https?: SecureContextOptions,
): FastifyInstance {
  const options = {
    bodyLimit,
    requestTimeout: 30_000,
    keepAliveTimeout: 120_000,
    forceCloseConnections: "idle" as const,
    // A review that arrives during shutdown is answered, since a 503 would fail the write.
    return503OnClosing: false,
  };
  const app = (https ? Fastify({ ...options, https }) : Fastify(options)) as FastifyInstance;
  app.removeAllContentTypeParsers();
  // Fastify's own parser refuses a `__proto__` key, which is a legal key in a ConfigMap.
  app.addContentTypeParser("application/json", { parseAs: "buffer" }, (_request, body, done) => {
    const text = utf8.decode(body as Buffer);
    if (nestsTooDeeply(text))
      return done(new HttpError(400, `The body nests more than ${MAX_NESTING} levels deep`));
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      return done(new HttpError(400, "The body is not JSON"));
    }
    done(null, json);
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: "Not found" }));
  app.setErrorHandler((error: FastifyError, _request, reply) => {
    const code = error.statusCode ?? 500;
    if (code === 500) log.error({ err: error }, "A request failed");
    const remedy =
      { 413: `: the limit is ${bodyLimit} bytes`, 415: ": send Content-Type: application/json" }[
        code
      ] ?? "";
    return reply.code(code).send({ error: error.message + remedy });
  });
  return app;
}

/** Starts listening, and returns the server's address. `flag` is the setting that chose the port. */
export async function listen(
  app: FastifyInstance,
  host: string,
  port: number,
  flag: string,
): Promise<string> {
  try {
    return await app.listen({ host, port });
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new SetupError(
      `Cannot listen on ${host}:${port}: ${messageOf(error)}. Choose another address with --host or ${flag}.`,
    );
  }
}

/** Stops listening. The API server keeps spare connections for 90 s, so what is left is cut after `graceMs`. */
export async function closeServer(app: FastifyInstance, graceMs: number): Promise<void> {
  const timer = setTimeout(() => app.server.closeAllConnections(), Math.min(graceMs / 2, 5000));
  await app.close().finally(() => clearTimeout(timer));
}
