import { messageOf } from "../../../operator/index.ts";
import { spend } from "../values/budget.ts";
import { regex } from "../values/regex.ts";
import { SourceError } from "./lexer.ts";
import { type Cell, macro } from "./macros.ts";
import { type Dispatch, operator } from "./operators.ts";
import type { Activation, Overload, Program } from "./overloads.ts";
import { type Call, dottedName, type Item, type Node, parse } from "./parser.ts";
import {
  Box,
  DURATION,
  isFields,
  isOptional,
  lookUp,
  mapOf,
  noOverload,
  numberOf,
  OPTIONAL,
  optional,
  TIMESTAMP,
  typeOf,
  type Value,
} from "./values.ts";

/** All that an expression may name. Anything else is refused when it is compiled. */
export interface Environment {
  /** A name may have dots in it. */
  names: ReadonlyMap<string, Program>;
  functions: readonly Overload[];
}

/** An optional's content, with no box made for it. */
type Maybe = (activation: Activation) => Value | undefined;
type Access = Extract<Node, { type: "select" | "index" }>;

const TYPES = new Set([
  ..."bool bytes double int list map null_type string type uint".split(" "),
  OPTIONAL,
  TIMESTAMP,
  DURATION,
]);

/** An entry or an item, or `undefined` if there is none. */
function member(from: Value, key: Value): Value | undefined {
  if (!Array.isArray(from)) return typeOf(from) === "map" ? lookUp(from, key) : undefined;
  const index = Number(numberOf(key));
  if (!Number.isInteger(index)) throw noOverload("index", from, key);
  return from[index];
}

/** After one `?`, the rest of a chain is optional too. */
function isOptionalChain(node: Node): node is Access {
  return (
    (node.type === "select" || node.type === "index") &&
    (node.optional || isOptionalChain(node.from))
  );
}

/** Turns a syntax tree into closures. */
class Compiler {
  readonly #environment: Environment;
  readonly #locals: ReadonlyMap<string, Cell>;

  constructor(environment: Environment, locals: ReadonlyMap<string, Cell> = new Map()) {
    this.#environment = environment;
    this.#locals = locals;
  }

  build(node: Node): Program {
    spend(5);
    switch (node.type) {
      case "literal": {
        const { value } = node;
        return () => value;
      }
      case "name":
        return this.#named(node) ?? unknown(`there is no variable ${node.name}`, node);
      case "select":
      case "index":
        return this.#named(node) ?? this.#access(node);
      case "list":
      case "map":
        return this.#collection(node);
      case "call":
        return this.#call(node);
    }
  }

  #named(node: Node): Program | undefined {
    const name = dottedName(node) ?? "";
    const cell = this.#locals.get(name);
    if (cell) return () => cell.value;
    if (this.#locals.has(name.split(".")[0] ?? "")) return undefined;
    const type = new Box("type", name);
    const found = this.#environment.names.get(name) ?? (TYPES.has(name) ? () => type : undefined);
    if (!found && /^variables\.\w+$/.test(name))
      unknown(`${name} is not declared before here`, node);
    return found;
  }

  #key(node: Access): Program {
    return node.type === "index" ? this.build(node.index) : () => node.field;
  }

  /** The field to read straight from a map, if that cannot find something of the prototype's. */
  #plainField(node: Access): string | undefined {
    return node.type === "select" && !(node.field in Object.prototype) ? node.field : undefined;
  }

  #access(node: Access): Program {
    if (isOptionalChain(node)) {
      const maybe = this.#maybe(node);
      return (activation) => optional(maybe(activation));
    }
    const { from } = node as Access;
    const [source, key, field] = [this.build(from), this.#key(node), this.#plainField(node)];
    return (activation) => {
      const value = source(activation);
      const quick = field !== undefined && isFields(value) ? value[field] : undefined;
      if (quick !== undefined) return quick;
      const sought = key(activation);
      if (isOptional(value)) return optional(member(value.value ?? null, sought));
      const found = member(value, sought);
      if (found !== undefined) return found;
      const shown = typeof sought === "object" ? typeOf(sought) : String(sought);
      throw new Error(
        Array.isArray(value) ? `index out of bounds: ${shown}` : `no such key: ${shown}`,
      );
    };
  }

  /** Reads an entry that may be absent. */
  #probe(node: Access): Maybe {
    const [source, key, field] = [this.#maybe(node.from), this.#key(node), this.#plainField(node)];
    return (activation) => {
      const value = source(activation);
      if (value === undefined) return undefined;
      if (field === undefined) return member(value, key(activation));
      return isFields(value)
        ? value[field]
        : value instanceof Box
          ? member(value, field)
          : undefined;
    };
  }

  /** A plain value counts as an optional that has one: Kyverno's policies rely on that. */
  #maybe(node: Node): Maybe {
    if (isOptionalChain(node)) return this.#probe(node);
    const program = this.build(node);
    return (activation) => {
      const value = program(activation);
      return isOptional(value) ? value.value : value;
    };
  }

  #collection(node: Extract<Node, { type: "list" | "map" }>): Program {
    if (node.type === "map" && node.typeName && !/^(Object(\.|$)|JSONPatch$)/.test(node.typeName))
      unknown(`there is no type ${node.typeName}`, node);
    const valueOf = (item: Item): Maybe =>
      item.optional ? this.#maybe(item.value) : this.build(item.value);
    const items = node.items.map((item) => ({
      key: item.key && this.build(item.key),
      value: valueOf(item),
    }));
    if (node.type === "list" && node.items.every((item) => item.value.type === "literal")) {
      const constant = node.items.map(({ value }) =>
        value.type === "literal" ? value.value : null,
      );
      return () => constant;
    }
    return (activation) => {
      const entries: [Value, Value][] = [];
      for (const { key, value } of items) {
        const found = value(activation);
        if (found !== undefined) entries.push([key ? key(activation) : null, found]);
      }
      return node.type === "map" ? mapOf(entries) : entries.map(([, value]) => value);
    };
  }

  #dispatch(name: string, arity: number, node: Node): Dispatch {
    const named = this.#environment.functions.filter((overload) => overload.name === name);
    const overloads = named.filter((overload) => overload.arity === arity || overload.arity < 0);
    const shown = `${name.replace(/^\./, "")}()`;
    if (named.length === 0)
      unknown(`there is no ${name.startsWith(".") ? "method" : "function"} ${shown}`, node);
    if (overloads.length === 0) unknown(`${shown} does not take this many arguments`, node);
    return (args, activation) => {
      for (const overload of overloads) {
        const result = overload.call(args, activation);
        if (result !== undefined) return result;
      }
      throw noOverload(name, ...args);
    };
  }

  /** `has`, and the methods of optionals that are lazy or need no box. */
  #presence({ name, target, args }: Call): Program | undefined {
    const [first] = args;
    if (name === "has" && !target && first && args.length === 1) {
      if (first.type !== "select") unknown("has() needs a field, as in has(a.b)", first);
      const probe = this.#probe(first);
      return (activation) => probe(activation) !== undefined;
    }
    if (!target || !["hasValue/0", "orValue/1", "or/1"].includes(`${name}/${args.length}`))
      return undefined;
    const maybe = this.#maybe(target);
    if (!first) return (activation) => maybe(activation) !== undefined;
    const otherwise = this.build(first);
    const boxed = name === "or";
    return (activation) => {
      const value = maybe(activation);
      return value === undefined ? otherwise(activation) : boxed ? optional(value) : value;
    };
  }

  #call(node: Call): Program {
    const special =
      this.#presence(node) ??
      macro(node, (inner, variables = []) =>
        new Compiler(this.#environment, new Map([...this.#locals, ...variables])).build(inner),
      );
    if (special) return special;
    const { target, args } = node;
    const prefix = (target && dottedName(target)) ?? "";
    const qualified = `${prefix}.${node.name}`;
    const isNamespace =
      prefix &&
      !this.#locals.has(prefix) &&
      this.#environment.functions.some(({ name }) => name === qualified);
    const receiver = target && !isNamespace ? [target] : [];
    const name = isNamespace ? qualified : target ? `.${node.name}` : node.name;
    const operands = [...receiver, ...args].map((arg) => this.build(arg));
    const overloads = (): Dispatch => this.#dispatch(name, operands.length, node);
    const pattern = args.at(-1);
    if (node.name === "matches" && pattern?.type === "literal" && typeof pattern.value === "string")
      regex(pattern.value);
    const quick = operator(name, operands, overloads);
    if (quick) return quick;
    const dispatch = overloads();
    return (activation) =>
      dispatch(
        operands.map((operand) => operand(activation)),
        activation,
      );
  }
}

function unknown(message: string, node: Node): never {
  throw new SourceError(message, node.at);
}

/** @throws an error that gives the line and column of the mistake. */
export function compileExpression(source: string, environment: Environment): Program {
  try {
    return new Compiler(environment).build(parse(source));
  } catch (error) {
    const lines = error instanceof SourceError ? source.slice(0, error.at).split("\n") : undefined;
    const place = lines ? `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ` : "";
    throw new Error(place + messageOf(error), { cause: error });
  }
}
