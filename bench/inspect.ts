import { freePort } from "../cli/cluster/daemon.ts";
import { compiled } from "../cli/package.ts";
import type { RunEntry } from "../queue/records.ts";
import { median, type Row } from "./report.ts";
import { inParallel, interleave, type Suite } from "./suite.ts";
import { cli, node, timed } from "./timing.ts";
import { Field, newTag } from "./widgets.ts";

const KEYS = 50_000;

/** Writes full histories through the ledger, every tenth key failing, with its retry timer. */
async function fill({ store, namespace }: Field): Promise<void> {
  await inParallel(0, KEYS, 200, async (index) => {
    const failing = index % 10 === 0;
    const failure = {
      outcome: "error",
      failures: 9,
      error: "The cloud answered 503: the service is unavailable",
      nextAt: Date.now() + 3600_000,
    } as const;
    const run: RunEntry = {
      startedAt: Date.now(),
      durationMs: 12,
      cause: "watch",
      worker: "bench-1",
      outcome: "ok",
      failures: 0,
      ...(failing && failure),
    };
    const claim = { controller: "widget", key: `${namespace}/w${index}`, token: "bench" };
    await store.ledger.begin(claim);
    await store.ledger.finish(claim, { record: { runs: Array.from({ length: 8 }, () => run) } });
    if (failing) await store.queues.setTimer("widget", claim.key, 3600_000);
  });
}

const inspect: Suite = async (bench) => {
  const field = await Field.open(bench, 0);
  const {
    namespace,
    installation: { runtime },
  } = field;
  const port = await freePort();
  await field
    .spawn("kubeloop", newTag(), [], {
      runtime: { ...runtime, port, functions: ["bridge", "worker", "dashboard"] },
    })
    .start();
  const url = `http://127.0.0.1:${port}`;
  await fill(field);

  const paths = [
    "/",
    "/failing",
    "/failing?offset=4900",
    "/search?q=w49990",
    "/search?q=no-such-name",
    `/key?controller=widget&key=${namespace}/w10`,
    "/queues/api/queues?activeQueue=widget&status=delayed",
  ];
  const get = async (path: string): Promise<void> => {
    const response = await fetch(url + path, {
      headers: { accept: "text/html", authorization: `Bearer ${runtime.token}` },
    });
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    await response.text();
  };
  const pages = await interleave(
    bench.rounds * 2,
    Object.fromEntries(
      paths.map((path) => [path.replace(namespace, "ns").slice(0, 30), timed(() => get(path))]),
    ),
  );

  const env = { KUBELOOP_REDIS_URL: runtime.redisUrl };
  const lines = [
    ["status"],
    ["why", "widget/w10", "-n", namespace],
    ["reconcile", "widget/w11", "-n", namespace],
    ["pause"],
    ["resume"],
    ["resync"],
  ];
  const commands = await interleave(bench.rounds, {
    "start-up alone": timed(() =>
      node([
        "-e",
        `import("commander").then(() => import(${JSON.stringify(compiled("cli/inspect.js"))}))`,
      ]),
    ),
    ...Object.fromEntries(lines.map((args) => [String(args[0]), timed(() => cli(args, env))])),
  });
  const slowest = (samples: Row["samples"]): number =>
    Math.max(...Object.values(samples).map(median));
  return [
    {
      name: "Dashboard, 50,000 keys of which 5,000 fail",
      unit: "ms",
      samples: pages,
      checks: [{ label: "slowest", value: slowest(pages), atMost: 300 }],
    },
    {
      name: "Commands on the same keys, from a cold process",
      unit: "ms",
      samples: commands,
      checks: [
        {
          label: "slowest, past start-up",
          value: slowest(commands) - median(commands["start-up alone"] ?? []),
          atMost: 300,
        },
      ],
    },
  ];
};

export default inspect;
