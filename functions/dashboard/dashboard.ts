import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import * as z from "zod";
import { SetupError } from "../../operator/errors.ts";
import { checked, HttpError, hasBearer, sameSecret } from "../http.ts";
import type { Running, Shared } from "../runtime.ts";
import { SCRIPT, STYLE } from "./assets.ts";
import { html } from "./html.ts";
import { type Frame, loginPage, page } from "./layout.ts";
import { addRoutes, sendPage, wantsPage } from "./routes.ts";
import { Sessions } from "./session.ts";

const HEADERS = {
  // Nothing loads from elsewhere, and no inline script runs. bull-board needs inline styles.
  "content-security-policy":
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

const login = z.object({ token: z.string().default(""), next: z.string().default("") });
const signedForm = z.object({ formKey: z.string() });

/** Mounts the dashboard below its path prefix. `board` is false to leave bull-board out, or says where a bundle keeps its files. */
export async function addDashboard(
  server: FastifyInstance,
  shared: Shared,
  board: false | { uiBasePath?: string } = {},
): Promise<Running> {
  const { operator, settings, store } = shared;
  const { token, dashboardPath: base } = settings;
  if (!token)
    throw new SetupError(
      "The dashboard needs a credential. Set KUBELOOP_TOKEN, for example to the output of `openssl rand -hex 24`.",
    );
  const sessions = new Sessions(token, operator.name, base);
  const frameOf = (request: FastifyRequest): Frame => ({
    operator: operator.name,
    base,
    formKey: sessions.formKey(request) ?? "",
  });

  async function signedIn(app: FastifyInstance): Promise<void> {
    app.addHook("onRequest", async (request, reply) => {
      if (hasBearer(request, token ?? "") || sessions.formKey(request)) return;
      if (!wantsPage(request))
        return reply
          .code(401)
          .send({ error: "Sign in, or send the header `Authorization: Bearer <KUBELOOP_TOKEN>`" });
      const next = request.method === "GET" ? request.url.slice(base.length) : "/";
      return reply.redirect(`${base}/login?${new URLSearchParams({ next }).toString()}`, 303);
    });
    // A browser sends its cookie whichever site asks, but only our own pages know the form key.
    app.addHook("preHandler", async (request) => {
      if (request.method === "GET" || request.method === "HEAD" || hasBearer(request, token ?? ""))
        return;
      const given = signedForm.safeParse(request.body).data?.formKey;
      if (!given || !sameSecret(given, frameOf(request).formKey))
        throw new HttpError(
          403,
          "This form did not come from the dashboard. Reload the page and try again",
        );
    });
    app.setErrorHandler((error: FastifyError, request, reply) => {
      const code = error.statusCode ?? (store.connected ? 500 : 503);
      const message = code === 503 ? "Redis is unreachable" : error.message;
      if (!wantsPage(request)) return reply.code(code).send({ error: message });
      return sendPage(
        reply.code(code),
        page(frameOf(request), "Error", html`<p class="notice bad">${message}</p>`),
      );
    });
    app.post("/logout", (request, reply) =>
      reply.header("set-cookie", sessions.close(request)).redirect(`${base}/login`, 303),
    );
    addRoutes(app, shared, frameOf);
    if (board) await (await import("./board.ts")).addBoard(app, shared, board.uiBasePath);
  }

  await server.register(
    async (app) => {
      app.addHook("onRequest", async (_request, reply) => void reply.headers(HEADERS));
      app.addContentTypeParser(
        "application/x-www-form-urlencoded",
        { parseAs: "string" },
        (_request, body, done) =>
          done(null, Object.fromEntries(new URLSearchParams(body as string))),
      );
      app.get("/style.css", (_request, reply) => reply.type("text/css; charset=utf-8").send(STYLE));
      app.get("/live.js", (_request, reply) =>
        reply.type("text/javascript; charset=utf-8").send(SCRIPT),
      );
      app.get("/login", (request, reply) =>
        sendPage(reply, loginPage(base, checked(login, request.query).next, false)),
      );
      app.post("/login", (request, reply) => {
        const given = checked(login, request.body);
        if (!sameSecret(given.token.trim(), token))
          return sendPage(reply.code(401), loginPage(base, given.next, true));
        // Only a path of our own, so that a link cannot send the user on to another site.
        const next = /^\/(?!\/)[\w\-./?=&%+*~]*$/.test(given.next) ? given.next : "/";
        return reply.header("set-cookie", sessions.open(request)).redirect(base + next, 303);
      });
      await app.register(signedIn);
    },
    { prefix: base },
  );
  return {
    problem: () => (store.connected ? undefined : "Redis is unreachable"),
    stop: async () => {},
  };
}
