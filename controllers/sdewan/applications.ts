/** Which pods an SdewanApplication selects, and waking its CNF when they change. */
import { isIPv4 } from "node:net";
import {
  allow,
  anyOf,
  type Controller,
  defineGate,
  defineKeyedController,
  fieldsChanged,
  hasFinished,
  type KubeObject,
  labelsChanged,
  no,
  Pod,
  type Reader,
  watch,
  yes,
} from "../../operator/index.ts";
import { CNF_CONTROLLER, cnfKey, type Labelled } from "./keys.ts";
import { SdewanApplication, type Synced } from "./kinds.ts";
import type { Settings } from "./settings.ts";
import { application } from "./specs.ts";

interface Selection {
  namespace?: string;
  matchLabels?: Record<string, string>;
  selects(pod: Labelled): boolean;
}

/** `undefined` for an invalid resource, which selects nothing. */
function selectionOf({ metadata, spec }: KubeObject & { spec?: unknown }): Selection | undefined {
  const { podSelector, appNamespace } = application.safeParse(spec).data ?? {};
  if (!podSelector) return undefined;
  const namespace = appNamespace || metadata.namespace;
  const { matchLabels = {}, matchExpressions = [] } = podSelector;
  const requirements = [
    ...Object.entries(matchLabels).map(([key, value]) => ({
      key,
      operator: "In",
      values: [value],
    })),
    ...matchExpressions,
  ];
  const selects = (pod: Labelled): boolean =>
    pod.namespace === namespace &&
    requirements.every(({ key, operator, values = [] }) => {
      const value = pod.labels && Object.hasOwn(pod.labels, key) ? pod.labels[key] : undefined;
      const found = value !== undefined && (!operator.endsWith("In") || values.includes(value));
      return found === (operator === "In" || operator === "Exists");
    });
  return { namespace, matchLabels, selects };
}

/** Sorted, so that the same pods always give the same object. */
export async function selectedIps(client: Reader, object: Synced): Promise<string[]> {
  const selection = selectionOf(object);
  if (!selection) return [];
  const { namespace, matchLabels: labels } = selection;
  const ips = (await client.list(Pod, { namespace, labels }))
    .filter((pod) => !hasFinished(pod) && selection.selects(pod.metadata))
    .map(({ status }) => status?.podIP ?? "");
  return [...new Set(ips.filter((ip) => isIPv4(ip)))].sort();
}

/** It must watch every pod of the cluster, so it runs only while there is an application. */
export function applicationController(settings: Settings): Controller {
  const rbac = [allow(SdewanApplication, ["list"])];
  return defineKeyedController({
    name: "sdewan-application-pods",
    gate: defineGate({
      name: "sdewan-applications",
      watches: [SdewanApplication],
      rbac,
      async check({ client }) {
        const exists =
          (await client.serves(SdewanApplication)) &&
          (await client.listMetadata(SdewanApplication)).length > 0;
        return exists ? yes() : no("There is no SdewanApplication");
      },
    }),
    rbac,
    watches: [
      watch(Pod, {
        fields: { status: { phase: true, podIP: true } },
        when: anyOf(fieldsChanged, labelsChanged),
        lookup: async (pod, client) =>
          (await client.list(SdewanApplication))
            .filter((object) => selectionOf(object)?.selects(pod))
            .map(({ metadata }) => cnfKey(settings, metadata)),
      }),
    ],
    reconcile: (key, ctx) => ctx.enqueue(CNF_CONTROLLER, key),
  });
}
