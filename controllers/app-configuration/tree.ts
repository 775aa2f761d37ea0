import { type Json, type JsonObject, MAX_DEPTH, tooDeep } from "./json.ts";

interface Node {
  value: Json;
  children?: Map<string, Node>;
}

function childOf(node: Node, name: string): Node {
  node.children ??= new Map();
  const child = node.children.get(name) ?? { value: null };
  node.children.set(name, child);
  return child;
}

function merge(node: Node, value: Json): void {
  node.value = value;
  if (!(value instanceof Map || Array.isArray(value))) return;
  for (const [name, item] of value.entries()) merge(childOf(node, String(name)), item);
}

function membersOf({ children = new Map() }: Node): JsonObject {
  return new Map([...children].map(([name, child]): [string, Json] => [name, valueOf(child)]));
}

function valueOf(node: Node): Json {
  if (!node.children) return node.value;
  const members = membersOf(node);
  const items = Array.from({ length: members.size }, (_, index) => members.get(String(index)));
  return items.every((item) => item !== undefined) ? items : members;
}

/**
 * Splits keys into a tree, and merges their values into it in order. Children beat a value, and
 * below the root, children named `0` to `n-1` make an array.
 */
export function nest(flat: JsonObject, separator: string): JsonObject {
  const root: Node = { value: null };
  for (const [key, value] of flat) {
    const path = key.split(separator);
    if (path.length > MAX_DEPTH) throw tooDeep(key);
    merge(path.reduce(childOf, root), value);
  }
  return membersOf(root);
}

/** What a tree holds at a path. */
export function lookUp(tree: Json, path: readonly string[]): Json | undefined {
  return path.reduce<Json | undefined>((node, name) => {
    if (node instanceof Map) return node.get(name);
    return Array.isArray(node) ? node[Number(name)] : undefined;
  }, tree);
}
