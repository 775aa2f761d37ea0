import type { Command } from "commander";
import type { ApplyFlags } from "./apply.ts";

export function addPolicyCommands(cli: Command): void {
  const policy = cli.command("policy").description("Check Kyverno policies, with no cluster");
  policy
    .command("test")
    .description("Find and run kyverno-test.yaml suites")
    .argument("<folders...>")
    .option("--json", "Print the totals and each suite's mismatches as JSON")
    .action(async (folders: string[], flags: { json?: boolean }) =>
      (await import("./test.ts")).test(folders, flags),
    );
  policy
    .command("apply")
    .description("Check manifests against policies")
    .argument("<policies...>", "files or folders of policies and exceptions")
    .option("-r, --resource <files...>", "Files or folders of objects to check")
    .option("--payload <files...>", "JSON documents to check, for policies in JSON mode")
    .option("--values <file>", "A values file, for context that a cluster would supply")
    .option("--userinfo <file>", "Who makes the request")
    .option("-o, --output <file>", "Write the mutated and generated objects here")
    .option("--json", "Print every result as JSON")
    .action(async (paths: string[], flags: ApplyFlags) =>
      (await import("./apply.ts")).apply(paths, flags),
    );
}
