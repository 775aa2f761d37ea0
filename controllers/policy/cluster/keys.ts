import type { Resource, Seen } from "../../../operator/index.ts";

/** The controllers that wake each other. */
export const NAMES = {
  registry: "policy-registry",
  report: "policy-report",
  trigger: "policy-trigger",
  generated: "policy-generated",
  source: "policy-source",
  survey: "policy-survey",
} as const;

/** The only key of the registry, and of the survey. */
export const CLUSTER = "cluster";

/** Names an object of any kind. */
export interface Address {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** Each part is escaped, so that no name can add a part of its own. */
export function joinKey(...parts: (string | undefined)[]): string {
  return parts.map((part = "") => part.replace(/[%,]/g, encodeURIComponent)).join(",");
}

export function splitKey(key: string): string[] {
  return key.split(",").map((part) => part.replace(/%2[5C]/g, decodeURIComponent));
}

export function keyFor({ apiVersion, kind, namespace, name }: Address): string {
  return joinKey(apiVersion, kind, namespace, name);
}

/** The key of an object that a watch saw. */
export function keyOfSeen({ namespace, name }: Seen, { apiVersion, kind }: Resource): string {
  return keyFor({ apiVersion, kind, namespace, name });
}

export function addressOf(key: string): Address {
  const [apiVersion = "", kind = "", namespace, name = ""] = splitKey(key);
  return { apiVersion, kind, namespace: namespace || undefined, name };
}
