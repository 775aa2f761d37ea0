import { SetupError } from "../../operator/errors.ts";
import { filesAt } from "./inputs.ts";
import { runSuite, type SuiteReport } from "./suite.ts";

function describe({ file, failed, error, mismatches }: SuiteReport): string[] {
  if (error) return [`FAIL ${file} cannot be loaded, so its ${failed} results fail`, `  ${error}`];
  if (failed === 0) return [];
  return [
    `FAIL ${file}`,
    ...mismatches.flatMap(({ policy, rule, resource, expected, actual, details }) => [
      `  ${policy}${rule ? `/${rule}` : ""} on ${resource}: ${
        expected === actual
          ? "the object differs (- expected, + actual)"
          : `expected ${expected}, got ${actual}`
      }`,
      ...details.map((line) => `    ${line}`),
    ]),
  ];
}

/** `kubeloop policy test` */
export async function test(folders: string[], { json }: { json?: boolean }): Promise<void> {
  const found = await Promise.all(
    folders.map((folder) => filesAt(folder, /^kyverno-test\.ya?ml$/)),
  );
  const suites: SuiteReport[] = [];
  for (const file of new Set(found.flat())) suites.push(await runSuite(file));
  if (suites.length === 0)
    throw new SetupError(`There is no kyverno-test.yaml in or below ${folders.join(", ")}.`);
  for (const { file, warnings } of suites)
    for (const warning of warnings) console.error(`Warning: ${file}: ${warning}`);
  const total = (field: "passed" | "failed"): number =>
    suites.reduce((sum, suite) => sum + suite[field], 0);
  const [passed, failed] = [total("passed"), total("failed")];
  const summary = `${passed} passed, ${failed} failed, in ${suites.length} suite${suites.length > 1 ? "s" : ""}`;
  console.log(
    json
      ? JSON.stringify({ passed, failed, suites }, null, 2)
      : [...suites.flatMap(describe), summary].join("\n"),
  );
  if (failed > 0 || suites.some(({ error }) => error)) process.exitCode = 1;
}
