import { isDeepStrictEqual } from "node:util";
import { localDate } from "../../domain/quota/days.ts";
import {
  allowsUnpriced,
  asInstanceDenial,
  instanceLimits,
  type QuotaPolicy,
  repositoryLimits,
} from "../../domain/quota/policy.ts";
import { refusalOf } from "../../domain/quota/refusal.ts";
import { decideByDailyLimits } from "../../domain/quota/rules.ts";
import type { Admission, AdmissionDecision, QuotaDenial, QuotaStatus, RunRequest } from "../../domain/quota/types.ts";
import type { Settings } from "../../domain/settings.ts";
import { knownUsd } from "../../domain/spend/budget.ts";
import { isCounted } from "../../infra/db/counted-runs.ts";
import { runUsage } from "../../infra/db/journal.ts";
import { admitUpdate, overruledSignal, releaseSignal, withdrawSignal } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { readPolicy } from "./policy.ts";
import { findToday, type QuotaRepository, signalQuota, updateQuota, withQuota } from "./workflow.ts";

const today = (timeZone: string) => localDate(Date.now(), timeZone);

/** Asks the repository's quota, and then the instance's. */
async function askBothQuotas(
  services: Services,
  repository: QuotaRepository,
  run: RunRequest,
  policy: QuotaPolicy,
): Promise<AdmissionDecision> {
  const request = { ...run, repositoryId: repository.id };
  const own = await updateQuota(services, repository, admitUpdate, {
    ...request,
    date: today(policy.settings.time_zone),
    limits: repositoryLimits(policy),
  });
  if ("denial" in own) return own;

  const overall = await updateQuota(services, null, admitUpdate, {
    ...request,
    date: today(policy.instance.timeZone),
    limits: instanceLimits(policy, own.usd),
  });
  if (!("denial" in overall)) return overall;
  const denial = asInstanceDenial(overall.denial);
  await signalQuota(services, repository, overruledSignal, run.runId, repository.id, denial, run.attempt);
  return { denial };
}

/** Counts the run and sets its dollar cap, or says why not. Asking again for an admitted run changes nothing. */
export async function admitRun(services: Services, repository: QuotaRepository, run: RunRequest): Promise<Admission> {
  let policy = await readPolicy(services, repository.id);
  for (;;) {
    const decision = await askBothQuotas(services, repository, run, policy);
    if (!("denial" in decision)) return { admitted: true, usd: decision.usd, allowsUnpriced: allowsUnpriced(policy) };
    // A limit that was raised meanwhile has woken the waiters before this run joined them.
    const latest = await readPolicy(services, repository.id);
    if (isDeepStrictEqual(latest, policy))
      return { admitted: false, refusal: refusalOf(decision.denial, policy, Date.now()) };
    policy = latest;
  }
}

/** Ends a run's holds, and counts what it spent. One that spent nothing and reviewed nothing is not counted at all. */
export async function releaseRun(
  services: Services,
  repository: QuotaRepository,
  { runId, usd }: { runId: string; usd: number | null },
): Promise<void> {
  const { db } = services;
  if (!usd && !(await isCounted(db, runId))) return withdrawRun(services, repository, runId);
  const known = usd ?? knownUsd(await runUsage(db, runId));
  for (const scope of [null, repository])
    await withQuota(services, scope, (quota) => quota.signal(releaseSignal, runId, known));
}

/** Gives back the count of a run that was admitted but never created, or that cost nothing. */
export async function withdrawRun(
  services: Services,
  repository: QuotaRepository,
  runId: string,
  attempt?: number,
): Promise<void> {
  for (const scope of [null, repository]) await signalQuota(services, scope, withdrawSignal, runId, attempt);
}

/** What the repository's own limits leave of the day. Null when no worker answers within a few seconds. */
export async function leftToday(services: Services, repository: QuotaRepository & { settings: Settings | null }) {
  const { settings } = repository;
  const day = settings && (await findToday(services, repository, today(settings.time_zone)));
  if (!day) return null;
  const usd = settings.usd_per_day === null ? null : Math.max(0, settings.usd_per_day - day.usdSpent);
  return { runs: Math.max(0, settings.daily_limit - day.runs), usd };
}

/** Today's totals, the waiting reviews and the limits that are reached. Null when no worker answers within a few seconds. */
export async function quotaStatus(services: Services, repository: QuotaRepository): Promise<QuotaStatus | null> {
  const policy = await readPolicy(services, repository.id);
  const [own, overall] = await Promise.all([
    findToday(services, repository, today(policy.settings.time_zone)),
    findToday(services, null, today(policy.instance.timeZone)),
  ]);
  if (!own || !overall) return null;

  const worded = (denial: QuotaDenial) => refusalOf(denial, policy, Date.now());
  const ownDecision = decideByDailyLimits(own, repositoryLimits(policy));
  const overallDecision = decideByDailyLimits(
    overall,
    instanceLimits(policy, "usd" in ownDecision ? ownDecision.usd : null),
  );
  const waitingForInstance = overall.waiters
    .filter(({ repositoryId }) => repositoryId === repository.id)
    .map((waiter) => ({ ...waiter, denial: asInstanceDenial(waiter.denial) }));
  const waiting = new Map([...waitingForInstance, ...own.waiters].map((waiter) => [waiter.pullNumber, waiter.denial]));
  return {
    ...own,
    waiters: [...waiting].map(([pullNumber, denial]) => ({ pullNumber, refusal: worded(denial) })),
    reached: [
      ...("denial" in ownDecision ? [ownDecision.denial] : []),
      ...("denial" in overallDecision ? [asInstanceDenial(overallDecision.denial)] : []),
    ].map(worded),
  };
}
