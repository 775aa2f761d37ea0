import { createHmac, randomBytes } from "node:crypto";
import { parse, serialize } from "cookie";
import type { FastifyRequest } from "fastify";
import { sameSecret } from "../http.ts";

const LIFETIME_SECONDS = 12 * 3600;

/** Sign-ins, kept in signed cookies: no server holds them, and changing the token ends them all. */
export class Sessions {
  readonly #token: string;
  readonly #cookie: string;
  readonly #path: string;

  constructor(token: string, operator: string, path: string) {
    this.#token = token;
    // Cookies ignore ports, so two dashboards on one host need two names.
    this.#cookie = `kubeloop-${operator}`;
    this.#path = path || "/";
  }

  /** The `Set-Cookie` header that signs a browser in. */
  open(request: FastifyRequest): string {
    const claim = `${Date.now() + LIFETIME_SECONDS * 1000}-${randomBytes(12).toString("hex")}`;
    return this.#header(request, `${claim}.${this.#sign("session", claim)}`, LIFETIME_SECONDS);
  }

  close(request: FastifyRequest): string {
    return this.#header(request, "", 0);
  }

  /** For a signed-in request, the value that its forms must carry, which no other site can know. */
  formKey(request: FastifyRequest): string | undefined {
    const [claim = "", signature = ""] =
      parse(request.headers.cookie ?? "")[this.#cookie]?.split(".") ?? [];
    const valid =
      sameSecret(signature, this.#sign("session", claim)) &&
      Number.parseInt(claim, 10) > Date.now();
    return valid ? this.#sign("form", claim) : undefined;
  }

  #sign(purpose: string, claim: string): string {
    return createHmac("sha256", this.#token).update(`${purpose} ${claim}`).digest("base64url");
  }

  #header(request: FastifyRequest, value: string, maxAge: number): string {
    const secure = request.protocol === "https" || request.headers["x-forwarded-proto"] === "https";
    return serialize(this.#cookie, value, {
      httpOnly: true,
      sameSite: "lax",
      path: this.#path,
      secure,
      maxAge,
    });
  }
}
