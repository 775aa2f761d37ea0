import { spend } from "../values/budget.ts";
import { isMap, type Json, type JsonMap, own, put } from "../values/json.ts";
import { anchorOf, hasAnchor, matcherOf } from "./pattern.ts";

/** A condition did not hold. */
const UNMET = Symbol("unmet");
/** `undefined` is a part that held only conditions, and so writes nothing. */
type Resolved = Json | undefined | typeof UNMET;

const ANCHORS = ["(", "<(", "+("];

function resolveMap(patch: JsonMap, object: Json | undefined): Resolved {
  const resolved: JsonMap = {};
  const entries = Object.entries(patch);
  for (const [key, value] of entries) {
    const { anchor, name } = anchorOf(key);
    const current = own(object, name);
    if (anchor === "(" || anchor === "<(") {
      if (current === undefined) return UNMET;
      if (!hasAnchor(value, ["+("])) {
        if (matcherOf(value)(current)) return UNMET;
        continue;
      }
    }
    if (anchor === "+(" && current !== undefined) continue;
    const inner = resolve(value, current);
    if (inner === UNMET) return UNMET;
    if (inner !== undefined) put(resolved, name, inner);
  }
  return entries.length > 0 && Object.keys(resolved).length === 0 ? undefined : resolved;
}

function resolveList(patch: Json[], object: Json | undefined): Resolved {
  const elements = Array.isArray(object) ? object : [];
  const resolved: Json[] = [];
  for (const item of patch) {
    const name = own(item, "name");
    if (hasAnchor(item, ["<("])) {
      if (elements.every((element) => resolve(item, element) === UNMET)) return UNMET;
    } else if (hasAnchor(item, name === undefined && elements.length > 0 ? ["(", "+("] : ["("])) {
      for (const element of elements) {
        const [copy, target] = [resolve(item, element), own(element, "name")];
        if (isMap(copy) && target !== undefined && (name ?? target) === target)
          resolved.push({ ...copy, name: target });
      }
    } else {
      spend(elements.length);
      const copy = resolve(
        item,
        elements.find((element) => own(element, "name") === name),
      );
      if (copy !== UNMET && copy !== undefined) resolved.push(copy);
    }
  }
  return resolved.length === 0 ? undefined : resolved;
}

function resolve(patch: Json, object: Json | undefined): Resolved {
  if (!hasAnchor(patch, ANCHORS)) return patch;
  return Array.isArray(patch) ? resolveList(patch, object) : resolveMap(patch as JsonMap, object);
}

/** The plain patch that a patch with anchors amounts to on this object, if any. */
export function resolveAnchors(patch: Json, object: JsonMap): Json | undefined {
  const resolved = resolve(patch, object);
  return resolved === UNMET ? undefined : resolved;
}
