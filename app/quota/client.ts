import { isDeepStrictEqual } from "node:util";
import { localDate } from "../../domain/quota/days.ts";
import {
  allowsUnpriced,
  instanceLimits,
  ofInstance,
  type QuotaPolicy,
  repositoryLimits,
} from "../../domain/quota/policy.ts";
import { refusalOf } from "../../domain/quota/refusal.ts";
import { ruleOnDay } from "../../domain/quota/rules.ts";
import type {
  Admission,
  AdmissionDecision,
  AdmissionRequest,
  QuotaDenial,
  QuotaStatus,
  RunRequest,
} from "../../domain/quota/types.ts";
import type { Settings } from "../../domain/settings.ts";
import { knownUsd } from "../../domain/spend/budget.ts";
import { isCounted } from "../../infra/db/counted-runs.ts";
import { runUsage } from "../../infra/db/journal.ts";
import {
  admitUpdate,
  limitsChangedSignal,
  overruledSignal,
  releaseSignal,
  withdrawSignal,
} from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { readPolicy, readTimeZone } from "./policy.ts";
import { ensureResetSchedule } from "./schedule.ts";
import { askQuota, findDay, ifStarted, type Scope, withQuota } from "./workflow.ts";

type Repository = NonNullable<Scope>;

const today = (timeZone: string) => localDate(Date.now(), timeZone);
const apply = (services: Services, scope: Scope, application: AdmissionRequest) =>
  askQuota(services, scope, (quota) => quota.executeUpdate(admitUpdate, { args: [application] }));

async function applyToBoth(
  services: Services,
  repository: Repository,
  run: RunRequest,
  policy: QuotaPolicy,
): Promise<AdmissionDecision> {
  const request = { ...run, repositoryId: repository.id };
  const own = await apply(services, repository, {
    ...request,
    date: today(policy.settings.time_zone),
    limits: repositoryLimits(policy),
  });
  if ("denial" in own) return own;

  const overall = await apply(services, null, {
    ...request,
    date: today(policy.instance.timeZone),
    limits: instanceLimits(policy, own.usd),
  });
  if (!("denial" in overall)) return overall;
  const denial = ofInstance(overall.denial);
  await ifStarted(services, repository, (quota) => quota.signal(overruledSignal, run.runId, repository.id, denial));
  return { denial };
}

/** Counts the run and sets its dollar cap, or says why not. Asking again for an admitted run changes nothing. */
export async function admitRun(services: Services, repository: Repository, run: RunRequest): Promise<Admission> {
  let policy = await readPolicy(services, repository.id);
  for (;;) {
    const ruling = await applyToBoth(services, repository, run, policy);
    if (!("denial" in ruling)) return { admitted: true, usd: ruling.usd, allowsUnpriced: allowsUnpriced(policy) };
    // A limit that was raised meanwhile has woken the waiters before this run joined them.
    const latest = await readPolicy(services, repository.id);
    if (isDeepStrictEqual(latest, policy))
      return { admitted: false, refusal: refusalOf(ruling.denial, policy, Date.now()) };
    policy = latest;
  }
}

/** Ends a run's holds, and counts what it spent. One that spent nothing and reviewed nothing is not counted at all. */
export async function releaseRun(
  services: Services,
  repository: Repository,
  { runId, usd }: { runId: string; usd: number | null },
): Promise<void> {
  const { db } = services;
  if (!usd && !(await isCounted(db, runId))) return withdrawRun(services, repository, runId);
  const known = usd ?? knownUsd(await runUsage(db, runId));
  for (const scope of [null, repository])
    await withQuota(services, scope, (quota) => quota.signal(releaseSignal, runId, known));
}

/** Gives back the count of a run that was admitted but never created, or that cost nothing. */
export async function withdrawRun(services: Services, repository: Repository, runId: string): Promise<void> {
  for (const scope of [null, repository])
    await ifStarted(services, scope, (quota) => quota.signal(withdrawSignal, runId));
}

/** Call once the settings of a repository, or with null those of the instance, have been committed. */
export async function limitsChanged(services: Services, scope: Scope): Promise<void> {
  const timeZone = await readTimeZone(services, scope?.id ?? null);
  await ensureResetSchedule(services, scope, timeZone);
  await ifStarted(services, scope, (quota) => quota.signal(limitsChangedSignal, today(timeZone)));
}

/** What the repository's own limits leave of the day. Null when no worker answers within a few seconds. */
export async function leftToday(services: Services, repository: Repository & { settings: Settings | null }) {
  const { settings } = repository;
  const day = settings && (await findDay(services, repository, today(settings.time_zone)));
  if (!day) return null;
  const usd = settings.usd_per_day === null ? null : Math.max(0, settings.usd_per_day - day.usdSpent);
  return { runs: Math.max(0, settings.daily_limit - day.runs), usd };
}

/** Null when no worker answers within a few seconds. */
export async function quotaStatus(services: Services, repository: Repository): Promise<QuotaStatus | null> {
  const policy = await readPolicy(services, repository.id);
  const [own, overall] = await Promise.all([
    findDay(services, repository, today(policy.settings.time_zone)),
    findDay(services, null, today(policy.instance.timeZone)),
  ]);
  if (!own || !overall) return null;

  const worded = (denial: QuotaDenial) => refusalOf(denial, policy, Date.now());
  const ownRuling = ruleOnDay(own, repositoryLimits(policy));
  const overallRuling = ruleOnDay(overall, instanceLimits(policy, "usd" in ownRuling ? ownRuling.usd : null));
  const waitingForInstance = overall.waiters
    .filter(({ repositoryId }) => repositoryId === repository.id)
    .map((waiter) => ({ ...waiter, denial: ofInstance(waiter.denial) }));
  const waiting = new Map([...waitingForInstance, ...own.waiters].map((waiter) => [waiter.pullNumber, waiter.denial]));
  return {
    ...own,
    waiters: [...waiting].map(([pullNumber, denial]) => ({ pullNumber, refusal: worded(denial) })),
    reached: [
      ...("denial" in ownRuling ? [ownRuling.denial] : []),
      ...("denial" in overallRuling ? [ofInstance(overallRuling.denial)] : []),
    ].map(worded),
  };
}
