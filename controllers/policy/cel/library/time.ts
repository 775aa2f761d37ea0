import { spend } from "../../values/budget.ts";
import { decimal, parseDuration } from "../../values/duration.ts";
import { memo } from "../../values/memo.ts";
import { NANO } from "../../values/quantity.ts";
import { parseTime, toCron } from "../../values/time.ts";
import { def, invalid, type Overload } from "../overloads.ts";
import { Box, DURATION, int, TIMESTAMP, type Value } from "../values.ts";

const MILLI = 1_000_000n;
const DAY_MS = 86_400_000;

function timestamp(nanos: bigint): Value {
  if (nanos < -62_135_596_800n * NANO || nanos >= 253_402_300_800n * NANO)
    throw new Error("the timestamp is out of range");
  return new Box(TIMESTAMP, nanos);
}

function duration(nanos: bigint): Value {
  if (BigInt.asIntN(64, nanos) !== nanos) throw new Error("the duration is out of range");
  return new Box(DURATION, nanos);
}

/** The remainder that is never negative, as times before 1970 need. */
const past = (nanos: bigint, unit: bigint): bigint => ((nanos % unit) + unit) % unit;
const msOf = (nanos: bigint): number => Number((nanos - past(nanos, MILLI)) / MILLI);

export function parseTimestamp(text: string): bigint {
  spend(200);
  const [fraction = "", digits = ""] = /\.(\d+)/.exec(text) ?? [];
  return (
    BigInt(parseTime(text.replace(fraction, "")).ms) * MILLI +
    BigInt(digits.slice(0, 9).padEnd(9, "0"))
  );
}

export function timestampText(nanos: bigint): string {
  return `${new Date(msOf(nanos)).toISOString().slice(0, 19)}${decimal(past(nanos, NANO), NANO).slice(1)}Z`;
}

export const durationText = (nanos: bigint): string => `${decimal(nanos, NANO)}s`;

const zoneNamed = memo((timeZone) => {
  spend(10_000);
  return new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
});

/** A date whose UTC fields are what a clock in the zone shows. */
function inZone(nanos: bigint, zone: string): Date {
  spend(200);
  const offset = /^[+-]?\d\d:\d\d$/.test(zone) ? zone : zoneNamed(zone).format(msOf(nanos));
  const [, sign, hours = 0, minutes = 0] = /([+-]?)(\d\d):(\d\d)/.exec(offset) ?? [];
  return new Date(
    msOf(nanos) + (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000,
  );
}

const FIELDS: Record<string, (date: Date) => number> = {
  FullYear: (date) => date.getUTCFullYear(),
  Month: (date) => date.getUTCMonth(),
  Date: (date) => date.getUTCDate(),
  DayOfMonth: (date) => date.getUTCDate() - 1,
  DayOfWeek: (date) => date.getUTCDay(),
  DayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  Hours: (date) => date.getUTCHours(),
  Minutes: (date) => date.getUTCMinutes(),
  Seconds: (date) => date.getUTCSeconds(),
  Milliseconds: (date) => date.getUTCMilliseconds(),
};

const UNITS = { Hours: 3600n * NANO, Minutes: 60n * NANO, Seconds: NANO, Milliseconds: MILLI };

export const TIME: Overload[] = [
  def("timestamp", ["timestamp"], timestamp),
  def("timestamp", ["string"], (text) => timestamp(parseTimestamp(text))),
  def("timestamp", ["int"], (seconds) => timestamp(seconds * NANO)),
  def("duration", ["duration"], duration),
  def("duration", ["string"], (text) =>
    duration(parseDuration(text) ?? invalid(text, "a duration")),
  ),
  def("int", ["timestamp"], (nanos) => int((nanos - past(nanos, NANO)) / NANO)),
  def("int", ["duration"], int),
  def("string", ["timestamp"], timestampText),
  def("string", ["duration"], durationText),
  def("+", ["timestamp", "duration"], (a, b) => timestamp(a + b)),
  def("+", ["duration", "timestamp"], (a, b) => timestamp(a + b)),
  def("+", ["duration", "duration"], (a, b) => duration(a + b)),
  def("-", ["timestamp", "duration"], (a, b) => timestamp(a - b)),
  def("-", ["timestamp", "timestamp"], (a, b) => duration(a - b)),
  def("-", ["duration", "duration"], (a, b) => duration(a - b)),
  ...Object.entries(FIELDS).flatMap(([name, read]) => [
    def(`.get${name}`, ["timestamp"], (nanos) => read(new Date(msOf(nanos)))),
    def(`.get${name}`, ["timestamp", "string"], (nanos, zone) => read(inZone(nanos, zone))),
  ]),
  ...Object.entries(UNITS).map(([name, unit]) =>
    def(`.get${name}`, ["duration"], (nanos) => int(nanos / unit)),
  ),
].flat();

export const KYVERNO_TIME: Overload[] = [
  // In whole seconds, or a synchronized object that holds the time would never be up to date.
  def("time.now", [], ({ subject }) =>
    timestamp(BigInt(Math.floor(subject.world.now() / 1000)) * NANO),
  ),
  def("time.truncate", ["timestamp", "duration"], (at, step) =>
    timestamp(step > 0n ? at - past(at, step) : at),
  ),
  def("time.toCron", ["timestamp"], (at) => toCron({ ms: msOf(at), offsetMinutes: 0 })),
].flat();
