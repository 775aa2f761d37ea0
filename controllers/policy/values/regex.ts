import { RE2JS } from "re2js";
import { Abort, spend, spendText } from "./budget.ts";
import { memo } from "./memo.ts";

const MAX_LENGTH = 4096;
const MAX_PROGRAM = 20_000;

/** Compiles RE2, whose matching takes linear time. */
export const regex = memo((pattern): RE2JS => {
  if (pattern.length > MAX_LENGTH)
    throw new Abort(`a regular expression is over ${MAX_LENGTH} characters`);
  spend(1000 + pattern.length * 50);
  const compiled = RE2JS.compile(pattern);
  spend(compiled.programSize() * 20);
  if (compiled.programSize() > MAX_PROGRAM) throw new Abort("a regular expression is too complex");
  return compiled;
});

function paidFor(pattern: string, text: string): RE2JS {
  const compiled = regex(pattern);
  spend(5 + (text.length * compiled.programSize()) / 16);
  return compiled;
}

export function search(pattern: string, text: string): boolean {
  return paidFor(pattern, text).test(text);
}

interface Match {
  start: number;
  end: number;
  group(this: void, name: string): string;
}

/** Every match in turn. As in Go, an empty match straight after another does not count. */
export function* findAll(pattern: string, text: string): Generator<Match> {
  const matcher = paidFor(pattern, text).matcher(text);
  const group = (name: string): string => {
    if (!/^\d+$/.test(name))
      return (Object.hasOwn(matcher.getNamedGroups(), name) && matcher.group(name)) || "";
    return (Number(name) <= matcher.groupCount() && matcher.group(Number(name))) || "";
  };
  for (let last = -1; matcher.find(); last = matcher.end()) {
    // Finding one match may read all that is left of the text.
    spend(20 + (text.length - matcher.end()) / 16);
    if (matcher.end() !== last) yield { start: matcher.start(), end: matcher.end(), group };
  }
}

/** Unless `literal`, `$1`, `${1}` and `$name` in the replacement stand for groups. */
export function replaceAll(
  pattern: string,
  text: string,
  replacement: string,
  literal: boolean,
): string {
  let [result, from] = ["", 0];
  for (const { start, end, group } of findAll(pattern, text)) {
    const expand = (_: string, braced?: string, bare?: string): string => {
      const value = braced || bare ? group(braced ?? bare ?? "") : "$";
      spendText(value.length);
      return value;
    };
    spendText(replacement.length);
    result += text.slice(from, start);
    result += literal ? replacement : replacement.replace(/\$(?:\{(\w+)\}|(\w+)|\$)/g, expand);
    from = end;
  }
  spendText(result.length);
  return result + text.slice(from);
}
