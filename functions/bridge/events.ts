import type { FastifyInstance } from "fastify";
import * as z from "zod";
import type { Operator } from "../../operator/assemble.ts";
import { messageOf } from "../../operator/errors.ts";
import { isKind, keyProblem } from "../../operator/kind-names.ts";
import { keyOf } from "../../operator/object.ts";
import { checked, HttpError, requireBearer } from "../http.ts";
import type { Shared } from "../runtime.ts";

const name = z
  .string()
  .max(253)
  .regex(/^(?!\.\.?$)[^/%\s]+$/, 'expected a name without "/", "%" or spaces');

const event = z.strictObject({
  kind: z.string().max(400).optional(),
  namespace: name.optional(),
  name: name.optional(),
  controller: z.string().max(63).optional(),
  key: z.string().min(1).max(1000).optional(),
});

const body = z.object({ events: z.array(event).max(1000) });

function targets(
  operator: Operator,
  given: z.output<typeof event>,
  at: string,
): [controller: string, key: string][] {
  const refuse = (problem: string): never => {
    throw new HttpError(400, `${at}: ${problem}`);
  };
  const { kind, namespace, controller, key } = given;
  if (controller !== undefined && key !== undefined) {
    const names = operator.controllers.map((candidate) => candidate.name);
    const named = operator.controllers.find((candidate) => candidate.name === controller);
    const problem = named?.type === "object" && keyProblem(named.for, key);
    if (problem) refuse(problem);
    return named
      ? [[controller, key]]
      : refuse(`no controller is named "${controller}". There are: ${names.join(", ")}`);
  }
  if (kind === undefined || given.name === undefined)
    return refuse("give `kind` and `name`, or `controller` and `key`");
  const reconcilers = operator.controllers.filter((candidate) => candidate.type === "object");
  const matches = reconcilers.filter((candidate) => isKind(candidate.for, kind));
  if (matches.length === 0) {
    refuse(
      `no controller reconciles "${kind}". These are reconciled: ${reconcilers.map((candidate) => candidate.for.kind).join(", ") || "none"}`,
    );
  }
  const ref = { namespace, name: given.name };
  return matches.map((match) => {
    const namespaced = match.for.scope === "Namespaced";
    if (namespaced && !namespace) refuse(`${match.for.kind} is namespaced, so give \`namespace\``);
    return [match.name, namespaced ? keyOf(ref) : ref.name];
  });
}

/** `POST /events`: another system names objects or keys, and each gets a run. One bad entry refuses all. */
export function addEventRoutes(app: FastifyInstance, { operator, settings, store }: Shared): void {
  app.post("/events", { onRequest: requireBearer(settings.token) }, async (request, reply) => {
    const all = checked(body, request.body).events.flatMap((entry, index) =>
      targets(operator, entry, `events[${index}]`),
    );
    try {
      for (const controller of new Set(all.map(([target]) => target))) {
        await store.queues.wake(
          controller,
          all.flatMap(([target, key]) => (target === controller ? key : [])),
          "external",
        );
      }
    } catch (error) {
      throw new HttpError(
        503,
        `Redis did not take the events, so send them again: ${messageOf(error)}`,
      );
    }
    return reply.code(202).send({ enqueued: all.length });
  });
}
