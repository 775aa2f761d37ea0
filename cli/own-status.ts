import { within } from "../functions/timing.ts";
import { clusterIdentity } from "../kube/access.ts";
import { Api } from "../kube/api.ts";
import { findCredentials } from "../kube/kubeconfig.ts";
import { KubeReader } from "../kube/reader.ts";
import type { KubeObject, ObjectRef } from "../operator/object.ts";
import { existingResource } from "../operator/resource.ts";
import type { StoredKind } from "../queue/gates.ts";
import { parsePrefix, prefixFor } from "../queue/keys.ts";
import type { Store } from "../queue/store.ts";

/** An object's status, if the current kubeconfig happens to reach the operator's cluster. */
export async function ownStatus(
  { keys: { prefix } }: Store,
  kind: StoredKind,
  ref: ObjectRef,
): Promise<unknown> {
  const read = async (): Promise<unknown> => {
    const api = new Api(findCredentials(undefined, process.env.KUBELOOP_CONTEXT, process.env));
    if (prefixFor(parsePrefix(prefix)?.operator ?? "", await clusterIdentity(api)) !== prefix)
      return undefined;
    return (
      await new KubeReader(api).get(existingResource<KubeObject & { status?: unknown }>(kind), ref)
    )?.status;
  };
  return within(5000, read(), "no answer").catch(() => undefined);
}
