import { existingResource, groupVersionOf } from "../../../operator/index.ts";
import { spend } from "../values/budget.ts";
import { isMap, type Json, type JsonMap, own, put, textAt, toText } from "../values/json.ts";
import { CONTAINER_LISTS } from "./subject.ts";

/** Merged as a set of scalars. */
const SET = "";

/** The merge keys of Kubernetes' own lists, by the field's name or by `parent.field`. */
const MERGE_KEYS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    name: [
      ...CONTAINER_LISTS,
      "env",
      "volumes",
      "imagePullSecrets",
      "resourceClaims",
      "resourceClaimStatuses",
      "schedulingGates",
      ".secrets",
      ".webhooks",
      "matchConditions",
      "spec.variables",
      "spec.drivers",
    ],
    mountPath: ["volumeMounts"],
    devicePath: ["volumeDevices"],
    containerPort: CONTAINER_LISTS.map((list) => `${list}.ports`),
    port: ["spec.ports"],
    ip: ["hostAliases", "podIPs", "hostIPs"],
    topologyKey: ["topologySpreadConstraints"],
    uid: ["ownerReferences", "reservedFor"],
    type: ["status.conditions", "status.addresses"],
    [SET]: ["metadata.finalizers", "podCIDRs"],
  }).flatMap(([key, lists]) => lists.map((list): [string, string] => [list, key])),
);

/** Where the items of a patch go in a keyed list: ahead of the rest, or in their old places. */
type Order = "patch-first" | "keep";

interface Style {
  order: Order;
  /** Custom resources have no merge keys. */
  keyed: boolean;
}

function mergeList(list: Json[], patch: Json[], key: string, field: string, style: Style): Json[] {
  spend((list.length + patch.length) * 4);
  const idOf = (item: Json): string => toText(key === SET ? item : (own(item, key) ?? null));
  const first = new Map(list.toReversed().map((item) => [idOf(item), item]));
  const changed = new Map<string, Json | undefined>();
  for (const item of patch) {
    const id = idOf(item);
    if (key !== SET && own(item, key) === undefined)
      throw new Error(`an item of ${field} has no ${key}, which the list is merged by`);
    changed.set(id, mergeValue(changed.get(id) ?? first.get(id), item, "", field, style));
  }
  // Of items that share a key, such as one port for two protocols, the first is the one patched.
  const touched = (item: Json): boolean =>
    changed.has(idOf(item)) && first.get(idOf(item)) === item;
  const merged =
    style.order === "patch-first"
      ? [...changed.values(), ...list.filter((item) => !touched(item))]
      : [
          ...list.map((item) => (touched(item) ? changed.get(idOf(item)) : item)),
          ...[...changed].flatMap(([id, item]) => (first.has(id) ? [] : [item])),
        ];
  return merged.filter((item) => item !== undefined);
}

function mergeValue(
  value: Json | undefined,
  patch: Json,
  parent: string,
  field: string,
  style: Style,
): Json | undefined {
  spend(1);
  if (patch === null) return undefined;
  if (Array.isArray(patch)) {
    const items = patch.filter((item) => !isReplaceMarker(item));
    const known = MERGE_KEYS.get(`${parent}.${field}`) ?? MERGE_KEYS.get(field);
    if (!style.keyed || known === undefined || items.length < patch.length) return items;
    return mergeList(Array.isArray(value) ? value : [], items, known, field, style);
  }
  if (!isMap(patch)) return patch;
  if (patch.$patch === "delete") return undefined;
  const merged: JsonMap = isMap(value) && patch.$patch !== "replace" ? { ...value } : {};
  spend(Object.keys(merged).length);
  for (const [key, item] of Object.entries(patch)) {
    if (key === "$patch") continue;
    const result = mergeValue(own(merged, key), item, field, key, style);
    if (result === undefined) delete merged[key];
    else put(merged, key, result);
  }
  return merged;
}

function isReplaceMarker(item: Json): boolean {
  return isMap(item) && item.$patch === "replace" && Object.keys(item).length === 1;
}

/** Kubernetes' strategic merge, on a copy. */
export function strategicMerge(object: JsonMap, patch: Json, order: Order): JsonMap {
  const { custom } = existingResource({
    ...groupVersionOf(textAt(object, "apiVersion")),
    kind: "",
  });
  const merged = mergeValue(object, patch, "", "", { order, keyed: !custom });
  if (!isMap(merged)) throw new Error("the patch must be a map");
  return merged;
}
