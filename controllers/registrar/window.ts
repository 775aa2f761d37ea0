const DAY_MS = 24 * 3600_000;
/** Downscaling ends this long before the window does, so that evictions are over in time. */
const CLOSING_MS = 5 * 60_000;
const TIME = /^([01]\d|2[0-3])([0-5]\d)([0-5]\d)([+-])([01]\d|2[0-3])([0-5]\d)$/;

/** A daily window. It may cross midnight. */
interface Window {
  /** Since midnight UTC. */
  beginMs: number;
  lengthMs: number;
}

function withinDay(ms: number): number {
  return ((ms % DAY_MS) + DAY_MS) % DAY_MS;
}

function parseTime(text: string): number | undefined {
  const [match, hours, minutes, seconds, sign, zoneHours, zoneMinutes] =
    TIME.exec(text.trim()) ?? [];
  if (!match) return undefined;
  const zone = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === "-" ? -1 : 1);
  return withinDay(((Number(hours) * 60 + Number(minutes) - zone) * 60 + Number(seconds)) * 1000);
}

/** Reads `<begin>,<end>`, each as `HHMMSS+HHMM` or `HHMMSS-HHMM`. */
export function parseWindow(text: string): Window | undefined {
  const times = text.split(",").map(parseTime);
  const [beginMs, endMs] = times;
  if (times.length !== 2 || beginMs === undefined || endMs === undefined) return undefined;
  return { beginMs, lengthMs: withinDay(endMs - beginMs) };
}

/** Whether downscaling is allowed at `now`, and how long until that changes, if it ever does. */
export function phaseAt(
  { beginMs, lengthMs }: Window,
  now: number,
): { allowed: boolean; changesInMs?: number } {
  const openMs = lengthMs - CLOSING_MS;
  if (openMs <= 0) return { allowed: false };
  const sinceBegin = withinDay(now - beginMs);
  return sinceBegin < openMs
    ? { allowed: true, changesInMs: openMs - sinceBegin }
    : { allowed: false, changesInMs: DAY_MS - sinceBegin };
}
