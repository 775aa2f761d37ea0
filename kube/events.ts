import type { Client } from "../operator/client.ts";
import type { EventOptions } from "../operator/context.ts";
import { isApiError } from "../operator/errors.ts";
import { Event } from "../operator/kinds.ts";
import type { KubeObject } from "../operator/object.ts";

/** Creates an Event, or counts a repeat of it. `id` is hex that is equal for equal Events. */
export async function recordEvent(
  client: Client,
  component: string,
  object: KubeObject,
  event: EventOptions,
  id: string,
): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  const stem = name
    .toLowerCase()
    .slice(0, 200)
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const metadata = { name: `${stem || "event"}.${id}`, namespace: namespace ?? "default" };
  const now = new Date().toISOString();
  try {
    await client.create(Event, {
      metadata,
      involvedObject: { apiVersion: object.apiVersion, kind: object.kind, name, namespace, uid },
      type: event.type ?? "Normal",
      reason: event.reason,
      message: event.message.slice(0, 1024),
      source: { component },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    });
  } catch (error) {
    if (!isApiError(error, 409)) throw error;
    const earlier = await client.get(Event, metadata);
    if (earlier)
      await client.patch(Event, earlier, { count: (earlier.count ?? 1) + 1, lastTimestamp: now });
  }
}
