import * as z from "zod";
import { ConfigMap, Deployment, defineState, type Reader } from "../../operator/index.ts";
import { OLD_CONTROLLER, SYSTEM } from "./names.ts";

export const conditions = z.object({
  oldControllerPresent: z.boolean(),
  ipamEnabled: z.boolean(),
  warmTarget: z.int(),
  minimumTarget: z.int(),
});

/** What the old Deployment and the ConfigMap say between them. */
export type Conditions = z.output<typeof conditions>;

/** The conditions as last applied, for admission to fall back on. */
export const appliedConditions = defineState("vpc-conditions", conditions);

const ON = new Set(["true", "True", "TRUE", "t", "T", "1"]);
const DEFAULT_TARGET = 3;

export interface Reading {
  conditions: Conditions;
  /** Keys that were ignored, and why. */
  warnings: string[];
}

export function interpret(
  oldControllerPresent: boolean,
  data: Readonly<Record<string, string>> = {},
): Reading {
  const warnings: string[] = [];
  const target = (key: string): number | undefined => {
    const text = data[key];
    if (text === undefined) return undefined;
    if (/^[+-]?\d{1,15}$/.test(text)) return Number(text) < 0 ? DEFAULT_TARGET : Number(text);
    warnings.push(`data.${key} is ignored because it is not an integer. Use a value such as "3".`);
    return undefined;
  };
  const warm = target("warm-ip-target") ?? target("windows-warm-ip-target");
  const minimum = target("minimum-ip-target") ?? target("windows-minimum-ip-target");
  const unset = warm === undefined && minimum === undefined;
  return {
    conditions: {
      oldControllerPresent,
      ipamEnabled: !oldControllerPresent && ON.has(data["enable-windows-ipam"] ?? ""),
      warmTarget: unset ? DEFAULT_TARGET : Math.max(warm ?? 1, 1),
      minimumTarget: unset ? DEFAULT_TARGET : Math.max(minimum ?? 0, 0),
    },
    warnings,
  };
}

/** Only a 404 means absent. Any other failure throws, so that nothing is decided on a guess. */
export async function readConditions(client: Reader, configMap: string): Promise<Reading> {
  const [old, config] = await Promise.all([
    client.getMetadata(Deployment, OLD_CONTROLLER),
    client.get(ConfigMap, { namespace: SYSTEM, name: configMap }),
  ]);
  return interpret(old !== undefined, config?.data);
}
