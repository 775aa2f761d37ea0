import { writeFile } from "node:fs/promises";
import { stringify } from "yaml";
import { compilePolicy } from "../../controllers/policy/compile.ts";
import { kindsNamed, type Policy, tally, titleOf } from "../../controllers/policy/engine/model.ts";
import { PolicySet } from "../../controllers/policy/engine/policy-set.ts";
import { describeObject } from "../../controllers/policy/engine/subject.ts";
import { messageOf, SetupError } from "../../operator/errors.ts";
import { withTrueScope } from "./cluster-scoped.ts";
import { readAs, readObjects, readPolicies } from "./inputs.ts";
import { readPayload, runOffline, userFile, valuesFile } from "./offline.ts";

export interface ApplyFlags {
  resource?: string[];
  payload?: string[];
  values?: string;
  userinfo?: string;
  output?: string;
  json?: boolean;
}

/** Files that stand in for a cluster can make such a policy run, so with them this only warns. */
function checkForCluster({ document }: Policy, { values, userinfo }: ApplyFlags): void {
  try {
    compilePolicy(document);
  } catch (error) {
    const message = `A cluster would refuse ${messageOf(error)}`;
    if (!values && !userinfo) throw new Error(message, { cause: error });
    console.error(message);
  }
}

async function run(paths: string[], flags: ApplyFlags): Promise<void> {
  const { policies, exceptions, warnings } = await readPolicies(paths);
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  for (const policy of policies) checkForCluster(policy, flags);
  const payloads = await Promise.all((flags.payload ?? []).map((file) => readPayload(file)));
  const objects = [...(await readObjects(flags.resource ?? [])).map(withTrueScope), ...payloads];
  if (objects.length === 0)
    throw new Error("There is no object to check. Name some with --resource.");
  const surroundings = {
    objects,
    values: flags.values ? await readAs(flags.values, valuesFile) : {},
    user: flags.userinfo ? await readAs(flags.userinfo, userFile) : undefined,
  };
  const set = new PolicySet(policies, exceptions);
  const runs = objects.map((object) => runOffline(set, object, surroundings));
  const findings = runs.flatMap((one) => one.findings);
  const summary = tally(findings.map(({ status }) => status));
  if (flags.json) {
    const results = findings.map(({ rule, about, status, message }) => {
      const resource = describeObject(about);
      return { policy: rule.policy.key, rule: rule.name, resource, result: status, message };
    });
    console.log(JSON.stringify({ summary, results }, null, 2));
  } else {
    for (const { rule, about, status, message = "" } of findings)
      if (status !== "pass" && status !== "skip")
        console.log(
          `${status.toUpperCase()} ${describeObject(about)}: ${titleOf(rule)}: ${message}`,
        );
    console.log(
      Object.entries(summary)
        .map(([status, count]) => `${status}: ${count}`)
        .join(", "),
    );
  }
  // A misspelt kind matches nothing, which must not look like a pass.
  const [rules, judged] = [
    new Set(findings.map(({ rule }) => rule.policy)),
    new Set(findings.map(({ about }) => about)),
  ];
  const idle = {
    "Policies that matched no object": policies
      .filter((one) => !rules.has(one))
      .map((one) => `${one.key} (for ${kindsNamed(one.rules) || "payloads"})`),
    "Objects that no policy matched": objects.filter((one) => !judged.has(one)).map(describeObject),
  };
  for (const [what, names] of Object.entries(idle))
    if (names.length > 0)
      console.error(`${what} (${names.length}): ${names.slice(0, 10).join(", ")}`);
  if (flags.output) {
    const all = [
      ...runs.map(({ object }) => object),
      ...findings.flatMap((one) => one.generated ?? []),
    ];
    const options = { version: "1.1", aliasDuplicateObjects: false } as const;
    await writeFile(flags.output, all.map((object) => stringify(object, options)).join("---\n"));
  }
  if (summary.fail + summary.error > 0) process.exitCode = 1;
}

/** `kubeloop policy apply` */
export async function apply(paths: string[], flags: ApplyFlags): Promise<void> {
  // Rules contain their own errors, so whatever gets here is a fault in the files.
  await run(paths, flags).catch((error: unknown) => {
    throw new SetupError(messageOf(error), { cause: error });
  });
}
