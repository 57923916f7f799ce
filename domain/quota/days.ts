const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

/** Reads a moment as `YYYY-MM-DD HH:MM`. */
function clockIn(timeZone: string): (ms: number) => string {
  const [year, month, day, hour, minute] = ["numeric", "2-digit", "2-digit", "2-digit", "2-digit"] as const;
  const format = new Intl.DateTimeFormat("en-US", { timeZone, year, month, day, hour, minute, hourCycle: "h23" });
  return (ms) => {
    const part = Object.fromEntries(format.formatToParts(ms).map(({ type, value }) => [type, value]));
    return `${part.year}-${part.month}-${part.day} ${part.hour}:${part.minute}`;
  };
}

export function localTime(ms: number, timeZone: string): string {
  return clockIn(timeZone)(ms);
}

export function localDate(ms: number, timeZone: string): string {
  return localTime(ms, timeZone).slice(0, 10);
}

/** The first moment of the next day. It is searched for, since daylight saving can skip or repeat midnight. */
export function endOfDay(date: string, timeZone: string): number {
  const clock = clockIn(timeZone);
  let within = Date.parse(date) / MINUTE_MS;
  let after = within + (2 * DAY_MS) / MINUTE_MS;
  while (after - within > 1) {
    const middle = Math.floor((within + after) / 2);
    if (clock(middle * MINUTE_MS).slice(0, 10) > date) after = middle;
    else within = middle;
  }
  return after * MINUTE_MS;
}
