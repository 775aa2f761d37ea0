import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Context,
  defineController,
  defineOperator,
  defineResource,
  type KubeObject,
  type Result,
  requeueAfter,
} from "kubeloop";
import * as z from "zod";

export function itemKind(group: string) {
  return defineResource({
    group,
    version: "v1",
    kind: "Item",
    spec: z.object({ n: z.int(), workMs: z.int().default(20), againMs: z.int().optional() }),
    status: z.object({ n: z.int(), release: z.string() }),
  });
}

/** One line of the journal, which the reconciler writes itself, so that a checker need not trust kubeloop. */
export interface Line {
  event: "start" | "wrote" | "refused" | "cleaned" | "end";
  run: string;
  pid: number;
  name: string;
  uid: string;
  /** For a write, these two are as of when it was begun. */
  at: number;
  aborted: boolean;
}

let runs = 0;

export default defineOperator({
  name: "soak",
  settings: z.object({
    group: z.string(),
    journal: z.string(),
    release: z.string().default("one"),
  }),
  setup({ group, journal, release }) {
    type Note = (event: Line["event"], begun?: { at: number; aborted: boolean }) => void;
    async function journalled(
      { metadata: { name, uid } }: KubeObject,
      ctx: Context<never>,
      work: (note: Note) => Promise<Result>,
    ) {
      const run = `${process.pid}.${runs++}`;
      const note: Note = (event, begun = { at: Date.now(), aborted: ctx.signal.aborted }) =>
        appendFileSync(
          journal,
          `${JSON.stringify({ event, run, pid: process.pid, name, uid, ...begun })}\n`,
        );
      note("start");
      return work(note).finally(() => note("end"));
    }
    const items = defineController({
      name: "item",
      for: itemKind(group),
      backoff: { max: "2s" },
      // It ignores its signal on purpose: stopping its writes is the runtime's job.
      reconcile: (item, ctx) =>
        journalled(item, ctx, async (note) => {
          await sleep(item.spec.workMs);
          const { againMs } = item.spec;
          const next = againMs && ctx.cause !== "timer" ? requeueAfter(againMs) : undefined;
          if (
            item.status?.observedGeneration === item.metadata.generation &&
            item.status?.release === release
          )
            return next;
          const begun = { at: Date.now(), aborted: ctx.signal.aborted };
          await ctx.status({ n: item.spec.n, release }).catch((error) => {
            note("refused", begun);
            throw error;
          });
          note("wrote", begun);
          return next;
        }),
      finalize: (item, ctx) =>
        journalled(item, ctx, async (note) => sleep(20).then(() => note("cleaned"))),
    });
    return { controllers: [items] };
  },
});
