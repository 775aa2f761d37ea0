import { Agent, request } from "undici";
import type { Resource } from "../../operator/index.ts";

export function reviewOf(kind: Resource, object: object, more = {}) {
  const { group, version } = kind;
  return {
    apiVersion: "admission.k8s.io/v1",
    kind: "AdmissionReview",
    request: {
      uid: "r1",
      kind: { group, version, kind: kind.kind },
      resource: { group, version, resource: kind.plural },
      operation: "CREATE",
      userInfo: {},
      object,
      ...more,
    },
  };
}

/** Posts to admission as the API server would, on a new connection. */
export async function postReview(
  to: { ca: string; runtime: { admissionPort: number } },
  path: string,
  body: unknown,
  headers = {},
) {
  const dispatcher = new Agent({ connect: { ca: to.ca } });
  try {
    const response = await request(`https://127.0.0.1:${to.runtime.admissionPort}${path}`, {
      method: "POST",
      dispatcher,
      headers: { "content-type": "application/json", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: response.statusCode, body: (await response.body.json()) as any };
  } finally {
    await dispatcher.destroy();
  }
}
