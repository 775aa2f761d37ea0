import { Abort, spend } from "../values/budget.ts";
import { SourceError } from "./lexer.ts";
import type { Activation, Program } from "./overloads.ts";
import type { Call, Node } from "./parser.ts";
import {
  entriesOf,
  isOptional,
  mapOf,
  noOverload,
  optional,
  order,
  typeOf,
  type Value,
} from "./values.ts";

/** Holds a loop's variable. Evaluation is synchronous and never recursive, so one is enough. */
export interface Cell {
  value: Value;
}

/** Compiles a node, with more variables in scope. */
type Build = (node: Node, variables?: [string, Cell][]) => Program;

export function asBool(value: Value): boolean {
  if (typeof value === "boolean") return value;
  throw new Error(`expected a bool, found ${typeOf(value)}`);
}

/** An error that `&&`, `||`, `all` or `exists` holds back, in case another operand decides. */
export function deferred(error: unknown): unknown {
  if (error instanceof Abort) throw error;
  spend(100);
  return error;
}

/** A loop's range. With one variable it is given the items of a list, or the keys of a map. */
interface Range {
  size: number;
  /** Sets the variables for one turn, and returns the first. */
  enter(index: number): Value;
}

type Loop = (range: Range, activation: Activation, body: Program, filter?: Program) => Value;

function turns(
  range: Range,
  activation: Activation,
  body: Program,
  filter?: Program,
): [Value, Value][] {
  const results: [Value, Value][] = [];
  for (let index = 0; index < range.size; index++) {
    const first = range.enter(index);
    if (!filter || asBool(filter(activation))) results.push([first, body(activation)]);
  }
  return results;
}

function quantifier(decisive: boolean): Loop {
  return (range, activation, body) => {
    let failure: unknown;
    for (let index = 0; index < range.size; index++) {
      range.enter(index);
      try {
        if (asBool(body(activation)) === decisive) return decisive;
      } catch (error) {
        const held = deferred(error);
        failure ??= held;
      }
    }
    if (failure) throw failure;
    return !decisive;
  };
}

const existsOne: Loop = (...args) => turns(...args).filter(([, held]) => asBool(held)).length === 1;
const transform: Loop = (...args) => turns(...args).map(([, value]) => value);

function entriesIn([, map]: [Value, Value]): [Value, Value][] {
  if (typeOf(map) !== "map") throw noOverload("transformMapEntry", map);
  return entriesOf(map);
}

function sortedByKey(pairs: [Value, Value][]): Value {
  spend(pairs.length * 10);
  return pairs.sort(([, a], [, b]) => order(a, b)).map(([item]) => item);
}

/** By name and number of arguments: how many of them are variables, and the loop. */
const LOOPS = new Map<string, readonly [variables: number, Loop]>([
  ["all/2", [1, quantifier(false)]],
  ["all/3", [2, quantifier(false)]],
  ["exists/2", [1, quantifier(true)]],
  ["exists/3", [2, quantifier(true)]],
  ["exists_one/2", [1, existsOne]],
  ["exists_one/3", [2, existsOne]],
  ["existsOne/3", [2, existsOne]],
  ["map/2", [1, transform]],
  ["map/3", [1, transform]],
  [
    "filter/2",
    [1, (...args) => turns(...args).flatMap(([item, keep]) => (asBool(keep) ? [item] : []))],
  ],
  ["sortBy/2", [1, (...args) => sortedByKey(turns(...args))]],
  ...[3, 4].flatMap((count): [string, [number, Loop]][] => [
    [`transformList/${count}`, [2, transform]],
    [`transformMap/${count}`, [2, (...args) => mapOf(turns(...args))]],
    [`transformMapEntry/${count}`, [2, (...args) => mapOf(turns(...args).flatMap(entriesIn))]],
  ]),
]);

function declare(node: Node): [string, Cell] {
  if (node.type !== "name") throw new SourceError("expected the name of a variable", node.at);
  return [node.name, { value: null }];
}

function loop(
  { name, args, size }: Call,
  source: Program,
  count: number,
  run: Loop,
  build: Build,
): Program {
  const variables = args.slice(0, count).map(declare);
  const [first, second] = variables.map(([, cell]) => cell) as [Cell, Cell?];
  const [body, filter] = args
    .slice(count)
    .map((arg) => build(arg, variables))
    .reverse() as [Program, Program?];
  // A turn is paid for by the length of its body, so that nothing inside need count itself.
  const cost = 1 + size / 4;
  let items: Value[] = [];
  let keys: Value[] | undefined;
  const range: Range = {
    size: 0,
    enter(index) {
      spend(cost);
      const item = items[index] ?? null;
      first.value = keys ? (keys[index] ?? null) : second ? index : item;
      if (second) second.value = item;
      return first.value;
    },
  };
  return (activation) => {
    const collection = source(activation);
    if (Array.isArray(collection)) {
      items = collection;
      keys = undefined;
    } else if (typeOf(collection) === "map") {
      const entries = entriesOf(collection);
      keys = entries.map(([key]) => key);
      items = entries.map(([, value]) => value);
    } else throw noOverload(name, collection);
    range.size = items.length;
    return run(range, activation, body, filter);
  };
}

/** The calls that bind a variable. `undefined` for any other. */
export function macro(call: Call, build: Build): Program | undefined {
  const { name, target, args } = call;
  const [first, second, third] = args;
  if (!target || !first || !second) return undefined;
  const found = LOOPS.get(`${name}/${args.length}`);
  if (found) return loop(call, build(target), ...found, build);
  const binds =
    name === "bind" && target.type === "name" && target.name === "cel" && args.length === 3;
  if (!binds && !(/^opt(Flat)?Map$/.test(name) && args.length === 2)) return undefined;
  const [variable, cell] = declare(first);
  const [source, body] = [
    build(third ? second : target),
    build(third ?? second, [[variable, cell]]),
  ];
  return (activation) => {
    const value = source(activation);
    if (binds) {
      cell.value = value;
      return body(activation);
    }
    if (!isOptional(value)) throw noOverload(name, value);
    if (value.value === undefined) return value;
    cell.value = value.value;
    return name === "optMap" ? optional(body(activation)) : body(activation);
  };
}
