import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import {
  compileException,
  compilePolicy,
  isException,
  isPolicyDocument,
} from "../../controllers/policy/compile.ts";
import type { Exception, Policy } from "../../controllers/policy/engine/model.ts";
import { parsed, within } from "../../controllers/policy/engine/schema.ts";
import { describeObject } from "../../controllers/policy/engine/subject.ts";
import { MAX_DEPTH } from "../../controllers/policy/values/budget.ts";
import {
  isMap,
  type Json,
  type JsonMap,
  mapAt,
  textAt,
} from "../../controllers/policy/values/json.ts";
import { readDocuments } from "../../kube/yaml-file.ts";
import { SetupError } from "../../operator/errors.ts";

/** A file, or the files below a folder whose names fit. */
export async function filesAt(path: string, name = /\.(ya?ml|json)$/): Promise<string[]> {
  const found = await stat(path).catch(() => {
    throw new SetupError(`${path} does not exist.`);
  });
  if (!found.isDirectory()) return [path];
  const lists = (await readdir(path, { withFileTypes: true })).map(async (entry) => {
    const child = join(path, entry.name);
    if (!entry.isDirectory()) return name.test(entry.name) ? [child] : [];
    return entry.name === "node_modules" || entry.name === ".git" ? [] : filesAt(child, name);
  });
  return (await Promise.all(lists)).flat().sort();
}

/** The one document of a file, checked. */
export async function readAs<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const [document = {}] = await readDocuments(file);
  return within(file, () => parsed(schema, document));
}

const typed = z.looseObject({
  apiVersion: z.string(),
  kind: z.string().regex(/^[A-Z][A-Za-z0-9]*$/, "must be like Pod"),
});

async function documentsAt(paths: readonly string[]): Promise<{ place: string; value: unknown }[]> {
  const files = (await Promise.all(paths.map((path) => filesAt(path)))).flat();
  const lists = files.map(async (file) =>
    (await readDocuments(file))
      .flatMap((one) => (isMap(one) && one.kind === "List" ? (one.items ?? []) : one))
      .map((value, index) => ({ place: `${file}, object ${index + 1}`, value })),
  );
  return (await Promise.all(lists)).flat();
}

const MAP_FIELDS = new Set([
  "labels",
  "annotations",
  "matchLabels",
  "nodeSelector",
  "data",
  "stringData",
]);

/** No rule can read deeper than this goes. */
function withEmptyMaps(value: Json, depth = 0): Json {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withEmptyMaps(item, depth + 1));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      item === null && MAP_FIELDS.has(key) ? {} : withEmptyMaps(item, depth + 1),
    ]),
  );
}

/** With no API server to say which kinds have namespaces, every object gets one. */
export function inNamespace(object: JsonMap): JsonMap {
  const namespace = textAt(object, "metadata", "namespace") || "default";
  return { ...object, metadata: { ...mapAt(object, "metadata"), namespace } };
}

/** The objects in these files and folders. */
export async function readObjects(paths: readonly string[]): Promise<JsonMap[]> {
  return (await documentsAt(paths)).map(({ place, value }) =>
    within(place, () => {
      parsed(typed, value);
      return inNamespace(withEmptyMaps(value as JsonMap) as JsonMap);
    }),
  );
}

/** The first of each set of objects that share a group, kind, namespace and name. */
export function distinct(objects: JsonMap[]): JsonMap[] {
  const seen = new Set<string>();
  return objects.filter((object) => {
    const id = `${textAt(object, "apiVersion").replace(/[^/]*$/, "")} ${describeObject(object)}`;
    return !seen.has(id) && seen.add(id);
  });
}

/** Compiles the policies and exceptions in these files and folders, and passes over other objects. */
export async function readPolicies(
  paths: readonly string[],
): Promise<{ policies: Policy[]; exceptions: Exception[]; warnings: string[] }> {
  const [policies, exceptions]: [Policy[], Exception[]] = [[], []];
  for (const { place, value } of await documentsAt(paths)) {
    if (!isMap(value) || !isPolicyDocument(value)) continue;
    within(place, () =>
      isException(value)
        ? exceptions.push(compileException(value))
        : policies.push(compilePolicy(value, { offline: true })),
    );
  }
  if (policies.length === 0) throw new SetupError(`There is no policy in ${paths.join(", ")}.`);
  const warnings = [...policies, ...exceptions].flatMap(({ key, notes }) =>
    notes.map((note) => `${key}: ${note}`),
  );
  return { policies, exceptions, warnings };
}
