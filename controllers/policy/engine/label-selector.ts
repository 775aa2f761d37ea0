import * as z from "zod";
import { spend } from "../values/budget.ts";
import { type JsonMap, own, toText } from "../values/json.ts";
import { hasWildcard, wildcard } from "../values/wildcard.ts";
import { fields, scalarText } from "./schema.ts";

export const labelSelector = fields({
  matchLabels: z.record(z.string(), scalarText).optional(),
  matchExpressions: z
    .array(
      fields({
        key: z.string(),
        operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
        values: z.array(scalarText).optional(),
      }),
    )
    .optional(),
});

export type LabelSelector = z.output<typeof labelSelector>;

/** Whether every pair is found in the map. Keys and values take wildcards. */
export function hasPairs(pairs: Record<string, string>, map: JsonMap): boolean {
  return Object.entries(pairs).every(([key, value]) => {
    const keys = hasWildcard(key) ? Object.keys(map).filter((k) => wildcard(key, k)) : [key];
    spend(1 + keys.length);
    return keys.some((name) => {
      const found = own(map, name);
      return found !== undefined && wildcard(value, toText(found));
    });
  });
}

export function selects(selector: LabelSelector, labels: JsonMap): boolean {
  return (
    hasPairs(selector.matchLabels ?? {}, labels) &&
    (selector.matchExpressions ?? []).every(({ key, operator, values = [] }) => {
      const value = own(labels, key);
      const found =
        value !== undefined && (!operator.endsWith("In") || values.includes(toText(value)));
      return found === (operator === "In" || operator === "Exists");
    })
  );
}

/** An empty selector takes everything, so it needs no lookup. */
export function narrows(selector: LabelSelector | undefined): selector is LabelSelector {
  return (
    Object.keys(selector?.matchLabels ?? {}).length + (selector?.matchExpressions?.length ?? 0) > 0
  );
}
