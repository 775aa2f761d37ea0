import { cpus } from "node:os";
import { Command } from "commander";
import { startCluster, type TestCluster } from "../cli/testing.ts";
import { describeCheck, describeRow, type Row, shortfall } from "./report.ts";
import type { Suite } from "./suite.ts";

const SUITES: Record<string, () => Promise<{ default: Suite }>> = {
  admission: () => import("./admission.ts"),
  converge: () => import("./converge.ts"),
  recovery: () => import("./recovery.ts"),
  workers: () => import("./workers.ts"),
  scale: () => import("./scale.ts"),
  inspect: () => import("./inspect.ts"),
  startup: () => import("./startup.ts"),
  commands: () => import("./commands.ts"),
  idle: () => import("./idle.ts"),
  sdewan: () => import("./sdewan.ts"),
  "app-configuration": () => import("./app-configuration.ts"),
  policy: async () => ({ default: (await import("./policy.ts")).admissionSuite }),
  "policy-scan": async () => ({ default: (await import("./policy.ts")).scanSuite }),
  "vpc-resources": () => import("./vpc-resources.ts"),
};

const command = new Command("npm run bench --")
  .argument("[suites...]", `any of: ${Object.keys(SUITES).join(", ")}`)
  .option("--rounds <n>", "samples of each contender", Number, 3)
  .option("--json", "print the rows as JSON")
  .option("--check", "exit with 1 if a target is missed")
  .parse();
const { rounds, json, check } = command.opts<{ rounds: number; json?: boolean; check?: boolean }>();

const rows: Row[] = [];
console.error(`Node ${process.versions.node}, ${cpus().length} x ${cpus()[0]?.model}\n`);
for (const name of command.args.length > 0 ? command.args : Object.keys(SUITES)) {
  const load = SUITES[name] ?? command.error(`There is no suite "${name}".`);
  const cleanups: (() => unknown)[] = [];
  let cluster: Promise<TestCluster> | undefined;
  try {
    const measured = await (await load()).default({
      rounds,
      cluster: () => (cluster ??= startCluster()),
      defer: (cleanup) => cleanups.push(cleanup),
    });
    rows.push(...measured);
    for (const row of measured) (json ? console.error : console.log)(`${describeRow(row)}\n`);
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
    await (await cluster)?.stop();
  }
}

if (json) console.log(JSON.stringify(rows, null, 2));
const missed = rows
  .flatMap(({ name, checks = [] }) => checks.map((entry) => ({ name, entry })))
  .filter(({ entry }) => shortfall(entry) > 1)
  .sort((a, b) => shortfall(a.entry) - shortfall(b.entry));
for (const { name, entry } of missed) console.error(`${name}: ${describeCheck(entry)}`);
process.exit(check && missed.length > 0 ? 1 : 0);
