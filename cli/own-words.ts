import { clusterIdentity } from "../kube/access.ts";
import { Api } from "../kube/api.ts";
import { findCredentials } from "../kube/kubeconfig.ts";
import { KubeReader } from "../kube/reader.ts";
import { within } from "../kube/timing.ts";
import { Event } from "../operator/kinds.ts";
import type { KubeObject, ObjectRef } from "../operator/object.ts";
import { existingResource } from "../operator/resource.ts";
import type { StoredKind } from "../queue/gates.ts";
import { parsePrefix, prefixFor } from "../queue/keys.ts";
import type { Store } from "../queue/store.ts";

/** What the cluster says of one object. */
export interface OwnWords {
  /** Of a custom resource. */
  status?: Record<string, unknown>;
  /** Its latest Warning Events. */
  warnings: string[];
}

/** Asks the cluster, if the current kubeconfig happens to reach the operator's. */
export async function ownWords(
  { keys: { prefix } }: Store,
  stored: StoredKind,
  ref: ObjectRef,
): Promise<OwnWords | undefined> {
  const read = async (): Promise<OwnWords | undefined> => {
    const api = new Api(findCredentials(undefined, process.env.KUBELOOP_CONTEXT, process.env));
    if (prefixFor(parsePrefix(prefix)?.operator ?? "", await clusterIdentity(api)) !== prefix)
      return undefined;
    const reader = new KubeReader(api);
    const kind = existingResource<KubeObject & Pick<OwnWords, "status">>(stored);
    const fieldSelector = {
      type: "Warning",
      "involvedObject.kind": kind.kind,
      "involvedObject.name": ref.name,
    };
    const [object, events] = await Promise.all([
      kind.custom ? reader.get(kind, ref) : undefined,
      reader.list(Event, { namespace: ref.namespace ?? "default", fieldSelector }).catch(() => []),
    ]);
    const latest = events
      .sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""))
      .slice(-3);
    return {
      status: object?.status,
      warnings: latest.map(({ reason, message }) => `${reason}: ${message}`),
    };
  };
  return within(5000, read(), "no answer").catch(() => undefined);
}
