/** Questions about Kubernetes' own objects that are easy to answer wrongly. */

/** True once a pod has succeeded or failed. It still shows an address, which another pod may have now. */
export function hasFinished(pod: { status?: { phase?: string } }): boolean {
  return pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";
}

/** One value of a Secret, decoded. `undefined` when the Secret or the key is missing. */
export function secretText(
  secret: { data?: Record<string, string> } | undefined,
  key: string,
): string | undefined {
  const { data = {} } = secret ?? {};
  return Object.hasOwn(data, key) ? Buffer.from(data[key] ?? "", "base64").toString() : undefined;
}
