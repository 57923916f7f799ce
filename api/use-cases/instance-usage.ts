import { z } from "zod";
import { readTimeZone } from "../../app/quota/policy.ts";
import type { Services } from "../../app/services.ts";
import { invalid } from "../../domain/errors.ts";
import { addDays, datesWithin, endOfDay, localDate } from "../../domain/quota/days.ts";
import { only } from "../../infra/db/database.ts";
import { sumUsage, USAGE_GROUPINGS, type UsageGrouping, usageSpan } from "../../infra/db/usage.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { parse, type WithQuery } from "../input.ts";
import { showFigures, type UsageRow } from "../views/usage.ts";

const DEFAULT_DAYS = 30;

const dateSchema = z.iso.date("must be a date, such as 2026-01-31");

export const instanceUsageQuery = z.object({
  by: z.enum(USAGE_GROUPINGS).default("repository"),
  from: dateSchema.optional(),
  to: dateSchema.optional(),
  format: z.enum(["json", "csv"]).default("json"),
});

async function readUsage(services: Services, given: { from?: string; to?: string }, by: readonly UsageGrouping[]) {
  const [zone, { first, last }] = await Promise.all([readTimeZone(services, null), usageSpan(services.db)]);
  const { to = localDate(Date.now(), zone), from = addDays(to, 1 - DEFAULT_DAYS) } = given;
  if (from > to) throw invalid("from", `\`from\` must not be after the last day, ${to}.`);
  // However wide the range is, only the days on which something can have run are looked at.
  const dates = datesWithin([from, to], [localDate(first, zone), localDate(last, zone)]);
  const ends = [addDays(dates[0] ?? localDate(first, zone), -1), ...(by.includes("day") ? dates : dates.slice(-1))];
  const bounds = ends.map((date) => new Date(endOfDay(date, zone)));
  const groups = await sumUsage(services.db, by, bounds);

  function rowsBy(wanted: UsageGrouping): UsageRow[] {
    const rows = groups
      .filter(({ grouping }) => grouping === wanted)
      .map((group) => ({
        key: wanted === "day" ? (dates[Number(group.key) - 1] ?? "") : group.key,
        ...showFigures(group),
      }));
    return wanted === "day" ? rows.sort((a, b) => b.key.localeCompare(a.key)) : rows;
  }
  const total = showFigures(only(groups.filter(({ grouping }) => grouping === null)));
  return { from, to, time_zone: zone, total, rowsBy };
}

/** The dearest come first, and days newest first. There is no row where nothing ran. */
export async function getInstanceUsage(services: Services, caller: Caller, { query }: WithQuery) {
  authorizeInstance(services, caller, "readUsage");
  const { by, ...range } = parse(instanceUsageQuery, query);
  const { rowsBy, ...usage } = await readUsage(services, range, [by]);
  return { items: rowsBy(by), next: null, by, ...usage };
}

/** As `getInstanceUsage`, with the days too, from the same reading. */
export async function getInstanceUsageWithDays(services: Services, caller: Caller, { query }: WithQuery) {
  authorizeInstance(services, caller, "readUsage");
  const { by, ...range } = parse(instanceUsageQuery, query);
  const { rowsBy, ...usage } = await readUsage(services, range, [...new Set([by, "day"] as const)]);
  return { items: rowsBy(by), days: rowsBy("day"), by, ...usage };
}
