import * as z from "zod";
import { ApiError } from "../operator/errors.ts";

const statusBody = z.object({
  code: z.number().optional(),
  message: z.string().optional(),
  reason: z.string().optional(),
  details: z.object({ retryAfterSeconds: z.number().optional() }).optional(),
});

/** Turns a `Status` object into an error. `what` names the request, and `code` is the fallback. */
export function statusError(
  what: string,
  code: number,
  status: unknown,
  retryAfter?: string,
): ApiError {
  const body = statusBody.safeParse(status).data;
  const seconds = Number(retryAfter ?? body?.details?.retryAfterSeconds);
  const actual = body?.code ?? code;
  const text = body?.message ?? (typeof status === "string" ? status.trim().slice(0, 200) : "");
  return new ApiError(
    `${what}: ${actual} ${text}`.trim(),
    actual,
    body?.reason,
    seconds > 0 ? seconds * 1000 : undefined,
  );
}

/** The same for a response body, which is plain text from a proxy or for a kind that is not served. */
export function responseError(
  what: string,
  code: number,
  body: string,
  retryAfter?: string,
): ApiError {
  let status: unknown = body;
  try {
    status = JSON.parse(body);
  } catch {
    // Reported as text.
  }
  return statusError(what, code, status, retryAfter);
}

/** Parses a response. The parser's own message quotes its input, which may be a Secret. */
export function parseAnswer(what: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${what}: the answer is not JSON. Is a proxy in the way?`);
  }
}
