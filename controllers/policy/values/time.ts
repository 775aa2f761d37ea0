/** An instant, and the offset from UTC that it was written with. */
export interface Time {
  ms: number;
  offsetMinutes: number;
}

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const RFC_3339 = "2006-01-02T15:04:05Z07:00";

/** What each token of a Go layout matches, longest token first. */
const TOKENS: readonly (readonly [token: string, field: string, pattern: string])[] = [
  ["January", "month", "[A-Za-z]{3,9}"],
  ["Monday", "", "[A-Za-z]{6,9}"],
  ["Z07:00", "zone", "Z|[+-]\\d\\d:\\d\\d"],
  ["-07:00", "zone", "[+-]\\d\\d:\\d\\d"],
  ["Z0700", "zone", "Z|[+-]\\d{4}"],
  ["-0700", "zone", "[+-]\\d{4}"],
  ["2006", "year", "\\d{4}"],
  ["-07", "zone", "[+-]\\d\\d"],
  ["Jan", "month", "[A-Za-z]{3}"],
  ["Mon", "", "[A-Za-z]{3}"],
  ["MST", "", "[A-Z]{3,5}"],
  ["01", "month", "\\d\\d"],
  ["02", "day", "\\d\\d"],
  ["_2", "day", " ?\\d\\d?"],
  ["03", "hour", "\\d\\d"],
  ["04", "minute", "\\d\\d"],
  ["05", "second", "\\d\\d(?:\\.\\d+)?"],
  ["06", "year", "\\d\\d"],
  ["15", "hour", "\\d\\d?"],
  ["PM", "half", "[AP]M"],
  ["pm", "half", "[ap]m"],
  ["1", "month", "\\d\\d?"],
  ["2", "day", "\\d\\d?"],
  ["3", "hour", "\\d\\d?"],
  ["4", "minute", "\\d\\d?"],
  ["5", "second", "\\d\\d?(?:\\.\\d+)?"],
];

function readFields(layout: string, text: string): Record<string, string> | undefined {
  const fields: Record<string, string> = {};
  let [left, rest] = [layout.replace(/(?<=5)\.(0+|9+)(?!\d)/, ""), text];
  while (left) {
    const [token, field, pattern] = TOKENS.find(([name]) => left.startsWith(name)) ?? [];
    const found = pattern ? new RegExp(`^(?:${pattern})`).exec(rest)?.[0] : left[0];
    if (found === undefined || !rest.startsWith(found)) return undefined;
    if (field) fields[field] = found;
    [left, rest] = [left.slice(token?.length ?? 1), rest.slice(found.length)];
  }
  return rest ? undefined : fields;
}

/** Reads a time in one of Go's layouts, by default RFC 3339. */
export function parseTime(text: string, layout = ""): Time {
  const fields = layout.length <= 100 ? readFields(layout || RFC_3339, text) : undefined;
  const { year = "0000", month = "1", day = "1", hour = "0", half, zone = "Z" } = fields ?? {};
  const [minute, second] = [Number(fields?.minute ?? 0), Number(fields?.second ?? 0)];
  const monthIndex = (Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1) - 1;
  const century = year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const date = new Date(0);
  date.setUTCFullYear(century + Number(year), monthIndex, Number(day));
  if (!fields || date.getUTCMonth() !== monthIndex || hours > 23 || minute > 59 || second >= 60)
    throw new Error(`${JSON.stringify(text)} is not a time like ${layout || RFC_3339}`);
  const digits = zone.replace(/\D/g, "");
  const offset = Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2));
  const offsetMinutes = zone.startsWith("-") ? -offset : offset;
  const ms = date.getTime() + (hours * 60 + minute - offsetMinutes) * 60_000;
  return { ms: ms + Math.round(second * 1000), offsetMinutes };
}

/** A date whose UTC fields are what a clock at that offset shows. */
function wallClock({ ms, offsetMinutes }: Time): Date {
  return new Date(ms + offsetMinutes * 60_000);
}

/** RFC 3339, in whole seconds. */
export function formatTime(time: Time): string {
  const offset = new Date(Math.abs(time.offsetMinutes) * 60_000).toISOString().slice(11, 16);
  const zone = time.offsetMinutes ? `${time.offsetMinutes < 0 ? "-" : "+"}${offset}` : "Z";
  return wallClock(time).toISOString().slice(0, 19) + zone;
}

export function toCron(time: Time): string {
  const date = wallClock(time);
  const day = `${date.getUTCDate()} ${date.getUTCMonth() + 1} ${date.getUTCDay()}`;
  return `${date.getUTCMinutes()} ${date.getUTCHours()} ${day}`;
}
