import { dirname, resolve } from "node:path";
import * as z from "zod";
import { LABEL_PREFIX, MANAGED_BY } from "../../controllers/policy/engine/generated.ts";
import { diff } from "../../controllers/policy/engine/json-patch.ts";
import { PolicySet } from "../../controllers/policy/engine/policy-set.ts";
import { describeObject, nameOf } from "../../controllers/policy/engine/subject.ts";
import {
  isMap,
  type Json,
  type JsonMap,
  listAt,
  textAt,
} from "../../controllers/policy/values/json.ts";
import { parsed, unsupported, within } from "../../controllers/policy/engine/schema.ts";
import { messageOf } from "../../operator/errors.ts";
import { readDocuments } from "../../kube/yaml-file.ts";
import { distinct, inNamespace, readAs, readObjects, readPolicies } from "./inputs.ts";
import {
  contextFile,
  type Finding,
  readPayload,
  runOffline,
  type Surroundings,
  userFile,
  valuesFile,
} from "./offline.ts";

const paths = z
  .array(z.string())
  .nullish()
  .transform((list) => list ?? []);
const path = z.string().nullish();

const row = z
  .object({
    policy: z.string(),
    rule: z.string().nullish(),
    kind: z.string().nullish(),
    resource: z.string().nullish(),
    resources: paths,
    result: z.enum(["pass", "fail", "warn", "error", "skip"]),
    patchedResource: path,
    patchedResources: path,
    generatedResource: path,
    cloneSourceResource: path,
  })
  .refine((one) => one.resource || one.resources.length > 0, "name at least one of `resources`");
type Row = z.output<typeof row>;

const suiteFile = z.object({
  policies: z.array(z.string()).min(1),
  resources: paths,
  exceptions: paths,
  targetResources: paths,
  jsonPayload: path,
  jsonPayloads: paths,
  variables: path,
  values: valuesFile.nullish(),
  userinfo: path,
  context: path,
  results: z.array(row).nullish(),
  checks: unsupported("an assertion tree"),
});

/** One expected result that did not come about. */
interface Mismatch {
  policy: string;
  rule?: string;
  resource: string;
  expected: string;
  /** The outcome, `no result` or `no object`. */
  actual: string;
  /** The rule's message, or how the object differs from the expected one. */
  details: string[];
}

export interface SuiteReport {
  file: string;
  passed: number;
  failed: number;
  /** Why it could not be loaded. */
  error?: string;
  mismatches: Mismatch[];
  /** The fields of its policies that have no effect. */
  warnings: string[];
}

/** Drops what suites do not compare: nulls, empty containers and the labels that generate adds. */
function tidy(value: Json): Json | undefined {
  if (typeof value !== "object") return value;
  const automatic = (key: string, item: Json): boolean =>
    key.startsWith(LABEL_PREFIX) || (key === MANAGED_BY && item === "kyverno");
  const entries = Object.entries(value ?? {}).flatMap(([key, item]) => {
    const kept = automatic(key, item) ? undefined : tidy(item);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  if (entries.length === 0) return undefined;
  return isMap(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

function differences(actual: JsonMap, candidates: JsonMap[], file: string): string[] {
  const placed = inNamespace(actual);
  const expected = candidates.find(
    (one) => one.apiVersion === placed.apiVersion && describeObject(one) === describeObject(placed),
  );
  if (!expected) return [`${file} does not hold ${describeObject(placed)}`];
  const [want, got] = [tidy(expected), tidy(placed)];
  const wanted = new Map(diff(got, want).map(({ path, value }) => [path, value]));
  return diff(want, got).flatMap(({ path, value }) => [
    ...(wanted.get(path) === undefined ? [] : [`- ${path}: ${JSON.stringify(wanted.get(path))}`]),
    ...(value === undefined ? [] : [`+ ${path}: ${JSON.stringify(value)}`]),
  ]);
}

function isRuleOf({ rule }: Row, { rule: { name } }: Finding): boolean {
  if (!rule || !name) return true;
  return ["", "autogen-", "autogen-cronjob-"].some(
    (lead) => `${lead}${rule}`.slice(0, 63) === name,
  );
}

async function judgeAll(
  file: string,
  suite: z.output<typeof suiteFile>,
): Promise<{ verdicts: (Mismatch | undefined)[]; warnings: string[] }> {
  const beside = (name: string): string => resolve(dirname(file), name);
  const read = (names: string[]): Promise<JsonMap[]> => readObjects(names.map(beside));
  const rows = suite.results ?? [];
  const { policies, exceptions, warnings } = await readPolicies(
    [...suite.policies, ...suite.exceptions].map(beside),
  );
  const payloads = [suite.jsonPayload ?? [], suite.jsonPayloads]
    .flat()
    .map((name) => readPayload(beside(name), name));
  const subjects = [...(await Promise.all(payloads)), ...distinct(await read(suite.resources))];
  const targets = await read(suite.targetResources);
  const context = suite.context ? await readAs(beside(suite.context), contextFile) : undefined;
  const surroundings: Surroundings = {
    values: suite.variables
      ? await readAs(beside(suite.variables), valuesFile)
      : (suite.values ?? {}),
    user: suite.userinfo ? await readAs(beside(suite.userinfo), userFile) : undefined,
    objects: distinct([
      ...(context?.spec.resources ?? []),
      ...targets,
      ...(await read(rows.flatMap((one) => one.cloneSourceResource ?? []))),
    ]),
  };
  const runs = policies.map((policy) => {
    const set = new PolicySet([policy], exceptions);
    return { policy, each: subjects.map((object) => runOffline(set, object, surroundings)) };
  });

  const judge = (row: Row, resource: string, expectedObjects?: JsonMap[]): Mismatch | undefined => {
    const mismatch = (actual: string, details: string[]): Mismatch => {
      return {
        policy: row.policy,
        rule: row.rule ?? undefined,
        resource,
        expected: row.result,
        actual,
        details,
      };
    };
    const own = runs.filter(({ policy }) => [policy.name, policy.key].includes(row.policy));
    if (own.length === 0) return mismatch("no result", ["the suite has no such policy"]);
    const named = [...subjects, ...targets].filter((object) =>
      [nameOf(object), `${textAt(object, "metadata", "namespace")}/${nameOf(object)}`].includes(
        resource,
      ),
    );
    if (named.length === 0) return mismatch("no object", []);
    const ofKind = named.filter(({ kind }) => kind === row.kind?.split("/").at(-1));
    const ids = (ofKind.length > 0 ? ofKind : named).map(describeObject);
    const found = own
      .flatMap(({ each }) => each)
      .flatMap(({ findings, object }) => findings.map((finding) => ({ finding, object })))
      .filter(
        ({ finding }) => ids.includes(describeObject(finding.about)) && isRuleOf(row, finding),
      );
    if (found.length === 0) return row.result === "skip" ? undefined : mismatch("no result", []);
    for (const { finding, object } of found) {
      const { status, message, generated, patched, about, rule } = finding;
      if (status !== row.result) return mismatch(status, message ? [message] : []);
      if (!expectedObjects || finding.targets) continue;
      const mutated = rule.type === "mutate-existing" ? (patched ?? about) : object;
      const made = row.generatedResource ? (generated ?? []) : [mutated];
      if (made.length === 0 && status === "pass")
        return mismatch(status, ["nothing was generated"]);
      const details = made.flatMap((one) =>
        differences(one, expectedObjects, expectedFile(row) ?? ""),
      );
      if (details.length > 0) return mismatch(status, details);
    }
    return undefined;
  };
  const verdicts = rows.map(async (one) => {
    const expected = expectedFile(one);
    const objects = expected ? await read([expected]) : undefined;
    return [...one.resources, ...(one.resource ? [one.resource] : [])].map((name) =>
      judge(one, name, objects),
    );
  });
  return { verdicts: (await Promise.all(verdicts)).flat(), warnings };
}

function expectedFile(one: Row): string | null | undefined {
  return one.generatedResource ?? one.patchedResources ?? one.patchedResource;
}

/** Runs one `kyverno-test.yaml`. If it cannot be loaded, all its results count as failed. */
export async function runSuite(file: string): Promise<SuiteReport> {
  let document: unknown;
  try {
    [document] = await readDocuments(file);
    const { verdicts, warnings } = await judgeAll(
      file,
      within(file, () => parsed(suiteFile, document)),
    );
    const mismatches = verdicts.filter((verdict) => verdict !== undefined);
    return {
      file,
      passed: verdicts.length - mismatches.length,
      failed: mismatches.length,
      mismatches,
      warnings,
    };
  } catch (error) {
    const counts = listAt(document, "results").map((one) => listAt(one, "resources").length || 1);
    const failed = counts.reduce((total, count) => total + count, 0);
    return { file, passed: 0, failed, error: messageOf(error), mismatches: [], warnings: [] };
  }
}
