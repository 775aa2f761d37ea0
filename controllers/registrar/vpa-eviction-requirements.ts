import { isDeepStrictEqual } from "node:util";
import {
  allow,
  defineController,
  existingResource,
  type KubeObject,
  keyOf,
  requeueAfter,
  TerminalError,
} from "../../operator/index.ts";
import { registrar } from "./garden.ts";
import { parseWindow, phaseAt } from "./window.ts";

interface VerticalPodAutoscaler extends KubeObject {
  spec?: {
    updatePolicy?: { evictionRequirements?: { resources: string[]; changeRequirement: string }[] };
  };
}

export const VerticalPodAutoscaler = existingResource<VerticalPodAutoscaler>({
  group: "autoscaling.k8s.io",
  version: "v1",
  kind: "VerticalPodAutoscaler",
  shortNames: ["vpa"],
});

const RESTRICTION = "eviction-requirements.autoscaling.gardener.cloud/downscale-restriction";
const WINDOW = "shoot.gardener.cloud/maintenance-window";
const UPSCALE_ONLY = [
  { resources: ["memory", "cpu"], changeRequirement: "TargetHigherThanRequests" },
];

/** @throws TerminalError, which becomes a Warning Event, if the annotations do not say. */
function downscaling({ metadata }: KubeObject, now: number): ReturnType<typeof phaseAt> {
  const refuse = (annotation: string, expected: string): never => {
    const found = metadata.annotations?.[annotation];
    const problem =
      found === undefined ? "is missing" : `is ${JSON.stringify(found.slice(0, 100))}`;
    throw new TerminalError(
      `VerticalPodAutoscaler ${keyOf(metadata)}: the annotation ${annotation} ${problem}. Set it to ${expected}.`,
    );
  };
  const restriction = metadata.annotations?.[RESTRICTION];
  if (restriction === "never") return { allowed: false };
  if (restriction !== "in-maintenance-window-only")
    refuse(RESTRICTION, '"never" or "in-maintenance-window-only"');
  const window = parseWindow(metadata.annotations?.[WINDOW] ?? "");
  return window
    ? phaseAt(window, now)
    : refuse(WINDOW, 'a begin and an end, such as "220000+0100,230000+0100"');
}

/** Stops the autoscaler from evicting pods to shrink them: always, or outside a daily window. */
export const vpaEvictionRequirements = defineController({
  name: "vpa-eviction-requirements",
  for: VerticalPodAutoscaler,
  filter: {
    labels: { "autoscaling.gardener.cloud/eviction-requirements": "managed-by-controller" },
  },
  gate: registrar,
  rbac: [allow(VerticalPodAutoscaler, ["patch"])],
  async reconcile(vpa, ctx) {
    const now = Date.now();
    const { allowed, changesInMs } = downscaling(vpa, now);
    const wanted = allowed ? null : UPSCALE_ONLY;
    if (!isDeepStrictEqual(vpa.spec?.updatePolicy?.evictionRequirements ?? null, wanted)) {
      await ctx.client.patch(VerticalPodAutoscaler, vpa, {
        spec: { updatePolicy: { evictionRequirements: wanted } },
      });
    }
    return changesInMs === undefined
      ? undefined
      : requeueAfter(Math.max(0, now + changesInMs - Date.now()));
  },
});
