import { and, eq, exists } from "drizzle-orm";
import { localDate, localDay } from "../../domain/quota/days.ts";
import { emptyLedger, type LedgerState, SETTLED_KEPT } from "../../domain/quota/ledger.ts";
import { type LedgerEntry, roundUsd } from "../../domain/quota/rules.ts";
import { listCountedRuns } from "../../infra/db/counted-runs.ts";
import type { Db } from "../../infra/db/database.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import { instanceSettings, repositories } from "../../infra/db/schema/repositories.ts";
import { removedSpendSince } from "../../infra/db/usage.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";
import { readTimeZone } from "./policy.ts";

/** Today as PostgreSQL has it, for a quota workflow to start from. Null stands for the instance. */
export async function ledgerFromDatabase(services: Services, repositoryId: string | null): Promise<LedgerState> {
  const timeZone = await readTimeZone(services, repositoryId);
  const { date, start } = localDay(timeZone);
  const recorded = await listCountedRuns(services.db, repositoryId, new Date(start));
  const entries = recorded.map(({ createdAt, spent, isSpending, ...run }): LedgerEntry => {
    const atMs = createdAt.getTime();
    const holds = isSpending ? spent : undefined;
    return { ...run, date: localDate(atMs, timeZone), atMs, holds, settled: !isSpending };
  });
  const spent = recorded.flatMap((run) => (run.isSpending ? [] : run.spent));
  const removed = repositoryId === null ? await removedSpendSince(services.db, new Date(start)) : { runs: 0, usd: 0 };
  return {
    ...emptyLedger(),
    date,
    runs: entries.filter(({ atMs }) => atMs >= start).length + removed.runs,
    usdSpent: roundUsd(spent.reduce((sum, hold) => sum + hold.spent, removed.usd)),
    entries: entries.filter(({ settled }, index) => !settled || index >= entries.length - SETTLED_KEPT),
  };
}

/** The waiting reviews and the reset Schedules may have been lost with a quota workflow. This has the sweep restore both. */
export async function restoreWaiters(db: Db, repositoryId: string | null): Promise<void> {
  const onHead = db
    .select()
    .from(checks)
    .where(and(eq(checks.pullId, pulls.id), eq(checks.sha, pulls.headSha)));
  const inScope = repositoryId === null ? undefined : eq(pulls.repositoryId, repositoryId);
  const waiting = await db
    .select({ id: pulls.id })
    .from(pulls)
    .where(and(inScope, eq(pulls.state, "open"), eq(pulls.needsReconcile, false), exists(onHead)));
  // One row at a time, so that no lock is held while another is waited for.
  for (const { id } of waiting) await changePull({ db }, id);
  await db
    .update(repositories)
    .set({ announced: null })
    .where(repositoryId === null ? undefined : eq(repositories.id, repositoryId));
  if (repositoryId === null) await db.update(instanceSettings).set({ announced: null });
}
