import { expect, test } from "vitest";
import { missedCleanups, overlaps } from "./checker.ts";
import type { Line } from "./operator.ts";

/** The lines of one run of the key `a`, in process `pid`. */
function run(pid: number, events: Partial<Record<Line["event"], number>>): Line[] {
  return Object.entries(events).map(
    ([event, at]) =>
      ({ event, at, pid, run: `${pid}.0`, name: "a", uid: "u", aborted: false }) as Line,
  );
}

const second = run(2, { start: 2000, wrote: 2500, end: 2600 });
const frozen = [{ what: "freeze", pid: 1, from: 1100, to: 3000, breaksLocks: true }];

test("the checker tells an overlap that a fault explains from one that it does not", () => {
  expect(overlaps([...run(1, { start: 1000, end: 1900 }), ...second], [])).toEqual([]);
  expect(
    overlaps(
      [...run(1, { start: 1000 }), ...second],
      [{ what: "kill", pid: 1, from: 1500, to: 1500 }],
    ),
  ).toEqual([]);
  expect(
    overlaps([...run(1, { start: 1000, refused: 3000, end: 3001 }), ...second], frozen),
  ).toEqual([]);
  expect(overlaps([...run(1, { start: 1000, end: 2100 }), ...second], [])).toEqual([
    expect.stringContaining("no fault"),
  ]);
  expect(overlaps([...run(1, { start: 1000, wrote: 3000, end: 3001 }), ...second], frozen)).toEqual(
    [expect.stringContaining("both wrote")],
  );
});

test("the checker notices an object that went without its cleanup", () => {
  expect(missedCleanups(second, new Set())).toHaveLength(1);
  expect(missedCleanups(second, new Set(["u"]))).toEqual([]);
  expect(missedCleanups([...second, ...run(2, { cleaned: 2700 })], new Set())).toEqual([]);
});
