import { CONFIGURATION_KINDS } from "../functions/admission/registration.ts";
import { clusterIdentity } from "../kube/access.ts";
import { Api } from "../kube/api.ts";
import { KubeClient } from "../kube/client.ts";
import { findCredentials } from "../kube/kubeconfig.ts";
import { finalizersOf, type Operator } from "../operator/assemble.ts";
import type { Client } from "../operator/client.ts";
import { ignoreNotFound, messageOf, SetupError } from "../operator/errors.ts";
import { keyOf } from "../operator/object.ts";
import { type Flags, load } from "./load.ts";
import { printable } from "./table.ts";

interface Step {
  what: string;
  take(this: void): Promise<unknown>;
}

/** Webhooks come first: with admission gone, they would refuse the writes that release the finalizers. */
async function* stepsFor(client: Client, operator: Operator): AsyncGenerator<Step> {
  for (const kind of Object.values(CONFIGURATION_KINDS)) {
    const configuration = await client.get(kind, { name: operator.name });
    const ours =
      configuration?.webhooks?.every(({ name }) =>
        name.endsWith(`.${operator.name}.kubeloop.io`),
      ) ?? true;
    if (configuration && ours)
      yield {
        what: `delete ${kind.kind} ${operator.name}`,
        take: () => client.delete(kind, configuration),
      };
  }
  for (const { kind, name, namespace } of finalizersOf(operator)) {
    for (const object of (await client.listMetadata(kind, { namespace }).catch(ignoreNotFound)) ??
      []) {
      if (!object.metadata.finalizers?.includes(name)) continue;
      yield {
        what: `release ${name} from ${kind.kind} ${keyOf(object.metadata)}`,
        take: () => client.removeFinalizer(kind, object, name),
      };
    }
  }
}

/** `kubeloop uninstall`: lists, or with `--yes` removes, what would block the cluster once the operator is gone. */
export async function uninstall(
  file: string | undefined,
  flags: Flags & { yes?: boolean },
): Promise<void> {
  const { operator, settings } = await load(file, flags);
  const api = new Api(findCredentials(settings.kubeconfig, settings.context, process.env));
  await clusterIdentity(api);
  let [count, failures] = [0, 0];
  for await (const { what, take } of stepsFor(new KubeClient(api, "kubeloop"), operator)) {
    const problem = flags.yes ? await take().then(() => undefined, messageOf) : undefined;
    console.log(printable(flags.yes ? `${what}: ${problem ?? "done"}` : `would ${what}`));
    count++;
    if (problem) failures++;
  }
  if (failures > 0)
    throw new SetupError(`${failures} of ${count} steps failed. Running this again is safe.`);
  if (count === 0) console.log(`${operator.name} has no webhooks or finalizers in this cluster.`);
  else if (!flags.yes)
    console.log(
      "\nNothing was changed. Stop the workers, or they will put the finalizers back, and then add --yes. No cleanup runs for what is released.",
    );
}
