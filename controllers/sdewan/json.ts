import type * as z from "zod";

/** `undefined` for text that does not fit. A parser's own error would quote it, keys and all. */
export function parseJson<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text ?? "")).data;
  } catch {
    return undefined;
  }
}
