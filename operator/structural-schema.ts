import * as z from "zod";
import { SetupError } from "./errors.ts";

/** The subset of OpenAPI that matters here. */
export interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: boolean | Schema;
  items?: Schema;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  pattern?: string;
  format?: string;
  [keyword: string]: unknown;
}

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const KEPT =
  /^(type|description|default|nullable|enum|required|multipleOf|(min|max)(Length|Items|Properties|imum)|exclusiveM(in|ax)imum|x-kubernetes-.+)$/;
const FORMATS = new Set(["date-time", "int32", "int64", "byte"]);
/** Look-around and back-references, which the API server's RE2 lacks. */
const NOT_RE2 = /\(\?<?[=!]|\\[1-9]|\\k</;

function refuse(path: string, problem: string): never {
  throw new SetupError(`${path} cannot go in a CRD: ${problem}`);
}

function annotations(schema: Schema): Schema {
  const kept = Object.entries(schema).filter(
    ([keyword, value]) =>
      KEPT.test(keyword) &&
      // zod bounds every integer by the safe range, which says nothing to a reader.
      !(keyword.endsWith("imum") && Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER),
  );
  return Object.fromEntries(kept);
}

function patternOf({ pattern, format }: Schema, path: string): Schema {
  if (pattern === undefined) return {};
  if (!NOT_RE2.test(pattern)) {
    return { pattern: pattern.replace(/\\u([0-9a-fA-F]{4})/g, "\\x{$1}") };
  }
  // One of zod's own formats, such as email: zod still checks it before a reconcile.
  if (format !== undefined && format !== "regex") return {};
  return refuse(path, "its pattern looks around or refers back, which RE2 cannot. Use .refine().");
}

function mergeObjects(branches: Schema[], path: string): Schema {
  const names = new Set(branches.flatMap((branch) => Object.keys(branch.properties ?? {})));
  const properties = [...names].map((name): [string, Schema] => {
    const variants = branches.flatMap<Schema>((branch) => branch.properties?.[name] ?? []);
    // A default belongs to one branch; the API server would apply it to all of them.
    const plain = variants.map(({ default: _default, ...variant }) => variant);
    return [name, mergeUnion(plain, `${path}.${name}`)];
  });
  const open = branches.some((branch) => branch[PRESERVE] || branch.additionalProperties);
  // Inside anyOf the API server allows only checks on values: no types, defaults or descriptions.
  const anyOf = branches.map(({ required = [], properties: fields = {} }): Schema => {
    const tags = required.flatMap((name) => {
      const values = fields[name]?.enum;
      return values ? [[name, { enum: values }] as const] : [];
    });
    return { required, properties: Object.fromEntries(tags) };
  });
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    anyOf,
    ...(open && { [PRESERVE]: true }),
  };
}

/** One schema that admits whatever any branch does. Where it admits more, zod has the last word. */
function mergeUnion(all: Schema[], path: string): Schema {
  const branches = [...new Map(all.map((branch) => [JSON.stringify(branch), branch])).values()];
  if (branches.length === 1 && branches[0]) return branches[0];
  const nullable = branches.some((branch) => branch.nullable) ? { nullable: true } : {};
  const types = [...new Set(branches.map((branch) => branch.type ?? "any"))].sort().join();
  if (types === "integer,string") return { "x-kubernetes-int-or-string": true, ...nullable };
  if (types === "integer,number") return { type: "number", ...nullable };
  if (types === "object") return { ...mergeObjects(branches, path), ...nullable };
  if (types === "array") {
    const items = mergeUnion(
      branches.map((branch) => branch.items ?? {}),
      `${path}[]`,
    );
    return { type: "array", items, ...nullable };
  }
  if (types === "any" || types.includes(",")) return { [PRESERVE]: true, ...nullable };
  const closed = branches.every((branch) => branch.enum);
  const values = [...new Set(branches.flatMap((branch) => branch.enum ?? []))];
  return { type: types, ...(closed && { enum: values }), ...nullable };
}

function convertObject(schema: Schema, path: string): Schema {
  const fields = Object.entries(schema.properties ?? {});
  const properties = Object.fromEntries(
    fields.map(([name, field]) => [name, convert(field, `${path}.${name}`)]),
  );
  const rest = schema.additionalProperties;
  if (!rest) return { properties };
  if (fields.length > 0) return { properties, [PRESERVE]: true };
  const values = rest === true ? {} : convert(rest, `${path}.*`);
  return values.type || values["x-kubernetes-int-or-string"]
    ? { additionalProperties: values }
    : { [PRESERVE]: true };
}

function convert(schema: Schema, path: string): Schema {
  if (schema.$ref !== undefined) {
    refuse(path, "it is recursive. Use z.unknown() there, and check it with .refine().");
  }
  const own = annotations(schema);
  const union = schema.anyOf ?? schema.oneOf;
  if (union) {
    return {
      ...mergeUnion(
        union.map((branch) => convert(branch, path)),
        path,
      ),
      ...own,
    };
  }
  if (schema.allOf && !schema.type) {
    const [only, second] = schema.allOf;
    if (only && !second) return { ...convert(only, path), ...own };
    refuse(path, "it is an intersection. Join the objects with .extend() instead.");
  }
  switch (schema.type) {
    case undefined:
      return { ...own, [PRESERVE]: true };
    case "object":
      return { ...own, ...convertObject(schema, path) };
    case "array":
      return { ...own, items: convert(schema.items ?? {}, `${path}[]`) };
    default: {
      const more = schema.allOf?.map((part) => patternOf({ format: schema.format, ...part }, path));
      return {
        ...own,
        ...patternOf(schema, path),
        ...(more && { allOf: more }),
        ...(FORMATS.has(schema.format ?? "") && { format: schema.format }),
      };
    }
  }
}

/** Converts a zod schema to the structural schema that a CRD must have. `path` is for messages. */
export function structuralSchema(schema: z.ZodType, path: string): Schema {
  const json = z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    unrepresentable: "any",
    // A registered id would turn a plain schema into a reference.
    metadata: {
      get: (part: z.ZodType) => ({ ...z.globalRegistry.get(part), id: undefined }),
    } as typeof z.globalRegistry,
    override({ zodSchema, path: at }) {
      const { type } = zodSchema._zod.def;
      if (!["date", "bigint", "map", "set", "symbol"].includes(type)) return;
      const fields = at.filter((_, index) => at[index - 1] === "properties");
      refuse([path, ...fields].join("."), `JSON has no ${type}. Use a string, number or array.`);
    },
  });
  return convert(json as Schema, path);
}
