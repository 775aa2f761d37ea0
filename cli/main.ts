#!/usr/bin/env node
import { Command, InvalidArgumentError } from "commander";
import { flagOf, runtimeSettings, type Settings, variableOf } from "../functions/settings.ts";
import { SetupError } from "../operator/errors.ts";
import type { InspectFlags } from "./inspect.ts";
import type { Flags } from "./load.ts";
import { PACKAGE } from "./package.ts";
import { addPolicyCommands } from "./policy/commands.ts";

// Each action imports its own code, so that no command pays for another's.
const cli = new Command("kubeloop")
  .description("Kubernetes controllers as stateless functions")
  .version(PACKAGE.version)
  .showHelpAfterError("(add --help for usage)");

const ALL_SETTINGS = Object.keys(runtimeSettings.shape) as (keyof Settings)[];

function withSettings(command: Command, names: readonly (keyof Settings)[]): Command {
  for (const name of names) {
    const field = runtimeSettings.shape[name];
    const { def } = field as {
      def: { defaultValue?: unknown; in?: { def: { defaultValue?: unknown } } };
    };
    const fallback = (def.in?.def ?? def).defaultValue ?? "";
    const shown =
      typeof fallback === "object" || fallback === ""
        ? ""
        : `. Default: ${JSON.stringify(fallback)}`;
    // A list may also be given by repeating its flag.
    const collect = (value: string, earlier?: string): string =>
      earlier && Array.isArray(fallback) ? `${earlier},${value}` : value;
    command.option(
      `${flagOf(name)} ${fallback === false ? "[true|false]" : "<value>"}`,
      `${field.description}${shown} [${variableOf(name)}]`,
      collect,
    );
  }
  return command;
}

function addSetting(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name || value === undefined)
    throw new InvalidArgumentError("Write it as operator.setting=value.");
  return { ...earlier, [name]: value };
}

/** A command that takes an operator file, built-ins, or both. */
function operatorCommand(
  name: string,
  summary: string,
  settings: readonly (keyof Settings)[],
): Command {
  const command = cli
    .command(name)
    .description(summary)
    .argument(
      "[operator-file]",
      "a TypeScript or JavaScript module whose default export is an operator",
    );
  return withSettings(command, settings).option(
    "--set <operator.setting=value>",
    "One of the operator's own settings; may be repeated",
    addSetting,
  );
}

cli
  .command("init <folder>")
  .description("Write a new operator, with a test and all that deploys it")
  .action(async (dir: string) => (await import("./init.ts")).init(dir));

operatorCommand("dev", "Run an operator on a local cluster, and reload it on save", [
  "controllers",
  "functions",
  "name",
  "concurrency",
  "logLevel",
])
  .option("--dir <folder>", "Where to write the env file and the cluster's data", ".kubeloop")
  .option("--apply <file>", "Apply this manifest once everything is ready")
  .option("--context <name>", "Use this context of your own kubeconfig instead of a local cluster")
  .action(async (file: string | undefined, flags: Flags & { dir: string }) =>
    (await import("./dev.ts")).dev(file, flags),
  );

operatorCommand(
  "run",
  "Run an operator against an existing cluster and Redis",
  ALL_SETTINGS,
).action(async (file: string | undefined, flags: Flags) =>
  (await import("./run.ts")).run(file, flags),
);

operatorCommand(
  "manifests",
  "Print the CRDs, roles, webhooks and workloads that install an operator",
  ["controllers", "name", "namespace", "admissionSecrets"],
)
  .option("--out <folder>", "Write a kustomization there instead of printing")
  .option("--image <image>", "The container image. Default: <name>:latest")
  .option("--cert-manager", "Have cert-manager issue admission's certificate")
  .option("--keda", "Scale workers with KEDA")
  .option(
    "--admission-url <url>",
    "For cloud functions: register this URL, and leave out the workloads",
  )
  .option("--only <parts>", "Just some parts, such as crds,rbac")
  .action(async (file: string | undefined, flags: Flags) =>
    (await import("./manifests/command.ts")).manifests(file, flags),
  );

withSettings(
  cli
    .command("build [operator-file]")
    .description("Bundle the four cloud functions for serverless.yml"),
  ["controllers", "name"],
)
  .option("--out <folder>", "Where the bundles go", "bundle")
  .action(async (file: string | undefined, flags: Flags & { out: string }) =>
    (await import("./bundle.ts")).bundle(file, flags),
  );

operatorCommand(
  "uninstall",
  "List an operator's webhooks and finalizers, and with --yes remove them",
  ["controllers", "name", "kubeconfig", "context"],
)
  .option("--yes", "Remove them")
  .action(async (file: string | undefined, flags: Flags) =>
    (await import("./uninstall.ts")).uninstall(file, flags),
  );

/** A command that asks Redis about a running operator. */
function inspectCommand(usage: string, summary: string): Command {
  return withSettings(cli.command(usage).description(summary), ["redisUrl", "redisCa"])
    .option(
      "--name <operator[:cluster]>",
      "Which operator, if several share the Redis [KUBELOOP_NAME]",
    )
    .option("--json", "Print JSON");
}

const inspect = (): Promise<typeof import("./inspect.ts")> => import("./inspect.ts");
const NAMESPACE = ["-n, --namespace <namespace>", "The object's namespace", "default"] as const;

inspectCommand("status", "Show every controller, watch and worker, and what is failing").action(
  async (flags: InspectFlags) => (await inspect()).status(flags),
);
inspectCommand(
  "why <kind/name> [name]",
  "Explain what happened to one object or key, and what comes next",
)
  .option(...NAMESPACE)
  .action(async (subject: string, name: string | undefined, flags: InspectFlags) =>
    (await inspect()).why(subject, name, flags),
  );
inspectCommand("reconcile <kind/name> [name]", "Run one object or key now")
  .option(...NAMESPACE)
  .action(async (subject: string, name: string | undefined, flags: InspectFlags) =>
    (await inspect()).reconcile(subject, name, flags),
  );
for (const [action, summary] of [
  ["pause", "Stop running controllers, and keep collecting their changes"],
  ["resume", "Undo pause"],
  ["resync", "Run every key of controllers again, behind any real change"],
] as const) {
  inspectCommand(
    `${action} [controllers...]`,
    `${summary}. Name them or their kinds; default: all`,
  ).action(async (names: string[], flags: InspectFlags) =>
    (await inspect()).control(action, names, flags),
  );
}

addPolicyCommands(cli);

try {
  await cli.parseAsync();
} catch (error) {
  console.error(error instanceof SetupError ? `kubeloop: ${error.message}` : error);
  process.exitCode = 1;
}
// An operator's own timers and sockets must not keep a finished command alive.
process.stdout.write("", () => process.exit());
