import fc from "fast-check";
import { expect, test } from "vitest";
import { parseWindow, phaseAt } from "../../controllers/registrar/window.ts";

const MINUTE = 60_000;

test.each([
  ["220000+0100,230000+0100", "20:57", false, 3],
  ["220000+0100,230000+0100", "21:00", true, 55],
  ["220000+0100,230000+0100", "21:55", false, 23 * 60 + 5],
  ["220000+0100,230000+0100", "21:56", false, 23 * 60 + 4],
  ["230000+0000,010000+0000", "00:10", true, 45],
  ["183000-0530,200000-0530", "00:00", true, 85],
])("in %s at %s UTC, allowed is %s for %i more minutes", (text, time, allowed, minutes) => {
  const phase = phaseAt(parseWindow(text)!, Date.parse(`2027-03-04T${time}:00Z`));
  expect(phase).toEqual({ allowed, changesInMs: minutes * MINUTE });
});

test.each(["100000+0000,100500+0000", "100000+0000,100000+0000"])("%s never opens", (text) => {
  expect(phaseAt(parseWindow(text)!, Date.parse("2027-03-04T10:00:00Z"))).toEqual({
    allowed: false,
  });
});

test.each([
  "",
  "220000+0100",
  "22:00,23:00",
  "250000+0100,230000+0100",
  "220000Z,230000Z",
  "220000+0100,230000+0100,",
])("%j is malformed", (text) => {
  expect(parseWindow(text)).toBeUndefined();
});

test("the phase flips exactly when the requeue is due", () => {
  const windows = fc.record({
    beginMs: fc.nat(86_399_999),
    lengthMs: fc.integer({ min: 6 * MINUTE, max: 86_399_999 }),
  });
  fc.assert(
    fc.property(windows, fc.integer({ min: 1e12, max: 2e12 }), (window, now) => {
      const { allowed, changesInMs } = phaseAt(window, now);
      expect(phaseAt(window, now + changesInMs! - 1).allowed).toBe(allowed);
      expect(phaseAt(window, now + changesInMs!).allowed).toBe(!allowed);
    }),
    { seed: 1 },
  );
});
