import { spend } from "../../values/budget.ts";
import { def, type Overload } from "../overloads.ts";
import { contains, equals, optional, order, type Value } from "../values.ts";
import { CORE } from "./core.ts";
import { TIME } from "./time.ts";

const ADDITIONS = [...CORE, ...TIME].filter(({ name }) => name === "+");

/** The item that sorts first, or with a `sign` of -1, last. */
export function extreme(list: Value[], sign: number): Value {
  if (list.length === 0) throw new Error("the list is empty");
  spend(list.length);
  return list.reduce((best, item) => (sign * order(item, best) < 0 ? item : best));
}

function flatten(list: Value[], depth: number): Value[] {
  if (depth < 0) throw new Error("flatten() needs a depth of 0 or more");
  spend(list.length * 2);
  return list.flatMap((item) =>
    Array.isArray(item) && depth > 0 ? flatten(item, depth - 1) : [item],
  );
}

const covers = (a: Value[], b: Value[]): boolean => b.every((item) => contains(a, item));

export const LISTS: Overload[] = [
  def(".indexOf", ["list", "any"], (list, sought) =>
    list.findIndex((item) => equals(item, sought)),
  ),
  def(".lastIndexOf", ["list", "any"], (list, sought) =>
    list.findLastIndex((item) => equals(item, sought)),
  ),
  def(".isSorted", ["list"], (list) =>
    list.every((item, i) => i === 0 || order(list[i - 1] ?? null, item) <= 0),
  ),
  def(".min", ["list"], (list) => extreme(list, 1)),
  def(".max", ["list"], (list) => extreme(list, -1)),
  def(".sum", ["list"], (list, activation) =>
    list.slice(1).reduce((total, item) => {
      for (const addition of ADDITIONS) {
        const sum = addition.call([total, item], activation);
        if (sum !== undefined) return sum;
      }
      throw new Error("sum() needs numbers or durations of one type");
    }, list[0] ?? 0),
  ),
  def(".first", ["list"], (list) => optional(list[0])),
  def(".last", ["list"], (list) => optional(list.at(-1))),
  def(".reverse", ["list"], (list) => list.toReversed()),
  def(".flatten", ["list"], (list) => flatten(list, 1)),
  def(".flatten", ["list", "index"], (list, depth) => flatten(list, depth)),
  def(".sort", ["list"], (list) => {
    spend(list.length * 10);
    return list.toSorted(order);
  }),
  def(".distinct", ["list"], (list) => {
    const kept: Value[] = [];
    for (const item of list) if (!contains(kept, item)) kept.push(item);
    return kept;
  }),
  def(".slice", ["list", "index", "index"], (list, from, to) => {
    if (from < 0 || from > to || to > list.length)
      throw new Error(`index out of range: ${from} to ${to}`);
    return list.slice(from, to);
  }),
  def("lists.range", ["index"], (length) => {
    spend(Math.max(length, 0) * 2);
    return Array.from({ length }, (_, index) => index);
  }),
  def("sets.contains", ["list", "list"], covers),
  def("sets.equivalent", ["list", "list"], (a, b) => covers(a, b) && covers(b, a)),
  def("sets.intersects", ["list", "list"], (a, b) => b.some((item) => contains(a, item))),
].flat();
