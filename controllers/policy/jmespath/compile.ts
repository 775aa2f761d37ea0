import { compile as parse } from "@jmespath-community/jmespath";
import { messageOf } from "../../../operator/index.ts";
import { spend } from "../values/budget.ts";
import { equal, getter, isMap, type Json, type JsonMap, put } from "../values/json.ts";
import { memo } from "../values/memo.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { CUSTOM } from "./custom.ts";
import { type Argument, type Chance, checkArguments, keysOf } from "./functions.ts";
import { STANDARD } from "./standard.ts";

type Node = ReturnType<typeof parse>;

/** Where the names at the top of an expression come from. */
export interface Names {
  readonly chance: Chance;
  get(name: string): Json | undefined;
}

/** Gives `undefined` when a plain path meets a map that lacks its key. */
type Step = (current: Json, names: Names) => Json | undefined;

const MAX_LENGTH = 65_536;
const FUNCTIONS = new Map(Object.entries({ ...STANDARD, ...ARITHMETIC, ...CUSTOM }));

const ORDERINGS: Record<string, (a: number, b: number) => boolean> = {
  GT: (a, b) => a > b,
  GTE: (a, b) => a >= b,
  LT: (a, b) => a < b,
  LTE: (a, b) => a <= b,
};

function truthy(value: Json | undefined): boolean {
  if (typeof value !== "object" || value === null) return value === 0 || Boolean(value);
  return (Array.isArray(value) ? value : keysOf(value)).length > 0;
}

function slice(list: Json[], node: Extract<Node, { type: "Slice" }>): Json[] {
  const step = node.step ?? 1;
  if (step === 0) throw new Error("a slice cannot have a step of 0");
  const [low, high] = step > 0 ? [0, list.length] : [-1, list.length - 1];
  const clamp = (index: number): number =>
    Math.min(Math.max(index < 0 ? index + list.length : index, low), high);
  const start = node.start === null ? (step > 0 ? low : high) : clamp(node.start);
  const stop = node.stop === null ? (step > 0 ? high : low) : clamp(node.stop);
  const length = Math.max(Math.ceil((stop - start) / step), 0);
  return Array.from({ length }, (_, index) => list[start + index * step] ?? null);
}

function projection(source: Step, each: Step, condition?: Step): Step {
  return (current, names) => {
    const list = source(current, names);
    if (!Array.isArray(list)) return null;
    spend(1 + list.length * 2);
    const results: Json[] = [];
    for (const item of list) {
      if (condition && !truthy(condition(item, names))) continue;
      const result = each(item, names) ?? null;
      if (result !== null) results.push(result);
    }
    return results;
  };
}

function call({ name, children }: Extract<Node, { type: "Function" }>, top: boolean): Step {
  const definition = FUNCTIONS.get(name);
  if (!definition) throw new Error(`there is no function ${name}()`);
  const count = definition.parameters.length;
  if (definition.variadic ? children.length < count : children.length !== count)
    throw new Error(`${name}() takes ${count} arguments, not ${children.length}`);
  const steps = children.map((child): ((current: Json, names: Names) => Argument | undefined) => {
    if (child.type !== "ExpressionReference") return build(child, top);
    const each = build(child.child, false);
    return (_, names) => (value) => each(value, names) ?? null;
  });
  return (current, names) => {
    const args = steps.map((step) => step(current, names) ?? null);
    checkArguments(name, definition, args);
    return definition.call(args, names.chance);
  };
}

/** Turns a syntax tree into closures. While `top`, fields are looked up in the names. */
function build(node: Node, top: boolean): Step {
  switch (node.type) {
    case "Field": {
      const [name, get] = [node.name, getter(node.name)];
      return top ? (_, names) => names.get(name) : (value) => (isMap(value) ? get(value) : null);
    }
    case "Subexpression":
    case "IndexExpression": {
      const left = build(node.left, top);
      const right = build(node.right, top && node.left.type === "Current");
      return (current, names) => {
        spend(1);
        const value = left(current, names);
        return value === undefined || value === null ? value : right(value, names);
      };
    }
    case "Pipe": {
      const [left, right] = [build(node.left, top), build(node.right, false)];
      return (current, names) => right(left(current, names) ?? null, names) ?? null;
    }
    case "Identity":
    case "Current":
      return (current) => current;
    case "Literal":
      return () => node.value;
    case "Index":
      return (list) => (Array.isArray(list) ? (list.at(node.value) ?? null) : null);
    case "Slice":
      return (list) => (Array.isArray(list) ? slice(list, node) : null);
    case "Projection":
      return projection(build(node.left, top), build(node.right, false));
    case "FilterProjection":
      return projection(
        build(node.left, top),
        build(node.right, false),
        build(node.condition, false),
      );
    case "ValueProjection": {
      const left = build(node.left, top);
      const values: Step = (current, names) => {
        const map = left(current, names);
        return isMap(map) ? Object.values(map) : null;
      };
      return projection(values, build(node.right, false));
    }
    case "Flatten": {
      const child = build(node.child, top);
      return (current, names) => {
        const list = child(current, names);
        if (!Array.isArray(list)) return null;
        const flat: Json[] = [];
        for (const item of list) {
          if (!Array.isArray(item)) flat.push(item);
          else {
            spend(item.length);
            for (const inner of item) flat.push(inner);
          }
        }
        return flat;
      };
    }
    case "MultiSelectList": {
      const items = node.children.map((child) => build(child, top));
      return (current, names) => {
        spend(items.length);
        return current === null ? null : items.map((item) => item(current, names) ?? null);
      };
    }
    case "MultiSelectHash": {
      const pairs = node.children.map(({ name, value }) => [name, build(value, top)] as const);
      return (current, names) => {
        spend(pairs.length);
        const map: JsonMap = {};
        for (const [name, value] of pairs) put(map, name, value(current, names) ?? null);
        return current === null ? null : map;
      };
    }
    case "OrExpression":
    case "AndExpression": {
      const [left, right] = [build(node.left, top), build(node.right, top)];
      const decisive = node.type === "OrExpression";
      return (current, names) => {
        spend(1);
        const value = left(current, names) ?? null;
        return truthy(value) === decisive ? value : right(current, names);
      };
    }
    case "NotExpression": {
      const child = build(node.child, top);
      return (current, names) => !truthy(child(current, names));
    }
    case "Comparator": {
      const [left, right] = [build(node.left, top), build(node.right, top)];
      const [ordering, same] = [ORDERINGS[node.name], node.name === "EQ"];
      return (current, names) => {
        const [a, b] = [left(current, names) ?? null, right(current, names) ?? null];
        if (!ordering) return equal(a, b) === same;
        return typeof a === "number" && typeof b === "number" ? ordering(a, b) : null;
      };
    }
    case "Function":
      return call(node, top);
    default:
      throw new Error("arithmetic operators, `let`, `$` and `? :` are not part of the language");
  }
}

/** In a raw string the parser reads `\\` as one backslash. Policies mean two, as their regexes need. */
function keepBackslashes(text: string): string {
  return text.replace(/"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`|'(?:\\.|[^'\\])*'/gs, (token) =>
    token.startsWith("'") && token.includes("\\\\")
      ? `\`${JSON.stringify(token.slice(1, -1).replaceAll("\\'", "'")).replaceAll("`", "\\u0060")}\``
      : token,
  );
}

function treeOf(text: string): Node {
  if (text.length > MAX_LENGTH) throw new Error(`it is over ${MAX_LENGTH} characters long`);
  return parse(keepBackslashes(text), { enable_legacy_literals: true });
}

function compile(text: string, top: boolean): Step {
  spend(100 + text.length * 5);
  try {
    return build(treeOf(text), top);
  } catch (error) {
    const reason = `${messageOf(error)}${quotingAdvice(text)}`;
    throw new Error(`the expression "${text.slice(0, 200)}" is invalid: ${reason}`);
  }
}

/** A bare key with a dash or a slash reads as arithmetic, which is never what was meant. */
function quotingAdvice(text: string): string {
  const bare = text.slice(0, 1000).replace(/"[^"]*"|'[^']*'|`[^`]*`/g, "");
  const key = /\b[A-Za-z_]\w*(?:[-/]\w+)+/.exec(bare)?.[0];
  return key ? `; quote a key that has - or / in it, as in "${key}"` : "";
}

function leadOf(node: Node | undefined): string | undefined {
  if (!node) return undefined;
  if (node.type === "Field") return node.name;
  if (node.type === "Function") return leadOf(node.children[0]);
  if (node.type === "Flatten" || node.type === "NotExpression") return leadOf(node.child);
  return "left" in node ? leadOf(node.left) : undefined;
}

/** The name that an expression starts from, if it parses and has one. */
export function rootOf(text: string): string | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  spend(100 + text.length * 5);
  try {
    return leadOf(treeOf(text));
  } catch {
    return undefined;
  }
}

/** An expression over named values. It gives `undefined` for a missing key. */
export const overNames = memo((text): ((names: Names) => Json | undefined) => {
  const step = compile(text, true);
  const nothing = {};
  return (names) => step(nothing, names);
});

/** An expression over one value. */
export const overValue = memo((text): Step => compile(text, false));
