import { z } from "zod";
import { quotaStatus } from "../../app/quota/client.ts";
import type { Services } from "../../app/services.ts";
import { lastDays } from "../../domain/quota/days.ts";
import type { QuotaRefusal, QuotaStatus } from "../../domain/quota/types.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import { sumSpend } from "../../domain/spend/totals.ts";
import { spendSince } from "../../infra/db/lists/tasks.ts";
import { authorizeRepository, type Caller, type RepositoryRef } from "../access.ts";
import { parse, queryNumber, type WithQuery } from "../input.ts";

export const usageQuery = z.object({ days: queryNumber(90).default(30) });

function showDay(date: string, spent: Usage[]) {
  const spend = sumSpend(spent);
  return { date, runs: spent.length, ...spend, cost_usd: spend.unpriced_runs > 0 ? null : spend.known_usd };
}

const showRefusal = ({ limit, message, liftsAt }: QuotaRefusal) => ({ limit, message, lifts_at: liftsAt });

function showToday({ date, runs, usdSpent, usdReserved, reached, waiters }: QuotaStatus) {
  const waiting = waiters.map(({ pullNumber, refusal }) => ({ pull: pullNumber, ...showRefusal(refusal) }));
  return { date, runs, usd_spent: usdSpent, usd_reserved: usdReserved, reached: reached.map(showRefusal), waiting };
}

/** Newest first, without the days on which nothing ran. */
export async function getUsage(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  const time_zone = repository.settings?.time_zone ?? "UTC";
  const days = lastDays(parse(usageQuery, input.query).days, time_zone).map((day) => ({
    ...day,
    spent: [] as Usage[],
  }));
  const [runs, status] = await Promise.all([
    spendSince(services.db, repository.id, new Date(Math.min(...days.map(({ start }) => start)))),
    quotaStatus(services, repository),
  ]);
  for (const { createdAt, usage } of runs) days.find(({ start }) => start <= createdAt.getTime())?.spent.push(usage);
  const items = days.filter(({ spent }) => spent.length > 0).map(({ date, spent }) => showDay(date, spent));
  return { items, next: null, time_zone, today: status && showToday(status) };
}
