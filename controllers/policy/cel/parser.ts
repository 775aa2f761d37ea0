import { SourceError, type Token, tokenize } from "./lexer.ts";
import { int, type Value } from "./values.ts";

/** An item of a list, or an entry of a map, which `?` leaves out when it has no value. */
export interface Item {
  key?: Node;
  value: Node;
  optional: boolean;
}

export type Node = { at: number } & (
  | { type: "literal"; value: Value }
  | { type: "name"; name: string }
  | { type: "select"; from: Node; field: string; optional: boolean }
  | { type: "index"; from: Node; index: Node; optional: boolean }
  /** Operators too, named by their symbol. */
  | { type: "call"; name: string; target?: Node; args: Node[]; size: number }
  | { type: "list"; items: Item[] }
  /** `typeName` is set for `Object{...}` and its like. */
  | { type: "map"; items: Item[]; typeName?: string }
);

export type Call = Extract<Node, { type: "call" }>;

const MAX_LENGTH = 100_000;
const MAX_NESTING = 100;
/** Loosest first. */
const LEVELS = [
  ["||"],
  ["&&"],
  ["<", "<=", ">", ">=", "==", "!=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
];

/** `a.b.c`, if a node is nothing but that. */
export function dottedName(node: Node): string | undefined {
  if (node.type === "name") return node.name;
  const prefix = node.type === "select" && !node.optional ? dottedName(node.from) : undefined;
  return prefix && node.type === "select" ? `${prefix}.${node.field}` : undefined;
}

class Parser {
  readonly #tokens: Token[];
  #position = 0;
  #depth = 0;

  constructor(source: string) {
    this.#tokens = tokenize(source);
  }

  get #next(): Token {
    return this.#tokens[this.#position] as Token;
  }

  whole(): Node {
    const node = this.#expression();
    if (this.#next.type !== "end") throw this.#unexpected("an operator");
    return node;
  }

  #unexpected(wanted: string): SourceError {
    return new SourceError(`expected ${wanted}, found ${this.#next.text}`, this.#next.at);
  }

  #accept(...symbols: string[]): Token | undefined {
    const token = this.#next;
    if (token.type !== "symbol" || !symbols.includes(token.text)) return undefined;
    this.#position++;
    return token;
  }

  #expect(symbol: string): void {
    if (!this.#accept(symbol)) throw this.#unexpected(symbol);
  }

  #name(): string {
    const { type, text } = this.#next;
    if (type !== "name" && type !== "quoted") throw this.#unexpected("a name");
    this.#position++;
    return text;
  }

  #until<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.#accept(close)) {
      items.push(item());
      if (this.#accept(",")) continue;
      this.#expect(close);
      break;
    }
    return items;
  }

  #expression(): Node {
    if (++this.#depth > MAX_NESTING)
      throw new SourceError(`it nests over ${MAX_NESTING} deep`, this.#next.at);
    let node = this.#binary(0);
    const mark = this.#accept("?");
    if (mark) {
      const chosen = this.#binary(0);
      this.#expect(":");
      node = operation("?:", mark.at, node, chosen, this.#expression());
    }
    this.#depth--;
    return node;
  }

  #binary(level: number): Node {
    const symbols = LEVELS[level];
    if (!symbols) return this.#unary();
    let node = this.#binary(level + 1);
    for (let token = this.#accept(...symbols); token; token = this.#accept(...symbols))
      node = operation(token.text, token.at, node, this.#binary(level + 1));
    return node;
  }

  #unary(): Node {
    const sign = this.#accept("!", "-");
    if (!sign) return this.#member(this.#primary());
    const token = this.#next;
    // The smallest int has no positive twin.
    if (sign.text === "-" && token.type === "int") {
      this.#position++;
      return this.#member({ type: "literal", at: sign.at, value: int(-token.value) });
    }
    return operation(sign.text, sign.at, this.#unary());
  }

  #call(name: string, at: number, target?: Node): Node {
    const start = this.#position;
    const args = this.#until(")", () => this.#expression());
    return { type: "call", at, name, target, args, size: this.#position - start };
  }

  #member(first: Node): Node {
    for (let node = first; ; ) {
      const token = this.#accept(".", "[", "{");
      if (!token) return node;
      const optional = token.text !== "{" && this.#accept("?") !== undefined;
      const { at } = this.#next;
      if (token.text === ".") {
        const field = this.#name();
        const called = !optional && this.#accept("(");
        node = called
          ? this.#call(field, at, node)
          : { type: "select", at, from: node, field, optional };
      } else if (token.text === "[") {
        node = { type: "index", at, from: node, index: this.#expression(), optional };
        this.#expect("]");
      } else {
        const typeName = dottedName(node);
        if (!typeName) throw new SourceError("expected an operator, found {", token.at);
        const key = (): Node => ({ type: "literal", at, value: this.#name() });
        node = {
          type: "map",
          at: first.at,
          typeName,
          items: this.#until("}", () => this.#item(key)),
        };
      }
    }
  }

  #item(readKey?: () => Node): Item {
    const optional = this.#accept("?") !== undefined;
    const key = readKey?.();
    if (key) this.#expect(":");
    return { key, value: this.#expression(), optional };
  }

  #primary(): Node {
    const token = this.#next;
    const { at } = token;
    if (token.type === "literal" || token.type === "int") {
      this.#position++;
      return { type: "literal", at, value: token.type === "int" ? int(token.value) : token.value };
    }
    if (this.#accept("[")) return { type: "list", at, items: this.#until("]", () => this.#item()) };
    if (this.#accept("{"))
      return {
        type: "map",
        at,
        items: this.#until("}", () => this.#item(() => this.#expression())),
      };
    if (this.#accept("(")) {
      const inner = this.#expression();
      this.#expect(")");
      return inner;
    }
    if (!this.#accept(".") && token.type !== "name") throw this.#unexpected("a value");
    const name = this.#name();
    return this.#accept("(") ? this.#call(name, at) : { type: "name", at, name };
  }
}

function operation(name: string, at: number, ...args: Node[]): Node {
  return { type: "call", at, name, args, size: 1 };
}

export function parse(source: string): Node {
  if (source.length > MAX_LENGTH)
    throw new SourceError(`it is over ${MAX_LENGTH} characters long`, 0);
  return new Parser(source).whole();
}
