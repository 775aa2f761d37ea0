import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { BUNDLE_OPTIONS } from "../cli/bundle.ts";
import { FUNCTIONS } from "../functions/settings.ts";
import { ratio } from "./report.ts";
import { interleave, type Suite } from "./suite.ts";
import { cli, node, timed } from "./timing.ts";

const EXAMPLE = "examples/website/operator.ts";
const BARE =
  'export { default as Fastify } from "fastify"; export { Queue, Worker } from "bullmq"; export { Redis } from "ioredis";';

const startup: Suite = async ({ rounds, defer }) => {
  const dir = await mkdtemp(join(tmpdir(), "kubeloop-bench-"));
  defer(() => rm(dir, { recursive: true, force: true }));
  await cli(["build", EXAMPLE, "--out", dir]);
  await build({
    ...BUNDLE_OPTIONS,
    stdin: { contents: BARE, resolveDir: "." },
    outdir: join(dir, "bare"),
    entryNames: "index",
  });
  const cold = await interleave(
    rounds * 3,
    Object.fromEntries(
      ["bare", ...FUNCTIONS].map((name) => [
        name,
        timed(() => node([join(dir, name, "index.mjs")])),
      ]),
    ),
  );
  return [
    {
      name: "Cold start: a new process loads a bundle",
      unit: "ms",
      samples: cold,
      checks: FUNCTIONS.map((name) => ratio(cold, name, "bare", { atMost: 1.5 })),
    },
  ];
};

export default startup;
