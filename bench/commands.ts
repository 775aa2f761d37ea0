import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { RunProcess } from "../cli/child.ts";
import { compiled } from "../cli/package.ts";
import website from "../examples/website/operator.ts";
import { interleave, type Suite } from "./suite.ts";
import { cli, node, timed } from "./timing.ts";

const EXAMPLE = "examples/website/operator.ts";

async function untilDevIsReady(dir: string): Promise<number> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [compiled("cli/main.js"), "dev", EXAMPLE, "--dir", dir]);
  const exited = once(child, "exit");
  for await (const line of createInterface({ input: child.stdout })) {
    if (!line.startsWith("Ready")) continue;
    const ms = performance.now() - startedAt;
    child.kill("SIGTERM");
    await exited;
    return ms;
  }
  throw new Error("kubeloop dev exited before it was ready");
}

/** The commands that ask Redis about an operator are in `inspect`, which fills one for them. */
const commands: Suite = async ({ cluster, rounds, defer }) => {
  const dir = await mkdtemp(join(tmpdir(), "kubeloop-bench-"));
  defer(() => rm(dir, { recursive: true, force: true }));
  const started = await cluster();
  const { runtime } = await started.install(website);
  let projects = 0;
  const samples = await interleave(rounds, {
    "node, empty": timed(() => node(["-e", ""])),
    "--help": timed(() => cli(["--help"])),
    init: timed(() => cli(["init", join(dir, `project-${projects++}`)])),
    manifests: timed(() => cli(["manifests", EXAMPLE])),
    build: timed(() => cli(["build", EXAMPLE, "--out", dir])),
    uninstall: timed(() => cli(["uninstall", EXAMPLE], { KUBECONFIG: started.address.kubeconfig })),
    "policy test": timed(() => cli(["policy", "test", "examples/policy"])),
    "policy apply": timed(() =>
      cli([
        "policy",
        "apply",
        "examples/policy/policies.yaml",
        "-r",
        "examples/policy/labelled.yaml",
      ]),
    ),
    async "run, until ready"() {
      const child = new RunProcess({ file: EXAMPLE, settings: { ...runtime, logLevel: "warn" } });
      return timed(() => child.ready)().finally(() => child.stop());
    },
    "dev, until ready": () => untilDevIsReady(dir),
  });
  return [{ name: "Commands, from a cold process", unit: "ms", samples }];
};

export default commands;
