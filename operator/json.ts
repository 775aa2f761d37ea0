import type * as z from "zod";

/** `undefined` for text that does not fit. A parser's own error would quote it, secrets and all. */
export function parseJson<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  if (!text) return undefined;
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
