import { applyPatch, type Operation } from "rfc6902";
import * as z from "zod";
import type { JsonPatchOperation } from "../../../operator/index.ts";
import { spend } from "../values/budget.ts";
import { bounded, equal, isMap, type Json, type JsonMap, own, put } from "../values/json.ts";
import { json, parsed } from "./schema.ts";

const operations = z.array(
  z.object({
    op: z.enum(["add", "remove", "replace", "move", "copy", "test"]),
    path: z.string(),
    from: z.string().optional(),
    value: json.optional(),
  }),
);

type Patch = z.output<typeof operations>;

/** A `test` operation did not hold. */
export class FailedTest extends Error {}

export function parsePatch(value: Json): Patch {
  return parsed(operations, value, "patch");
}

export function escapeToken(key: string): string {
  return key.replaceAll("~", "~0").replaceAll("/", "~1");
}

interface Place {
  /** Holds the parent under a fixed key, so that the library walks no key of a user's. */
  holder: { parent: Json };
  pointer: string;
  value: Json | undefined;
}

/** Follows a pointer through own keys, copying each container so that the original stays as it was. */
function locate(root: JsonMap, path: string, lenient: boolean, adding: boolean): Place | undefined {
  if (path && !path.startsWith("/")) {
    if (!lenient) throw new Error(`the path "${path}" must begin with /`);
    return locate(root, `/${path}`, lenient, adding);
  }
  const tokens = `document${path}`
    .split("/")
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
  let parent: Json = root;
  for (let [depth, token] of tokens.entries()) {
    const next = tokens[depth + 1];
    if (token === "__proto__") throw new Error("a patch cannot name the key __proto__");
    let value: Json | undefined = own(parent, token);
    if (Array.isArray(parent)) {
      if (!(lenient ? /^(-|-?\d+)$/ : /^(-|0|[1-9]\d*)$/).test(token)) return undefined;
      const appending = adding && next === undefined ? 1 : 0;
      let index: number = token === "-" ? parent.length : Number(token);
      // An empty list has no last item, so a lenient `add` makes one.
      if (index < 0) index += Math.max(parent.length + appending, Number(adding));
      if (index < 0 || index > parent.length) return undefined;
      [token, value] = [String(index), parent[index]];
    } else if (!isMap(parent)) return undefined;
    if (next === undefined)
      return { holder: { parent }, pointer: `/parent/${escapeToken(token)}`, value };
    if (lenient && adding) value ??= /^(-|-?\d+)$/.test(next) ? [] : {};
    if (typeof value !== "object" || value === null) return undefined;
    const copy: Json = Array.isArray(value) ? [...value] : { ...value };
    spend(5 + (Array.isArray(copy) ? copy.length >> 3 : Object.keys(copy).length));
    put(parent as JsonMap, token, copy);
    parent = copy;
  }
  return undefined;
}

function perform(
  root: JsonMap,
  { op, path, from = "", value = null }: Patch[number],
  lenient: boolean,
): void {
  if (op === "move" || op === "copy") {
    const moved = locate(root, from, lenient, false)?.value;
    if (moved === undefined) throw new Error(`cannot ${op} from ${from}: it does not exist`);
    if (op === "move") perform(root, { op: "remove", path: from }, lenient);
    return perform(root, { op: "add", path, value: moved }, lenient);
  }
  const place = locate(root, path, lenient, op === "add");
  if (op === "test") {
    if (!equal(place?.value ?? null, value)) throw new FailedTest(`the test of ${path} failed`);
    return;
  }
  if (!place || (op !== "add" && place.value === undefined)) {
    if (op === "remove" && lenient) return;
    throw new Error(`cannot ${op} ${path}: ${op === "add" ? "its parent" : "it"} does not exist`);
  }
  const operation = { op, path: place.pointer, value: bounded(value) } as Operation;
  const [error] = applyPatch(place.holder, [operation]);
  if (error) throw error;
}

/**
 * Applies RFC 6902 to a copy. When `lenient`, `add` makes missing parents, `remove` forgives
 * absence, and negative indexes count from the end.
 */
export function applyJsonPatch(object: JsonMap, patch: Patch, lenient: boolean): JsonMap {
  const root: JsonMap = { document: object };
  for (const operation of patch) perform(root, operation, lenient);
  if (!isMap(root.document)) throw new Error("the patch leaves no object");
  return root.document;
}

/** The patch from one value to another, in linear time: a list that changes length is replaced. */
export function diff(
  before: Json | undefined,
  after: Json | undefined,
  path = "",
): JsonPatchOperation[] {
  if (before === after) return [];
  if (after === undefined) return [{ op: "remove", path }];
  if (before === undefined) return [{ op: "add", path, value: after }];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.flatMap((item, index) => diff(before[index], item, `${path}/${index}`));
  if (!isMap(before) || !isMap(after)) return [{ op: "replace", path, value: after }];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    diff(own(before, key), own(after, key), `${path}/${escapeToken(key)}`),
  );
}
