import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { FastifyAdapter } from "@bull-board/fastify";
import type { FastifyInstance } from "fastify";
import { TRIAGE_QUEUE } from "../../queue/jobs.ts";
import type { Shared } from "../runtime.ts";

/** Mounts bull-board at `/queues`, for reading only. `uiBasePath` is where a bundle keeps its files. */
export async function addBoard(
  app: FastifyInstance,
  { operator, settings, store }: Shared,
  uiBasePath?: string,
): Promise<void> {
  const base = settings.dashboardPath;
  const serverAdapter = new FastifyAdapter().setBasePath(`${base}/queues`);
  const names = [...operator.controllers.map(({ name }) => name), TRIAGE_QUEUE];
  createBullBoard({
    queues: names.map(
      (name) => new BullMQAdapter(store.queues.queue(name), { readOnlyMode: true }),
    ),
    serverAdapter,
    options: {
      uiBasePath,
      uiConfig: {
        boardTitle: `${operator.name} queues`,
        miscLinks: [{ text: "Back to the overview", url: `${base}/` }],
      },
    },
  });
  await app.register(async (board) => {
    board.addHook("onRequest", async ({ method }, reply) => {
      if (method === "GET" || method === "HEAD") return;
      // Sent and not thrown, since bull-board turns whatever is thrown into a 500.
      await reply.code(405).send({
        error:
          "Queues are read-only here: retrying, adding, editing or removing a job could lose a change or overlap two runs.",
      });
    });
    // Its page links a stylesheet from a font service.
    board.addHook("onSend", async (_request, reply, payload) =>
      typeof payload === "string" && String(reply.getHeader("content-type")).startsWith("text/html")
        ? payload.replace(/<link href="https:[^>]*>/g, "")
        : payload,
    );
    await board.register(serverAdapter.registerPlugin(), { prefix: "/queues" });
  });
}
