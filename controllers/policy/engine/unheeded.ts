import * as z from "zod";

/** What parsing leaves in place of a field that asks for something that we do not do. */
class Unheeded {
  readonly consequence: string;

  constructor(consequence: string) {
    this.consequence = consequence;
  }
}

/**
 * A field that is accepted but changes nothing, so its author must be told: see {@link notesIn}.
 * `harmless` values ask for what happens anyway, as the defaults that Kyverno stores do.
 */
export function unheeded(
  consequence: string,
  ...harmless: unknown[]
): z.ZodOptional<z.ZodType<unknown>> {
  const isEmpty = (value: unknown): boolean =>
    typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return z
    .unknown()
    .transform((value) =>
      isEmpty(value) || harmless.includes(value) ? undefined : new Unheeded(consequence),
    )
    .optional();
}

/** A sentence for each unheeded field of a parsed value. */
export function notesIn(value: unknown, path = ""): string[] {
  if (value instanceof Unheeded) return [`${path} has no effect: ${value.consequence}. Remove it.`];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    notesIn(item, Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key),
  );
}

/** A sentence for each name in an autogen setting that is not one of the `known` pod controllers. */
export function unknownControllers(
  setting: string,
  listed: readonly string[],
  known: readonly string[],
): string[] {
  return listed
    .filter((name) => !known.includes(name))
    .map((name) => `${setting}: "${name}" has no effect. Use any of ${known.join(", ")}.`);
}

// Fields that both languages have.
export const timeoutSeconds = unheeded("all policies share webhooks that wait 10 s", 10);
export const auditAnnotations = unheeded("neither the audit log nor reports get annotations");
export const useServerSideApply = unheeded("objects are written by create and update", false);
export const nativePolicy = unheeded("no native admission policy is generated", false);
