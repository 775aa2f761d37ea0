import * as z from "zod";
import type { OperatorOptions, TestCluster } from "../../cli/testing.ts";
import {
  type ControllerOptions,
  defineController,
  defineOperator,
  defineResource,
  type ObjectOf,
  type OperatorParts,
} from "../../operator/index.ts";
import { planWatches } from "../../functions/watches.ts";
import { TRIAGE_QUEUE } from "../../queue/jobs.ts";
import { runOperator, storeOf, unique, waitFor } from "./cluster.ts";

/** A kind in a group of its own, so that no other test's watch or webhook meets it. */
export function thingKind(group = `${unique("g")}.test`) {
  return defineResource({
    group,
    version: "v1",
    kind: "Thing",
    shortNames: ["th"],
    spec: z.object({
      n: z.int().default(0),
      note: z
        .string()
        .refine((note) => note !== "invalid", "must not be invalid")
        .optional(),
    }),
    status: z.object({ n: z.int(), note: z.string() }),
  });
}

export type Thing = ObjectOf<ReturnType<typeof thingKind>>;
type Options = Partial<ControllerOptions<Thing, any, any>>;

/** Short locks and leases, but long enough for a busy machine. */
export const BRISK = { lockDuration: "3s", leaseDuration: "1500ms" };
export const NO_ADMISSION = { functions: ["bridge", "worker"] };

/** A promise that a test resolves by hand, to hold a reconcile where it wants it. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** One controller named `thing`, in a namespace of its own, with a log of its runs. It is not started yet. */
export async function stage(
  cluster: TestCluster,
  Thing: ReturnType<typeof thingKind>,
  options: Options = {},
  parts: OperatorParts = {},
) {
  const { client } = cluster;
  const namespace = await cluster.namespace();
  const name = unique("op");
  const runs: { name: string; n: number; cause: string; at: number }[] = [];
  const controller = defineController<Thing, any, any>({
    name: "thing",
    for: Thing,
    ...options,
    filter: { namespace, ...options.filter },
    async reconcile(thing, ctx) {
      runs.push({ name: thing.metadata.name, n: thing.spec.n, cause: ctx.cause, at: Date.now() });
      if (thing.metadata.name.startsWith("marker-")) return undefined;
      return options.reconcile ? options.reconcile(thing, ctx) : ctx.status({ n: thing.spec.n });
    },
  });
  const definition = defineOperator({
    name,
    ...parts,
    controllers: [controller, ...(parts.controllers ?? [])],
  });
  const ref = (thing: string) => ({ namespace, name: thing });
  const self = {
    name,
    namespace,
    definition,
    watchId: planWatches(controller)[0]!.id,
    runs,
    ref,
    key: (thing: string) => `${namespace}/${thing}`,
    runsOf: (thing: string) => runs.filter((run) => run.name === thing),
    redisUrl: cluster.address.redisUrl,
    start(runtime: OperatorOptions["runtime"] = {}, crds = true) {
      self.redisUrl = (runtime.redisUrl as string | undefined) ?? self.redisUrl;
      return runOperator(cluster, definition, { runtime, crds });
    },
    store: () => storeOf(cluster, name, self.redisUrl),
    create: (thing: string, spec = {}, metadata = {}) =>
      client.create(Thing, { metadata: { ...ref(thing), ...metadata }, spec }),
    edit: (thing: string, n: number) => client.patch(Thing, ref(thing), { spec: { n } }),
    get: (thing: string) => client.get(Thing, ref(thing)),
    remove: (thing: string) => client.delete(Thing, ref(thing)),
    converged: (thing: string, n: number) =>
      waitFor(async () => (await self.get(thing))?.status?.n === n, {
        what: `${thing} to reach ${n}`,
      }),
    ran: (thing: string, times = 1) =>
      waitFor(() => self.runsOf(thing).length >= times, { what: `run ${times} of ${thing}` }),
    /** Waits until all that has happened so far has been through the watch and the queues. */
    async settled() {
      const marker = unique("marker");
      await self.create(
        marker,
        {},
        { labels: typeof options.filter?.labels === "object" ? options.filter.labels : {} },
      );
      await self.ran(marker);
      const { queues } = await self.store();
      await waitFor(async () => {
        const counts = [await queues.counts(TRIAGE_QUEUE), await queues.counts("thing")];
        return counts.every(({ waiting, running, due }) => waiting + running + due === 0);
      });
    },
  };
  return self;
}
