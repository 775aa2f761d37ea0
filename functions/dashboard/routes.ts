import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import * as z from "zod";
import type { ControllerInfo } from "../../queue/presence.ts";
import { checked, HttpError } from "../http.ts";
import type { Shared } from "../runtime.ts";
import { CONTROLS, control, DONE_WORDS, reconcileNow } from "./actions.ts";
import type { Content } from "./html.ts";
import { type Frame, keyPath, page } from "./layout.ts";
import { failingPage, overviewOf } from "./overview.ts";
import { failingKeysPage, overviewPage, PAGE_SIZE, searchPage, timelinePage } from "./pages.ts";
import { search, timelineOf } from "./timeline.ts";

const controller = z.string().max(63);
const keyRef = z.object({ controller, key: z.string().min(1).max(4000) });
const failingQuery = z.object({
  controller: controller.optional(),
  offset: z.coerce.number().int().min(0).default(0),
});
const searchQuery = z.object({ q: z.string().trim().max(400).default("") });
const doneQuery = z.object({
  done: z
    .enum([...CONTROLS, "reconcile"])
    .optional()
    .catch(undefined),
});

/** Browsers ask for HTML. Everyone else gets the same facts as JSON. */
export function wantsPage(request: FastifyRequest): boolean {
  return request.headers.accept?.includes("text/html") ?? false;
}

export function sendPage(reply: FastifyReply, text: string): FastifyReply {
  return reply.type("text/html; charset=utf-8").send(text);
}

/** The pages and actions. Whoever gets here is signed in. */
export function addRoutes(
  app: FastifyInstance,
  { operator, settings, store }: Shared,
  frameOf: (request: FastifyRequest) => Frame,
): void {
  const base = settings.dashboardPath;

  async function known(name: string): Promise<ControllerInfo> {
    const info = (await store.presence.catalog()).find((candidate) => candidate.name === name);
    if (!info) throw new HttpError(404, `No worker has described a controller named "${name}"`);
    return info;
  }

  function view<T>(
    path: string,
    read: (query: unknown) => Promise<T>,
    show: (frame: Frame, facts: T) => [title: string, content: Content],
  ): void {
    app.get(path, async (request, reply) => {
      const facts = await read(request.query);
      if (!wantsPage(request)) return facts;
      const { done } = checked(doneQuery, request.query);
      const frame = {
        ...frameOf(request),
        notice:
          done && `${DONE_WORDS[done]} ${done === "reconcile" ? "this key" : "the controller"}.`,
      };
      return sendPage(reply, page(frame, ...show(frame, facts)));
    });
  }

  view(
    "/",
    () => overviewOf(store),
    (frame, overview) => ["Overview", overviewPage(frame, overview)],
  );
  view(
    "/failing",
    async (given) => {
      const query = checked(failingQuery, given);
      const infos = query.controller
        ? [await known(query.controller)]
        : await store.presence.catalog();
      return {
        ...query,
        ...(await failingPage(
          store,
          infos.map(({ name }) => name),
          query.offset,
          PAGE_SIZE,
        )),
      };
    },
    (frame, { keys, total, ...query }) => ["Failing", failingKeysPage(frame, keys, total, query)],
  );
  view(
    "/search",
    async (given) => {
      const { q } = checked(searchQuery, given);
      return { q, matches: await search(store, await store.presence.catalog(), q) };
    },
    (frame, { q, matches }) => ["Search", searchPage(Object.assign(frame, { query: q }), matches)],
  );
  view(
    "/key",
    async (given) => {
      const ref = checked(keyRef, given);
      return timelineOf(store, await known(ref.controller), ref.key);
    },
    (frame, timeline) => [timeline.key, timelinePage(frame, timeline)],
  );

  // What an autoscaler should count: only workers promote due timers and recover orphaned jobs.
  app.get("/backlog", async () => {
    const { waiting, running, due } = await store.queues.backlog(
      operator.controllers.map(({ name }) => name),
    );
    return { backlog: waiting + running + due };
  });

  for (const action of CONTROLS) {
    app.post(`/${action}`, async (request, reply) => {
      const { name } = await known(checked(z.object({ controller }), request.body).controller);
      await control(store, action, name);
      return wantsPage(request)
        ? reply.redirect(`${base}/?done=${action}`, 303)
        : { done: action, controller: name };
    });
  }
  app.post("/reconcile", async (request, reply) => {
    const ref = checked(keyRef, request.body);
    await reconcileNow(store, await known(ref.controller), ref.key);
    return wantsPage(request)
      ? reply.redirect(`${keyPath(base, ref.controller, ref.key)}&done=reconcile`, 303)
      : { done: "reconcile", ...ref };
  });
}
