import {
  type AdmissionContext,
  admit,
  allow,
  ConfigMap,
  Deployment,
  defineWebhook,
  deny,
  messageOf,
  mutate,
  Pod,
  ruleFor,
  type Webhook,
} from "../../operator/index.ts";
import { appliedConditions, interpret } from "./conditions.ts";
import { ADDRESS, OLD_CONTROLLER, OS_LABELS, SYSTEM } from "./names.ts";
import { type PodObject, requestsAddress } from "./objects.ts";

const UNKNOWN = `kubeloop could not tell whether Windows IPAM is on, so ${ADDRESS} was neither added nor checked`;

/** `undefined` when neither the cluster nor Redis can say. */
async function ipamEnabled(ctx: AdmissionContext, configMap: string): Promise<boolean | undefined> {
  const named = (name: string): { namespace: string; fieldSelector: Record<string, string> } => ({
    namespace: SYSTEM,
    fieldSelector: { "metadata.name": name },
  });
  try {
    const [old, config] = await Promise.all([
      ctx.cached(Deployment, named(OLD_CONTROLLER.name)),
      ctx.cached(ConfigMap, named(configMap)),
    ]);
    return interpret(old.length > 0, config[0]?.data).conditions.ipamEnabled;
  } catch (error) {
    ctx.log.warn(`Using the Windows IPAM conditions as last applied: ${messageOf(error)}`);
    const applied = ctx.shared(appliedConditions).get();
    return (await applied.catch(() => undefined))?.ipamEnabled;
  }
}

function isWindows({ spec }: Pick<PodObject, "spec">): boolean {
  const named = [spec?.os?.name, ...OS_LABELS.map((label) => spec?.nodeSelector?.[label])];
  return named.includes("windows");
}

/** The API server checks these itself, so other pods never wait for us. */
const WINDOWS_POD = ["os.?name", ...OS_LABELS.map((label) => `nodeSelector[?'${label}']`)]
  .map((path) => `object.spec.?${path}.orValue('') == 'windows'`)
  .join(" || ");
const HAS_ADDRESS = ["object", "oldObject"]
  .map((it) => `(${it} != null && ${it}.metadata.?annotations[?'${ADDRESS}'].hasValue())`)
  .join(" || ");

/** Adds the resource to Windows pods, and keeps everyone but `allowedUsers` off the annotation. */
export function webhooks(configMap: string, allowedUsers: readonly string[]): Webhook[] {
  const registration = {
    failurePolicy: "Ignore",
    timeoutSeconds: 5,
    systemNamespaces: true,
    rbac: [
      allow(Deployment, ["list", "watch"], OLD_CONTROLLER),
      allow(ConfigMap, ["list", "watch"], { namespace: SYSTEM, name: configMap }),
    ],
  } as const;

  const request = mutate(
    Pod,
    async (pod, _request, ctx) => {
      const fargate = pod.metadata.labels?.["eks.amazonaws.com/fargate-profile"] !== undefined;
      const container = pod.spec?.containers[0];
      if (!container || !isWindows(pod) || pod.spec?.hostNetwork || fargate) return admit();
      if (requestsAddress(pod)) return admit();
      const enabled = await ipamEnabled(ctx, configMap);
      if (enabled === undefined) return admit(UNKNOWN);
      if (enabled) {
        container.resources ??= {};
        for (const bound of ["requests", "limits"] as const)
          container.resources[bound] = { ...container.resources[bound], [ADDRESS]: "1" };
      }
      return admit();
    },
    {
      ...registration,
      name: "vpc-pod-resource",
      operations: ["CREATE"],
      matchConditions: [{ name: "windows-pod", expression: WINDOWS_POD }],
    },
  );

  const guard = defineWebhook({
    ...registration,
    name: "vpc-pod-address",
    type: "validating",
    // A write to the status can change annotations too.
    rules: [{ ...ruleFor(Pod, ["CREATE", "UPDATE"]), resources: ["pods", "pods/status"] }],
    matchConditions: [{ name: "has-address", expression: HAS_ADDRESS }],
    async handle({ object, oldObject, operation, userInfo: { username = "" } }, ctx) {
      const [now, before] = [object, oldObject].map((pod) => pod?.metadata.annotations?.[ADDRESS]);
      if (now === before || (operation === "UPDATE" && allowedUsers.includes(username)))
        return admit();
      const enabled = await ipamEnabled(ctx, configMap);
      if (enabled === undefined) return admit(UNKNOWN);
      if (!enabled) return admit();
      return deny(
        operation === "CREATE"
          ? `The annotation ${ADDRESS} is written once the pod has a node. Remove it from the new pod.`
          : `Only the address allocator may change the annotation ${ADDRESS}, and ${username} is not in the setting vpc-resources.allowedUsers. Leave the annotation as it is.`,
      );
    },
  });
  return [request, guard];
}
