import { OBJECT_NAME } from "./provider.ts";

/** What Kubernetes allows as a key of `data`, in words. */
export const DATA_KEY_RULE = "at most 253 letters, digits, dashes, underscores and dots";
/** What Kubernetes allows as the name of a ConfigMap or Secret, in words. */
export const NAME_RULE =
  "at most 253 lower-case letters, digits, dashes and dots, as in a DNS name";

export function isDataKey(key: string): boolean {
  return /^[-.\w]{1,253}$/.test(key) && key !== "." && !key.startsWith("..");
}

export function isObjectName(name: string): boolean {
  return name.length <= 253 && OBJECT_NAME.test(name);
}

/** False for text that a URL parser would drop or resolve, even when it is percent-encoded. */
export function isPathSegment(text: string): boolean {
  return !["", ".", ".."].includes(text);
}

export function isClientId(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}
