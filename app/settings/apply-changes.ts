import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import type { InheritableKey } from "../../domain/inheritance/configuration.ts";
import { LIMIT_CHANGED, LIMIT_TITLES } from "../../domain/quota/refusal.ts";
import type { LimitKind } from "../../domain/quota/types.ts";
import { findCheck } from "../../infra/db/checks.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import { changePull } from "../pulls/change-pull.ts";
import { saveRefusal } from "../pulls/commit-check.ts";
import { announceLimits } from "../quota/announce.ts";
import { stopUnwantedRuns } from "../runs/cancel.ts";
import type { Services } from "../services.ts";
import { retryUnpublished } from "../sync/catch-up.ts";
import type { SettingsChange } from "./store.ts";

/** The refusals whose text each setting goes into. */
const LIMITS_SET_BY: Partial<Record<InheritableKey, LimitKind[]>> = {
  daily_limit: ["daily"],
  usd_per_day: ["usd"],
  reviews_per_author_per_hour: ["author_hourly"],
  time_zone: ["daily", "usd"],
};

/**
 * Rewords the checks that name a limit which has changed, in one repository or in all. An automatic review that waits
 * asks again once the limits are announced, and so writes its check anew.
 */
async function retractRefusals(services: Services, limits: LimitKind[], repositoryId?: string): Promise<void> {
  if (limits.length === 0) return;
  const titles = limits.map((limit) => LIMIT_TITLES[limit]);
  const refused = await services.db
    .select({ id: pulls.id })
    .from(pulls)
    .innerJoin(checks, and(eq(checks.pullId, pulls.id), eq(checks.sha, pulls.headSha)))
    .where(
      and(
        repositoryId === undefined ? undefined : eq(pulls.repositoryId, repositoryId),
        eq(pulls.state, "open"),
        isNull(checks.verdictRunId),
        inArray(sql`${checks.check} -> 'output' ->> 'title'`, titles),
      ),
    );
  for (const { id } of refused) {
    await changePull(services, id, async (tx, { headSha }) => {
      const isStillRefused = titles.includes((await findCheck(tx, id, headSha))?.check.output.title ?? "");
      return isStillRefused && saveRefusal(tx, id, headSha, LIMIT_CHANGED);
    });
  }
}

/** Brings runs, checks and quotas into line with settings that have been committed. */
export async function applyChanges(services: Services, changes: SettingsChange[], { isNewCap = false } = {}) {
  for (const { repository } of changes) await stopUnwantedRuns(services, repository);
  for (const { repository, changed } of changes) {
    if (repository.connectionId && changed.includes("mode")) await retryUnpublished(services, repository);
    const limits = changed.flatMap((key) => LIMITS_SET_BY[key] ?? []);
    await retractRefusals(services, limits, repository.id);
  }
  if (isNewCap) await retractRefusals(services, ["instance_usd"]);
  await announceLimits(services);
}
