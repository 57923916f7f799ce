import { DateTime } from "luxon";

const DAY_MS = 86_400_000;

/** As `YYYY-MM-DD HH:MM`. */
export function localTime(ms: number, zone: string): string {
  return DateTime.fromMillis(ms, { zone, locale: "en-US" }).toFormat("yyyy-MM-dd HH:mm");
}

export function localDate(ms: number, zone: string): string {
  return localTime(ms, zone).slice(0, 10);
}

/** The first moment of the next day, also where daylight saving skips or repeats midnight. */
export function endOfDay(date: string, zone: string): number {
  return DateTime.fromISO(date, { zone }).endOf("day").toMillis() + 1;
}

/** The local day `daysAgo` days before today, and the moment at which it began. */
export function localDay(zone: string, daysAgo = 0, nowMs = Date.now()): { date: string; start: number } {
  const today = DateTime.fromISO(localDate(nowMs, zone), { zone: "UTC" });
  const dateAt = (days: number) => localDate(today.minus({ days }).toMillis(), "UTC");
  return { date: dateAt(daysAgo), start: endOfDay(dateAt(daysAgo + 1), zone) };
}

/** Today and the days before it, newest first. */
export function lastDays(count: number, zone: string) {
  const nowMs = Date.now();
  return Array.from({ length: count }, (_, daysAgo) => localDay(zone, daysAgo, nowMs));
}

export function addDays(date: string, days: number): string {
  return DateTime.fromISO(date, { zone: "UTC" }).plus({ days }).toISODate() ?? date;
}

/** The dates that lie in all of the ranges, oldest first. A range includes both of its ends. */
export function datesWithin(...ranges: [from: string, to: string][]): string[] {
  const first = Math.max(...ranges.map(([from]) => Date.parse(from)));
  const last = Math.min(...ranges.map(([, to]) => Date.parse(to)));
  const length = (last - first) / DAY_MS + 1;
  return Array.from({ length }, (_, days) => new Date(first + days * DAY_MS).toISOString().slice(0, 10));
}
