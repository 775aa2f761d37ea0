import { spend } from "./budget.ts";
import { regex, search } from "./regex.ts";

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const ATOM = /^(?:\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\[pP]\{\w+\}|\\.|.)/su;
const REPEAT = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})\??/;
/** How far past its minimum an open repeat may go. */
const OPEN_REPEAT = 10;

type Draw = () => string;

/** A random string that a regular expression matches. Classes draw from printable ASCII. */
export function randomMatch(pattern: string, random: () => number): string {
  regex(pattern);
  let rest = pattern;
  const take = (token: RegExp): RegExpExecArray | null => {
    const found = token.exec(rest);
    rest = rest.slice(found?.[0].length ?? 0);
    return found;
  };
  const below = (count: number): number => Math.floor(random() * count);
  const atom = (): Draw => {
    if (take(/^\((?:\?(?:[a-zA-Z-]*:|P?<\w+>))?/)) {
      const inner = choice();
      take(/^\)/);
      return inner;
    }
    if (take(/^(?:[$^]|\\[AbBz])/)) return () => "";
    const text = take(ATOM)?.[0] ?? "";
    const chars = /^[[\\.]/.test(text) ? PRINTABLE.filter((char) => search(text, char)) : [text];
    if (chars.length === 0) throw new Error(`${text} matches no printable character`);
    return () => chars[below(chars.length)] ?? "";
  };
  const repeated = (): Draw => {
    const draw = atom();
    const [, sign, from = "1", comma, to] = take(REPEAT) ?? [];
    const min = sign ? Number(sign === "+") : Number(from);
    const max = sign === "?" ? 1 : to ? Number(to) : sign || comma ? min + OPEN_REPEAT : min;
    return () => {
      spend(5 * (max + 1));
      return Array.from({ length: min + below(max - min + 1) }, draw).join("");
    };
  };
  const choice = (): Draw => {
    const options: Draw[][] = [[]];
    while (rest && !rest.startsWith(")")) {
      if (take(/^\|/)) options.push([]);
      else options.at(-1)?.push(repeated());
    }
    return () => (options[below(options.length)] ?? []).map((draw) => draw()).join("");
  };
  return choice()();
}
