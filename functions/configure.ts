import { createHash } from "node:crypto";
import * as z from "zod";
import { assemble, type Operator } from "../operator/assemble.ts";
import { SetupError } from "../operator/errors.ts";
import type { OperatorDefinition } from "../operator/operator.ts";
import { type FunctionName, readSettings, type Settings } from "./settings.ts";

/** Operator code, ready to be given its settings. */
export interface Program {
  /** The default name of the installation. */
  name: string;
  definitions: readonly OperatorDefinition[];
  /** Differs whenever the code does. */
  codeDigest: string;
}

/** An operator, with the namespace that it is deployed in. */
export interface Installed extends Operator {
  namespace: string;
}

/** The name of a function's service account, workload and role. */
export function accountOf(operator: Pick<Operator, "name">, fn: FunctionName): string {
  return `${operator.name}-${fn}`;
}

/** Applies settings to a program. `set` holds the `--set` flags, by `<operator>.<setting>`. */
export function configure(
  program: Program,
  settings: Settings,
  set: Readonly<Record<string, unknown>>,
  env: NodeJS.ProcessEnv,
): Installed {
  const name = settings.name ?? program.name;
  const namespace = settings.namespace ?? `${name}-system`;
  const known = program.definitions.flatMap((definition) =>
    Object.keys(definition.settings?.shape ?? {}).map((setting) => `${definition.name}.${setting}`),
  );
  const stray = Object.keys(set).find((setting) => !known.includes(setting));
  if (stray)
    throw new SetupError(
      `There is no setting "${stray}". This operator has: ${known.join(", ") || "none"}.`,
    );

  const build = createHash("sha256").update(program.codeDigest);
  const workerUser = `system:serviceaccount:${namespace}:${accountOf({ name }, "worker")}`;
  const parts = program.definitions.map((definition) => {
    const schema = definition.settings ?? z.object({});
    const flags = Object.keys(schema.shape).map(
      (setting) => [setting, set[`${definition.name}.${setting}`]] as const,
    );
    const values = readSettings(schema, Object.fromEntries(flags), env, definition.name);
    build.update(JSON.stringify([definition.name, values]));
    return definition.setup(values, { namespace, workerUser });
  });
  return { ...assemble(name, build.digest("hex").slice(0, 10), parts), namespace };
}
