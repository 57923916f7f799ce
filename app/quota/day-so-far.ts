import { localDay } from "../../domain/quota/days.ts";
import { asInstanceDenial, instanceLimits, type QuotaPolicy, repositoryLimits } from "../../domain/quota/policy.ts";
import { refusalOf } from "../../domain/quota/refusal.ts";
import { decideByDailyLimits } from "../../domain/quota/rules.ts";
import type { AdmissionDecision } from "../../domain/quota/types.ts";
import { settingsSchema } from "../../domain/settings.ts";
import { sumCountedRuns } from "../../infra/db/counted-runs.ts";
import { listBusyRepositories, type Reach } from "../../infra/db/lists/repositories.ts";
import type { Services } from "../services.ts";
import { policyOf } from "./policy.ts";
import { findToday } from "./workflow.ts";

type InstancePolicy = QuotaPolicy["instance"];

/** The day on which the clocks go back. */
const LONGEST_DAY_MS = 25 * 3_600_000;
const MAX_REPOSITORIES = 100;

const reachedLimit = (decision: AdmissionDecision, policy: QuotaPolicy) =>
  "denial" in decision ? refusalOf(decision.denial, policy, Date.now()).message : null;

/** The repositories that have run something today, the busiest first. It reads PostgreSQL, to spare a workflow query for each. */
export async function repositoryDays(services: Services, reach: Reach, instance: InstancePolicy) {
  const wanted = { since: new Date(Date.now() - LONGEST_DAY_MS), most: MAX_REPOSITORIES };
  const days = (await listBusyRepositories(services.db, reach, wanted)).map((row) => {
    const policy = policyOf(services, row, instance);
    const { date, start } = localDay(policy.settings.time_zone);
    return { repositoryId: row.repository.id, enabled: row.repository.enabled, policy, date, since: new Date(start) };
  });
  const sums = await sumCountedRuns(services.db, days);
  return days.flatMap(({ repositoryId, enabled, policy, date }) => {
    const sum = sums.find((each) => each.repositoryId === repositoryId);
    if (!sum) return [];
    const limits = repositoryLimits(policy);
    const decision = decideByDailyLimits({ date, runs: sum.runs, usdSpent: sum.usd, usdReserved: 0 }, limits);
    return [{ ...sum, name: policy.name, limits, reached: enabled ? reachedLimit(decision, policy) : null }];
  });
}

/** The day over all repositories, removed ones too. Null when no worker answers. */
export async function instanceDay(services: Services, instance: InstancePolicy) {
  const totals = await findToday(services, null, localDay(instance.timeZone).date);
  if (!totals) return null;
  const settings = settingsSchema.parse({});
  const policy = { name: "", payer: null, settings, instance, hourMs: services.config.durations.hourMs };
  const decision = decideByDailyLimits(totals, instanceLimits(policy, settings.usd_per_review));
  const reached = reachedLimit("denial" in decision ? { denial: asInstanceDenial(decision.denial) } : decision, policy);
  return { runs: totals.runs, usd: totals.usdSpent, usdPerDay: instance.usdPerDay, reached };
}
