import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { RunProcess } from "../cli/child.ts";
import website from "../examples/website/operator.ts";
import type { Row } from "./report.ts";
import type { Suite } from "./suite.ts";
import { cli, timed } from "./timing.ts";

const EXAMPLE = "examples/website/operator.ts";
const WINDOW_MS = 20_000;

/** What the website example costs with nothing to do, scaled up to an hour. */
const idle: Suite = async ({ cluster, defer, rounds }): Promise<Row[]> => {
  const started = await cluster();
  const { server, ca, token, redisUrl } = started.address;
  const { runtime } = await started.install(website);
  const dir = await mkdtemp(join(tmpdir(), "kubeloop-bench-"));
  const redis = new Redis(redisUrl);
  defer(() => Promise.all([rm(dir, { recursive: true, force: true }), redis.quit()]));
  // Redis counts the commands inside a script too.
  const commands = async (): Promise<number> =>
    Number(/total_commands_processed:(\d+)/.exec(await redis.info("stats"))?.[1]);

  await cli(["build", EXAMPLE, "--out", dir]);
  // With no AWS credentials, neither function can invoke anything.
  const env = {
    KUBELOOP_REDIS_URL: redisUrl,
    KUBELOOP_KUBE_SERVER: server,
    KUBELOOP_KUBE_CA: ca,
    KUBELOOP_KUBE_TOKEN: token,
    KUBELOOP_WORKER_FUNCTION: "none",
  };
  const functions = ["bridge", "worker"].map((name) => {
    const child = fork("test/deploy/invoke.mjs", [join(dir, name, "index.mjs")], {
      env,
      execArgv: [],
    });
    defer(() => child.kill("SIGKILL"));
    return timed(() => (child.send({ event: {}, timeoutMs: 55_000 }), once(child, "message")));
  });
  const [lambda, billed] = [[] as number[], [] as number[]];
  for (let minute = 0; minute <= rounds; minute++) {
    const before = await commands();
    const times = await Promise.all(functions.map((invoke) => invoke()));
    if (minute === 0) continue;
    lambda.push(((await commands()) - before) * 60);
    billed.push((times.reduce((sum, ms) => sum + ms) * 60) / 1000);
  }

  const child = new RunProcess({ file: EXAMPLE, settings: { ...runtime, logLevel: "warn" } });
  defer(() => child.stop());
  await child.ready;
  const before = await commands();
  await sleep(WINDOW_MS);
  const process = [((await commands()) - before) * (3600_000 / WINDOW_MS)];
  return [
    {
      name: "Idle: Redis commands",
      unit: "an hour",
      samples: { "Lambda, 120 invocations": lambda, "one process": process },
    },
    { name: "Idle: Lambda run time", unit: "s an hour", samples: { "bridge and worker": billed } },
  ];
};

export default idle;
