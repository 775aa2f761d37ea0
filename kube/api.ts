import { createSecureContext } from "node:tls";
import { isDeepStrictEqual } from "node:util";
import { stringifyChunked } from "@discoveryjs/json-ext";
import { type Dispatcher, Pool, ProxyAgent } from "undici";
import { isApiError, messageOf } from "../operator/errors.ts";
import type { CredentialSource, Credentials } from "./credentials.ts";
import { parseAnswer, responseError } from "./status-error.ts";
import { within } from "./timing.ts";

export interface Request {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  body?: unknown;
  /** Default: JSON. */
  contentType?: string;
  accept?: string;
  /** How long the server may stay silent. Default: 30 s. */
  timeoutMs?: number;
  /** The largest response to take. Default: any. */
  maxBytes?: number;
  guard?: Guard;
}

/** Decides whether a write may still be sent. */
export interface Guard {
  /** Brings the verdict up to date, if that takes time. */
  confirm(): Promise<void> | undefined;
  /** Called last of all before sending. It stops the request by throwing. */
  check(): void;
}

interface Connection {
  credentials: Credentials;
  dispatcher: Dispatcher;
  origin: string;
  /** Some gateways serve a cluster below a path. */
  basePath: string;
  refreshAt: number;
}

const REFRESH_MS = 60_000;
const TIMEOUT_MS = 30_000;

function dispatcherFor({ server, tls, proxyUrl }: Credentials): Dispatcher {
  // Shared, or each connection would parse the certificates again.
  const connect = { ...tls, secureContext: createSecureContext(tls) };
  return proxyUrl
    ? new ProxyAgent({ uri: proxyUrl, requestTls: connect })
    : new Pool(new URL(server).origin, { connect, keepAliveTimeout: 30_000 });
}

/** Kubernetes lets an object nest 10,000 levels deep, and `JSON.stringify` runs out of stack at 4,000. */
function toJson(body: unknown): string {
  try {
    return JSON.stringify(body);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return [...stringifyChunked(body)].join("");
  }
}

/** The server, or something on the way, closed an idle connection just as it was reused. */
function isStaleSocket(error: unknown): boolean {
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return code === "ECONNRESET" || code === "UND_ERR_SOCKET";
}

function describe({ method, path }: Request): string {
  return `${method} ${path.split("?", 1)[0]}`;
}

/** HTTP to one API server, over a keep-alive pool, with credentials that stay fresh. */
export class Api {
  readonly #source: CredentialSource;
  #connection: Connection | undefined;
  #refreshing: Promise<Connection> | undefined;

  constructor(source: CredentialSource) {
    this.#source = source;
  }

  /** Sends a request and returns its JSON. Any status but 2xx throws an `ApiError`. */
  request(request: Request): Promise<unknown> {
    return this.#authenticated(
      (connection) => this.#send(connection, request),
      request.method === "GET",
    );
  }

  /** Opens a long response. It fails if the server stays silent for `timeoutMs`. */
  stream(request: Request, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    return this.#authenticated(async (connection) => {
      const options = { ...this.#options(connection, request), signal };
      const { statusCode, headers, body } = await connection.dispatcher.request(options);
      if (statusCode === 200) return body;
      throw responseError(
        describe(request),
        statusCode,
        await body.text(),
        headers["retry-after"]?.toString(),
      );
    });
  }

  async close(): Promise<void> {
    await this.#connection?.dispatcher.destroy();
  }

  async #authenticated<T>(
    send: (connection: Connection) => Promise<T>,
    repeatable = false,
  ): Promise<T> {
    const current = this.#connection;
    const used = current && Date.now() < current.refreshAt ? current : await this.#refresh(false);
    try {
      return await send(used);
    } catch (error) {
      if (repeatable && isStaleSocket(error)) return send(used);
      if (!isApiError(error, 401)) throw error;
      const latest = this.#connection;
      return send(latest && latest !== used ? latest : await this.#refresh(true));
    }
  }

  #refresh(rejected: boolean): Promise<Connection> {
    this.#refreshing ??= this.#connect(rejected).finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  async #connect(rejected: boolean): Promise<Connection> {
    const tooSlow = "The kubeconfig's credential plugin gave no answer in 30 s";
    const credentials = await within(TIMEOUT_MS, this.#source(rejected), tooSlow);
    const old = this.#connection;
    const reusable =
      old &&
      isDeepStrictEqual({ ...old.credentials, headers: {} }, { ...credentials, headers: {} });
    if (!reusable) void old?.dispatcher.close();
    const { origin, pathname } = new URL(credentials.server);
    this.#connection = {
      credentials,
      dispatcher: reusable ? old.dispatcher : dispatcherFor(credentials),
      origin,
      basePath: pathname.replace(/\/$/, ""),
      refreshAt: Date.now() + REFRESH_MS,
    };
    return this.#connection;
  }

  #options(connection: Connection, request: Request): Dispatcher.DispatchOptions {
    const { method, body, timeoutMs = TIMEOUT_MS } = request;
    return {
      origin: connection.origin,
      method,
      path: connection.basePath + request.path,
      headers: {
        ...connection.credentials.headers,
        "user-agent": "kubeloop",
        accept: request.accept ?? "application/json",
        "content-type":
          body === undefined ? undefined : (request.contentType ?? "application/json"),
      },
      body: body === undefined ? undefined : toJson(body),
      headersTimeout: Math.min(timeoutMs, TIMEOUT_MS),
      bodyTimeout: timeoutMs,
    };
  }

  /** Uses undici's handler interface: a stream per response would double the cost of a request. */
  async #send(connection: Connection, request: Request): Promise<unknown> {
    await request.guard?.confirm();
    let status = 0;
    let retryAfter: string | undefined;
    const text = await new Promise<string>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let room = request.maxBytes ?? Infinity;
      connection.dispatcher.dispatch(this.#options(connection, request), {
        onRequestStart(controller) {
          try {
            request.guard?.check();
          } catch (error) {
            reject(error);
            controller.abort(error as Error);
          }
        },
        onResponseStart(_controller, statusCode, headers) {
          status = statusCode;
          retryAfter = headers["retry-after"]?.toString();
        },
        onResponseData(controller, chunk) {
          chunks.push(chunk);
          room -= chunk.length;
          if (room >= 0) return;
          const error = new Error(
            `${describe(request)}: the response is over ${request.maxBytes} bytes`,
          );
          reject(error);
          controller.abort(error);
        },
        onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
        onResponseError(_controller, cause) {
          const message = `${describe(request)}: no answer from ${connection.origin} (${messageOf(cause)})`;
          reject(new Error(message, { cause }));
        },
      });
    });
    if (status < 200 || status > 299)
      throw responseError(describe(request), status, text, retryAfter);
    return parseAnswer(describe(request), text);
  }
}
