import type { FastifyInstance } from "fastify";
import { within } from "../kube/timing.ts";
import { controllerNamed } from "../operator/assemble.ts";
import { messageOf } from "../operator/errors.ts";
import type { HealthContext } from "../operator/operator.ts";
import type { Running, Shared } from "./runtime.ts";

/** Serves `/healthz`, `/readyz` and each named check. They name no object, so they need no token. */
export function addHealthRoutes(
  app: FastifyInstance,
  { operator, store }: Shared,
  functions: ReadonlyMap<string, Running>,
  started: () => boolean,
): void {
  const report = (problemOf: (running: Running) => string | undefined): string[] =>
    [...functions].flatMap(([name, running]) => {
      const problem = problemOf(running);
      return problem ? `${name}: ${problem}` : [];
    });

  // Liveness asks nothing of Redis, the API server or a cloud: a restart would cure none of them.
  app.get("/healthz", (_request, reply) => {
    const problems = report((running) =>
      running.alive?.() === false ? "its loop has ended" : undefined,
    );
    return reply.code(problems.length > 0 ? 500 : 200).send(`${problems.join("\n") || "ok"}\n`);
  });

  app.get("/readyz", (_request, reply) => {
    const problems = started() ? report((running) => running.problem()) : ["starting"];
    return reply.code(problems.length > 0 ? 503 : 200).send(`${problems.join("\n") || "ok"}\n`);
  });

  const ctx: HealthContext = {
    async pingQueue(controller) {
      await store.queues.isPaused(controllerNamed(operator, controller).name);
    },
  };
  app.get<{ Params: { name: string } }>("/healthz/:name", async ({ params: { name } }, reply) => {
    const check = Object.hasOwn(operator.health, name) ? operator.health[name] : undefined;
    if (!check)
      return reply
        .code(404)
        .send(`No such check. There are: ${Object.keys(operator.health).join(", ") || "none"}\n`);
    try {
      await within(2000, Promise.resolve(check(ctx)), "no answer in 2 s");
      return "ok\n";
    } catch (error) {
      return reply.code(500).send(`${messageOf(error)}\n`);
    }
  });
}
