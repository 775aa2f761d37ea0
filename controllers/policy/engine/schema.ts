import * as z from "zod";
import { describeIssues, messageOf } from "../../../operator/index.ts";
import { isMap, type Json, own } from "../values/json.ts";

/** A map in which null means absent, and a misspelt field is refused rather than ignored. */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const withoutNulls = (value: unknown): unknown =>
    isMap(value)
      ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
      : value;
  return z.preprocess(withoutNulls, z.strictObject(shape));
}

export const json = z.custom<Json>((value) => value !== undefined, "Required");
export const text = z.string().optional();
export const texts = z.array(z.string()).optional();
export const flag = z.boolean().optional();
/** Text that YAML may have read as a number or a boolean. */
export const scalarText = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** A field that asks for something that we cannot do. */
export function unsupported(feature: string): z.ZodOptional<z.ZodNever> {
  return z.never(`${feature} is not supported; remove it`).optional();
}

export function parsed<T>(schema: z.ZodType<T>, value: unknown, root = ""): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Error(describeIssues(error, root));
  return data;
}

/** Says where in a policy a mistake is. */
export function within<T>(place: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    throw new Error(`${place}: ${messageOf(error)}`, { cause: error });
  }
}

/** Only one of these fields would run, so with two the policy would do less than it says. */
export function refuseSecondBody(name: string, block: object, bodies: readonly string[]): void {
  const given = bodies.filter((field) => {
    const body = own(block, field);
    return Array.isArray(body) ? body.length > 0 : body !== undefined && body !== "";
  });
  if (given.length > 1) throw new Error(`${name} has ${given.join(" and ")}; split it in two`);
}
