/** Reconciles a CNF as one unit: all its resources, on all its pods. */
import {
  allow,
  anyOf,
  ConfigMap,
  type Context,
  type Controller,
  Deployment,
  defineKeyedController,
  deletionStarted,
  fieldsChanged,
  generationChanged,
  keyOf,
  labelsChanged,
  Pod,
  type Predicate,
  refOf,
  TerminalError,
  timestamp,
  type Watch,
  watch,
} from "../../operator/index.ts";
import { type Cnf, CNF_ACCESS, findCnf } from "./cnf.ts";
import { takeRestartRequest } from "./cnf-status.ts";
import { matches } from "./collections.ts";
import type { Dialer } from "./dialer.ts";
import { convert, type Entry, forEach, readEntries, setBack } from "./entries.ts";
import { openJournals } from "./journal.ts";
import { CNF_CONTROLLER, cnfKey, type Labelled, NO_PURPOSE, PURPOSE } from "./keys.ts";
import { ROWS } from "./kinds.ts";
import { interfacesOf } from "./networks.ts";
import { planFor, type Wanted } from "./plan.ts";
import { PodSync } from "./pod-sync.ts";
import type { Settings } from "./settings.ts";

const MAX_MESSAGE = 1024;

function watchesOf(settings: Settings): Watch[] {
  const map = (object: Labelled): string => cnfKey(settings, object);
  const ownersChanged: Predicate = (a, b) => a.owners[0]?.uid !== b.owners[0]?.uid;
  return [
    ...ROWS.map(({ kind }) => watch(kind, { map })),
    watch(Deployment, {
      labels: PURPOSE,
      when: anyOf(generationChanged, labelsChanged, deletionStarted),
      map,
    }),
    watch(Pod, {
      labels: PURPOSE,
      // A container that is replaced starts empty, in a pod that keeps its UID.
      fields: {
        status: {
          phase: true,
          podIP: true,
          conditions: { type: true, status: true },
          containerStatuses: { containerID: true, restartCount: true, ready: true },
        },
      },
      when: anyOf(fieldsChanged, labelsChanged, deletionStarted, ownersChanged),
      map,
    }),
  ];
}

/** Why nothing can be applied to this CNF, if that is so. */
function obstacleOf(key: string, { deployments, pods }: Cnf): string | undefined {
  const { namespace, name } = refOf(key);
  const names = deployments.map(({ metadata }) => keyOf(metadata)).join(", ");
  if (name === NO_PURPOSE) return `No CNF: create this resource again with the label ${PURPOSE}`;
  if (deployments.length === 0)
    return `No CNF: no Deployment in ${namespace ? `the namespace ${namespace}` : "the cluster"} has the label ${PURPOSE}=${name}`;
  if (deployments.length > 1)
    return `More than one Deployment has the label ${PURPOSE}=${name}: ${names}. Keep one`;
  return pods.length === 0 ? `The Deployment ${names} has no running pod` : undefined;
}

/** Adds the finalizer, unless that would make us the owner of something that we did not write. */
async function claim(ctx: Context, entry: Wanted, pods: readonly PodSync[]): Promise<void> {
  const { id, name, collection, row, wire } = entry;
  const seen = pods.filter((pod) => pod.hasListed(collection));
  const taken = seen.find(({ inventory }) => {
    const held = inventory.get(id);
    return held && !matches(wire, held.object, row.fields);
  });
  if (taken) {
    throw new Error(
      `Conflict: pod ${taken.pod} has a different ${collection.noun} ${name} that no resource put there. ` +
        `Use another name, or add the finalizer ${row.finalizer} to take it over`,
    );
  }
  if (seen.length === 0) return;
  const stored = await ctx.client.addFinalizer(row.kind, entry.object, row.finalizer);
  if (!stored) return setBack(entry, "It is being deleted");
  entry.claimed = true;
  // The status must describe the generation that was converted, not a newer one.
  if (stored.metadata.generation === entry.object.metadata.generation) entry.object = stored;
}

async function report({ client }: Context, entry: Entry, ambiguous: boolean): Promise<unknown> {
  const { row, object, problems, deleting } = entry;
  const { status, metadata } = object;
  if (problems.length > 0) {
    return client.updateStatus(row.kind, object, {
      state: deleting ? "Being delete" : ambiguous ? "Unknown status" : "Trying to apply",
      message: problems.join("; ").slice(0, MAX_MESSAGE),
      appliedGeneration: undefined,
      appliedTime: undefined,
    });
  }
  if (deleting) return client.removeFinalizer(row.kind, object, row.finalizer);
  const settled = status?.state === "In Sync" && status.appliedGeneration === metadata.generation;
  return client.updateStatus(row.kind, object, {
    state: "In Sync",
    message: undefined,
    appliedGeneration: metadata.generation,
    appliedTime: (settled && status.appliedTime) || timestamp(),
  });
}

/** `home` is the operator's own namespace. */
export function cnfController(settings: Settings, dialer: Dialer, home: string): Controller {
  async function reconcile(key: string, ctx: Context): Promise<void> {
    const [entries, cnf] = await Promise.all([
      readEntries(ctx, settings),
      findCnf(ctx.client, key),
    ]);
    const obstacle = obstacleOf(key, cnf);
    const [deployment] = cnf.deployments;
    if (deployment && !obstacle) {
      const interfaceOf = interfacesOf(deployment);
      await forEach(entries, (entry) => convert(ctx, settings, entry, interfaceOf));
    }
    for (const entry of entries) {
      // A spec that cannot be converted is no reason to stay.
      if (entry.deleting) entry.problems.length = 0;
      else if (obstacle) entry.problems.push(obstacle);
    }

    const plan = planFor(entries);
    const journalOf = await openJournals(
      ctx,
      home,
      cnf.pods.map(({ metadata }) => metadata),
    );
    const othersWait = cnf.pods.length > 1;
    const visits = cnf.pods.map((pod) => {
      const sync = new PodSync(pod.metadata.name, plan, journalOf(pod.metadata));
      return { pod, sync, read: sync.read(() => dialer.open(ctx, pod, { othersWait })) };
    });
    const syncs = visits.map(({ sync }) => sync);
    // Pods wait for each other only when a new resource must be checked against them all.
    const unclaimed = plan.wanted.filter(({ claimed }) => !claimed);
    const claims = Promise.all(unclaimed.length > 0 ? visits.map(({ read }) => read) : []).then(
      () => forEach(unclaimed, (entry) => claim(ctx, entry as Wanted, syncs)),
    );
    await Promise.all(
      visits.map(async ({ pod, sync, read }) => {
        const [asked] = await Promise.all([takeRestartRequest(ctx, pod), read, claims]);
        await sync.apply(asked ? ["ipsec"] : []);
      }),
    );
    ctx.signal.throwIfAborted();
    await forEach(entries, (entry) => report(ctx, entry, cnf.deployments.length > 1));

    const stuck = entries.filter(({ problems }) => problems.length > 0);
    const describe = ({ title, problems }: Entry): string => `${title}: ${problems.at(-1)}`;
    const [curable] = [
      ...syncs.flatMap(({ failures }) => failures),
      ...stuck.filter(({ retry }) => retry).map(describe),
    ];
    const count = `${stuck.length} of ${entries.length} resources wait.`;
    if (curable) throw new Error(`${count} ${curable}`);
    // Only an edit helps these, but the CNF should still show as failing.
    if (stuck[0]) throw new TerminalError(`${count} ${describe(stuck[0])}`);
  }

  return defineKeyedController({
    name: CNF_CONTROLLER,
    watches: watchesOf(settings),
    rbac: [
      ...CNF_ACCESS,
      allow(ConfigMap, ["list", "create", "patch", "delete"], { namespace: home }),
      ...ROWS.flatMap(({ kind }) => [
        allow(kind, ["patch"]),
        allow(kind, ["patch"], { subresource: "status" }),
      ]),
    ],
    backoff: { base: "250ms", max: "1m" },
    timeout: "30m",
    resyncEvery: settings.resyncEvery,
    reconcile,
  });
}
