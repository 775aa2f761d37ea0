/** A conversation with one CNF pod's REST API. */
import { setMaxListeners } from "node:events";
import { Client } from "undici";
import * as z from "zod";
import { messageOf, parseJson } from "../../operator/index.ts";
import { type Collection, KEY_FIELDS, type Service, type Wire } from "./collections.ts";

const BASE = "/cgi-bin/luci/";
const CONNECT_TIMEOUT_MS = 5000;
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const MAX_QUOTE = 200;

/** The pod answered, and refused one request. Any other error ends the conversation. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly status: number;

  constructor(status: number, text: string) {
    super(`Error Code: ${status}, Error Message: ${text}`);
    this.status = status;
  }
}

/** Outlives a session, so that each run need not log in. */
export interface Login {
  cookie?: string;
}

export interface Endpoint {
  ip: string;
  port: number;
  /** The name that the pod's certificate must be valid for. It is never resolved. */
  serverName: string;
  ca: string;
  password: string;
  timeoutMs: number;
}

interface Answer {
  status: number;
  text: string;
  cookies: string;
}

const wire = z.looseObject({ name: z.string() });
/** Lua has one empty table for both, so an empty list may arrive as an empty object. */
const listing = z.record(z.string(), z.union([z.array(wire), z.strictObject({})]));
const modules = z.array(z.looseObject({ name: z.string(), status: z.unknown() }));
export type Module = z.output<typeof modules>[number];

export class Session {
  readonly #endpoint: Endpoint;
  readonly #login: Login;
  readonly #signal: AbortSignal;
  readonly #client: Client;
  /** Every key that has passed in either direction. */
  readonly #secrets = new Set<string>();

  constructor(endpoint: Endpoint, login: Login, signal: AbortSignal) {
    const { ip, port, ca, password } = endpoint;
    this.#endpoint = endpoint;
    this.#login = login;
    this.#signal = signal;
    // Each of a run's sessions listens while it has a request under way.
    setMaxListeners(0, signal);
    this.#secrets.add(password);
    this.#client = new Client(`https://${ip.includes(":") ? `[${ip}]` : ip}:${port}`, {
      connect: { ca, rejectUnauthorized: true, timeout: CONNECT_TIMEOUT_MS },
      maxResponseSize: MAX_RESPONSE_BYTES,
    });
  }

  /**
   * Logs in and asks the cheapest question there is, so that a pod which hangs is found out long
   * before a real request would time out. Any answer will do. A failure closes the session.
   */
  async greet(withinMs: number): Promise<void> {
    const giveUp = (): void =>
      void this.#client.destroy(new Error(`no answer within ${withinMs} ms`));
    const timer = setTimeout(giveUp, withinMs);
    try {
      await this.#call("GET", "v1/services");
    } catch (error) {
      if (error instanceof Refusal) return;
      await this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** The objects of a collection, in the order that the pod holds them. */
  async list({ path }: Collection): Promise<Wire[]> {
    const body = parseJson(listing, await this.#call("GET", path));
    const objects = body?.[path.slice(path.lastIndexOf("/") + 1)];
    if (!objects) throw new Refusal(200, `the answer to GET ${path} is not a list of objects`);
    return Array.isArray(objects) ? objects.map((object) => this.#noteKeys(object)) : [];
  }

  async get({ path }: Collection, name: string): Promise<Wire | undefined> {
    return parseJson(wire, await this.#call("GET", `${path}/${name}`).catch(absent));
  }

  /** Creates or replaces, so repeating it cannot store a duplicate. Returns what was stored. */
  async put({ path }: Collection, object: Wire): Promise<Wire | undefined> {
    this.#noteKeys(object);
    return parseJson(wire, await this.#call("PUT", `${path}/${object.name}`, object));
  }

  async delete({ path }: Collection, name: string): Promise<void> {
    await this.#call("DELETE", `${path}/${name}`).catch(absent);
  }

  async restart(service: Service): Promise<void> {
    await this.#call("PUT", `v1/service/${service}`, { action: "restart" });
  }

  async status(): Promise<Module[] | undefined> {
    return parseJson(modules, await this.#call("GET", "v1/status"));
  }

  /** Takes the password, the cookie and every key seen so far out of the pod's words. */
  redact(text: string): string {
    return [...this.#secrets, this.#login.cookie ?? ""]
      .filter((secret) => secret && text.includes(secret))
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
  }

  close(): Promise<void> {
    return this.#client.destroy();
  }

  #noteKeys(object: Wire): Wire {
    for (const field of KEY_FIELDS) {
      const value = object[field];
      if (typeof value === "string")
        this.#secrets.add(value).add(JSON.stringify(value).slice(1, -1));
    }
    return object;
  }

  async #call(method: string, path: string, body?: object): Promise<string> {
    const send = async (): Promise<Answer> => {
      this.#login.cookie ??= await this.#logIn();
      const headers = { cookie: `sysauth=${this.#login.cookie}` };
      // No content type: the CNF's framework would consume a body whose type it knows.
      return this.#send(method, `sdewan/${path}`, headers, body && JSON.stringify(body));
    };
    let answer = await send();
    if (answer.status === 403) {
      this.#login.cookie = undefined;
      answer = await send();
    }
    if (answer.status === 403) throw new Error("it refuses a session that it has just opened");
    if (answer.status >= 200 && answer.status < 300) return answer.text;
    throw new Refusal(answer.status, this.#quote(path, answer.text));
  }

  /** Words about a remote might hold a key in a form that we cannot spot, so few are let through. */
  #quote(path: string, text: string): string {
    if (path.startsWith("ipsec/v1/remotes"))
      return /Field\[[a-z_]{1,30}\] checked failed|Conflict/.exec(text)?.[0] ?? "(withheld)";
    const message = /^\{"message":"(.*)"\}\s*$/s.exec(text)?.[1] ?? text;
    return this.redact(message)
      .slice(0, MAX_QUOTE)
      .replace(/\p{Cc}+/gu, " ");
  }

  async #logIn(): Promise<string> {
    const form = new URLSearchParams({
      luci_username: "root",
      luci_password: this.#endpoint.password,
    });
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const { status, cookies } = await this.#send("POST", "", headers, form.toString());
    if (status !== 302)
      throw new Error(`login refused (${status}). Check the password in its cnf-account-secret`);
    const cookie = /(?:^|\s)sysauth=([^;\s]+)/.exec(cookies)?.[1];
    if (!cookie) throw new Error("its answer to the login has no session cookie");
    return cookie;
  }

  async #send(method: string, path: string, headers: object, body?: string): Promise<Answer> {
    const { serverName, timeoutMs } = this.#endpoint;
    this.#signal.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort(new Error(`no answer within ${timeoutMs} ms`));
    const timer = setTimeout(abort, timeoutMs);
    this.#signal.addEventListener("abort", abort);
    try {
      const answer = await this.#client.request({
        method,
        path: BASE + path,
        // undici verifies the certificate against this header.
        headers: { ...headers, host: serverName },
        body,
        signal: request.signal,
      });
      const cookies = [answer.headers["set-cookie"] ?? []].flat().join(" ");
      return { status: answer.statusCode, cookies, text: await answer.body.text() };
    } catch (error) {
      // No cause: a parser's error carries the bytes that it could not read.
      throw new Error(messageOf(error).slice(0, MAX_QUOTE));
    } finally {
      clearTimeout(timer);
      this.#signal.removeEventListener("abort", abort);
    }
  }
}

function absent(error: unknown): undefined {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}
