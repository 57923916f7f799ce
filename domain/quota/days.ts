import { DateTime } from "luxon";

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
