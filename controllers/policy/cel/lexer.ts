import { bytes, double, uint, type Value } from "./values.ts";

export type Token = { at: number; text: string } & (
  | { type: "symbol" | "name" | "quoted" | "end" }
  | { type: "literal"; value: Value }
  /** Its range is checked once its sign is known. */
  | { type: "int"; value: bigint }
);

/** A mistake in an expression, at an offset in its text. */
export class SourceError extends Error {
  readonly at: number;

  constructor(message: string, at: number) {
    super(message);
    this.at = at;
  }
}

const SPACE = /(?:[ \t\n\f\r]+|\/\/[^\n]*)*/y;
const QUOTE = /([bB]?)([rR]?)("""|'''|"|')/y;
const DOUBLE = /\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y;
const INTEGER = /(0[xX][0-9a-fA-F]{1,64}|\d{1,64})([uU]?)/y;
const NAME = /[A-Za-z_]\w*/y;
const QUOTED_NAME = /`([\w./ -]+)`/y;
const SYMBOL = /[<>=!]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]/y;
const ESCAPE =
  /\\(?:([abfnrtv"'`\\?])|[xX]([\da-fA-F]{2})|([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;
const CONTROLS: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const WORDS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function tokenize(source: string): Token[] {
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const found = pattern.exec(source);
    if (found) position = pattern.lastIndex;
    return found;
  };

  const readString = (binary: boolean, raw: boolean, quote: string, at: number): Value => {
    const encoded = (char: string): string =>
      binary ? Buffer.from(char).toString("latin1") : char;
    let text = "";
    while (!source.startsWith(quote, position)) {
      const char = String.fromCodePoint(source.codePointAt(position) ?? 10);
      if (position >= source.length || (quote.length === 1 && /[\r\n]/.test(char)))
        throw new SourceError("the string is not closed", at);
      if (raw || char !== "\\") {
        text += encoded(char);
        position += char.length;
        continue;
      }
      const [found, simple, hex, octal, short, long] = take(ESCAPE) ?? [];
      const code = octal ? parseInt(octal, 8) : parseInt(hex ?? short ?? long ?? "0", 16);
      if (
        !found ||
        code > 0x10ffff ||
        (code >= 0xd800 && code < 0xe000) ||
        (binary && (short ?? long))
      )
        throw new SourceError(
          "this is not an escape sequence; write a backslash as \\\\",
          position,
        );
      text += simple ? (CONTROLS[simple] ?? simple) : String.fromCodePoint(code);
    }
    position += quote.length;
    return binary ? bytes(Buffer.from(text, "latin1")) : text;
  };

  const next = (): Token => {
    take(SPACE);
    const at = position;
    const literal = (value: Value): Token => ({
      type: "literal",
      at,
      text: source.slice(at, position),
      value,
    });
    if (at >= source.length) return { type: "end", at, text: "the end" };
    const [, binary, raw, quote] = take(QUOTE) ?? [];
    if (quote) return literal(readString(Boolean(binary), Boolean(raw), quote, at));
    const [fraction] = take(DOUBLE) ?? [];
    if (fraction) return literal(double(Number(fraction)));
    const [, digits, unsigned] = take(INTEGER) ?? [];
    if (digits)
      return unsigned
        ? literal(uint(BigInt(digits)))
        : { type: "int", at, text: digits, value: BigInt(digits) };
    const [name] = take(NAME) ?? [];
    if (name && WORDS.has(name)) return literal(WORDS.get(name) ?? null);
    if (name) return { type: name === "in" ? "symbol" : "name", at, text: name };
    const [, quoted] = take(QUOTED_NAME) ?? [];
    if (quoted) return { type: "quoted", at, text: quoted };
    const [symbol] = take(SYMBOL) ?? [];
    if (symbol) return { type: "symbol", at, text: symbol };
    throw new SourceError(`unexpected ${source[at]}`, at);
  };

  const tokens = [next()];
  while (tokens.at(-1)?.type !== "end") tokens.push(next());
  return tokens;
}
