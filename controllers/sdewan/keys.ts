/** Which CNF an object belongs to, as a key of the controller. */
import { keyOf, refOf, type Selector } from "../../operator/index.ts";
import type { Settings } from "./settings.ts";

/** The controller whose keys are CNFs. */
export const CNF_CONTROLLER = "sdewan";
export const PURPOSE = "sdewanPurpose";
/** Stands for a missing purpose in a key. No label can have this value. */
export const NO_PURPOSE = "_none";

/** What decides an object's CNF. Both `metadata` and a watch's view of an object are one. */
export interface Labelled {
  namespace?: string;
  labels?: Record<string, string>;
}

/** The key of an object's CNF: `<namespace>/<purpose>`, or the purpose alone across namespaces. */
export function cnfKey(settings: Settings, { namespace, labels }: Labelled): string {
  const name = labels?.[PURPOSE] || NO_PURPOSE;
  return keyOf(settings.crossNamespace ? { name } : { namespace, name });
}

/** Selects at least the objects of one CNF key. */
export function selectorOf(key: string): Selector {
  const { namespace, name } = refOf(key);
  return { namespace, labels: name === NO_PURPOSE ? undefined : { [PURPOSE]: name } };
}
