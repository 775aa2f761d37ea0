import { isRestError, type RestError } from "@azure/core-rest-pipeline";
import { SyncError, UnavailableError } from "./errors.ts";

const REQUEST_TIMEOUT_MS = 20_000;
const MAX_THROTTLE_MS = 3600_000;

/**
 * For every SDK client. Their retries would sleep in a worker, where a requeue costs nothing, and
 * a redirect could lead outside the allowed hosts.
 */
export const CLIENT_OPTIONS = {
  retryOptions: { maxRetries: 0 },
  redirectOptions: { maxRetries: 0 },
};

export interface CallOptions {
  abortSignal: AbortSignal;
  requestOptions: { timeout: number };
}

export function callOptions(abortSignal: AbortSignal): CallOptions {
  return { abortSignal, requestOptions: { timeout: REQUEST_TIMEOUT_MS } };
}

export function isNotFound(error: unknown): boolean {
  return isRestError(error) && error.statusCode === 404;
}

function throttleMs({ response }: RestError): number | undefined {
  const after = response?.headers.get("retry-after");
  const readings = [
    Number(response?.headers.get("retry-after-ms")),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
  ];
  const asked = readings.find((ms) => ms >= 0);
  return asked === undefined ? undefined : Math.min(asked, MAX_THROTTLE_MS);
}

const REMEDIES: Record<number, string> = {
  400: " Check the filters and names.",
  401: " Check the credential.",
  403: " Check the identity's role and the network rules.",
  404: " Check that it exists.",
  429: " It is throttling requests.",
};

/** Says why a call to `what` failed. An SDK's own message can quote the response, so it is left out. */
export function explain(error: unknown, what: string): SyncError {
  if (error instanceof SyncError) return error;
  if (isRestError(error)) {
    const { statusCode: status, code = "" } = error;
    const word = /^\w{1,64}$/.test(code) ? ` (${code})` : "";
    if (!status) return new UnavailableError(`${what} cannot be reached${word}.`);
    const Failure =
      status === 408 || status === 429 || status >= 500 ? UnavailableError : SyncError;
    return new Failure(
      `${what} answered ${status}${word}.${REMEDIES[status] ?? ""}`,
      throttleMs(error),
    );
  }
  const name = error instanceof Error ? error.name : "Error";
  if (name === "AbortError") return new UnavailableError(`${what} did not answer in time.`);
  // The SDKs give their own checks no code, only a plain Error.
  const challenge = error instanceof Error && error.message.startsWith("The challenge");
  return new SyncError(
    challenge
      ? `${what} asked for a token for another domain, and was given none.`
      : `${what} gave an answer that cannot be used (${name}).`,
  );
}
