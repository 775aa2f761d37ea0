import { overNames, rootOf } from "../jmespath/compile.ts";
import { spend, spendText } from "../values/budget.ts";
import { isMap, type Json, type JsonMap, put, toText } from "../values/json.ts";
import type { Scope } from "./scope.ts";

export type Template<T = Json> = (scope: Scope) => T;

/** Text, or a variable whose expression is itself made of parts. */
type Part = string | Part[];

const MAX_NESTING = 8;

/** Splits text at its `{{ }}`. Braces that never close are text. */
function partsOf(text: string): Part[] {
  const open: { parts: Part[]; braces: number }[] = [];
  let current = { parts: [] as Part[], braces: 0 };
  const add = (part: Part): void => {
    const last = current.parts.at(-1);
    if (typeof part === "string" && typeof last === "string")
      current.parts[current.parts.length - 1] = last + part;
    else current.parts.push(part);
  };
  const token = /\\\{\{|\{\{(?!\{)|[^\\{}]+|./gs;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const [piece] = found;
    const closing = piece === "}" && current.braces === 0 && text[token.lastIndex] === "}";
    const outer = closing ? open.pop() : undefined;
    if (outer) {
      const { parts } = current;
      current = outer;
      add(parts);
      token.lastIndex++;
    } else if (piece === "{{") {
      if (open.push(current) > MAX_NESTING)
        throw new Error(`variables nest over ${MAX_NESTING} deep`);
      current = { parts: [], braces: 0 };
    } else {
      if (piece === "{") current.braces++;
      if (piece === "}" && current.braces > 0) current.braces--;
      add(piece === "\\{{" ? "{{" : piece);
    }
  }
  return [...open, current].flatMap(({ parts }, depth) => (depth > 0 ? ["{{", ...parts] : parts));
}

/** How a value goes into longer text. */
type Show = (value: Json) => string;

function joined(parts: Part[], path: readonly Step[]): (scope: Scope, show?: Show) => string {
  const pieces = parts.map((part) => (typeof part === "string" ? part : variable(part, path)));
  return (scope, show = toText) => {
    let text = "";
    for (const piece of pieces) text += typeof piece === "string" ? piece : show(piece(scope));
    spendText(text.length);
    return text;
  };
}

type Step = string | number;

/** `@`, where it begins an expression or is a function's first argument, is the value at this path. */
function withCurrent(expression: string, path: readonly Step[]): string {
  if (path.length === 0 || !expression.includes("@")) return expression;
  const steps = path.map((step) =>
    typeof step === "number"
      ? `[${step}]`
      : `.${JSON.stringify(step.replace(/^[+=X^<]?\((.*)\)$/, "$1"))}`,
  );
  const topLevel = /^((?:\w+\(|\s|,|'[^']*'|`[^`]*`)*)@/;
  return expression.replace(
    topLevel,
    (_, lead) => `${lead}(target || request.object)${steps.join("")}`,
  );
}

function variable(parts: Part[], path: readonly Step[]): Template {
  const clean = (text: string): string => withCurrent(text.replace(/^-/, "").trim(), path);
  const [only] = parts;
  const fixed = parts.length === 1 && typeof only === "string" ? clean(only) : undefined;
  const compiled = fixed === undefined ? undefined : overNames(fixed);
  const source = joined(parts, path);
  return (scope) => {
    const text = fixed ?? clean(source(scope));
    const run =
      scope.subject.request.operation === "DELETE"
        ? overNames(text.replaceAll("request.object", "request.oldObject"))
        : (compiled ?? overNames(text));
    const value = run(scope);
    if (value !== undefined) return value;
    const root = rootOf(text);
    // A default would only hide a misspelt name.
    if (root !== undefined && scope.get(root) === undefined)
      throw new Error(`{{ ${text} }}: there is no variable ${root}`);
    throw new Error(`{{ ${text} }} names a key that does not exist; give a default with ||`);
  };
}

/** The expressions in a text's `{{ }}` that are known before it runs. */
export function fixedVariables(text: string): string[] {
  const within = (parts: Part[]): string[] =>
    parts.flatMap((part) => {
      if (typeof part === "string") return [];
      const [only] = part;
      return part.length === 1 && typeof only === "string"
        ? only.replace(/^-/, "").trim()
        : within(part);
    });
  return text.includes("{{") ? within(partsOf(text)) : [];
}

export function hasVariables(value: Json | undefined): boolean {
  return JSON.stringify(value ?? null).includes("{{");
}

/** Text with its variables filled in. */
export function textTemplate(text = ""): (scope: Scope, show?: Show) => string {
  return text.includes("{{") ? joined(partsOf(text), []) : () => text;
}

/**
 * A value with the variables in its strings and keys filled in. Only the policy's own text is
 * searched for variables, so `{{ }}` that arrives in data stays text. `path` is given for a value
 * that is shaped like the object, and gives `{{ @ }}` its meaning.
 */
export function template(value: Json, path?: readonly Step[]): Template {
  if (!hasVariables(value)) return () => value;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => template(item, path && [...path, index]));
    return (scope) => {
      spend(items.length);
      return items.map((item) => item(scope));
    };
  }
  if (isMap(value)) {
    const pairs = Object.entries(value).map(
      ([key, item]) => [textTemplate(key), template(item, path && [...path, key])] as const,
    );
    return (scope) => {
      spend(pairs.length);
      const map: JsonMap = {};
      for (const [key, item] of pairs) put(map, key(scope), item(scope));
      return map;
    };
  }
  const parts = partsOf(toText(value));
  const [only] = parts;
  const alone = parts.length === 1 && Array.isArray(only);
  return alone ? variable(only, path ?? []) : joined(parts, path ?? []);
}

/** A bare expression, which may hold variables. It gives `undefined` for a missing key. */
export function expression<T>(text: string, compile: (text: string) => T): Template<T> {
  if (!text.includes("{{")) {
    const compiled = compile(text);
    return () => compiled;
  }
  const source = textTemplate(text);
  return (scope) => compile(source(scope));
}
