import { and, count, eq, gte, inArray, or, sql } from "drizzle-orm";
import type { Hold } from "../../domain/quota/types.ts";
import { ACTIVE_STATES } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { pulls } from "./schema/pulls.ts";
import { bookings, grants } from "./schema/spend.ts";
import { outcomes, runs, tasks } from "./schema/tasks.ts";

const itsBookings = sql`${bookings} join ${grants} on ${grants.id} = ${bookings.grantId} where ${grants.runId} = ${runs.id}::text`;
const hasSpent = sql`exists (select from ${itsBookings} and (${bookings.tokens} > 0 or ${bookings.usd} > 0))`;
/** The analyzers and some custom commands review with no model. Beside an agent, a command job only prepares its work. */
const hasReviewed = sql`${runs.state} <> 'cancelled' and exists (
  select from ${outcomes} where ${outcomes.runId} = ${runs.id} and (${outcomes.outcome} ?| array['answer', 'judgements', 'fix', 'reply']
    or (${outcomes.outcome} ? 'analysis' and ${runs.config} ->> 'runtime' = 'static')))`;
const counts = sql`(${hasSpent} or (${hasReviewed}))`;
const isSpending = sql<boolean>`(${runs.state} in ('queued', 'running') and ${runs.usage} is null)`;

/** Whether a run that is done spending counts against the day's limits. */
export async function isCounted(db: Db, runId: string): Promise<boolean> {
  const found = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(eq(runs.id, runId), counts));
  return found.length > 0;
}

/** Those that are under way or ended since then, oldest first, with what each of their jails has spent or booked. */
export function listCountedRuns(db: Db, repositoryId: string | null, since: Date) {
  return db
    .select({
      runId: runs.id,
      pullNumber: sql<number>`coalesce(${pulls.number}, 0)`,
      author: sql<string>`coalesce(${pulls.author}, '')`,
      kind: tasks.kind,
      automatic: sql<boolean>`${runs.requestedBy} is null`,
      usd: sql<number | null>`${runs.config} -> 'limits' -> 'usd'`,
      createdAt: runs.createdAt,
      isSpending,
      spent: sql<Hold[]>`(
        select coalesce(json_agg(json_build_object('grantId', id, 'sequence', 0, 'spent', usd, 'ceiling', usd)), '[]')
        from (select ${grants.id}, coalesce(sum(${bookings.usd}), 0) as usd from ${itsBookings} group by 1) as jails)`,
    })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .leftJoin(pulls, eq(pulls.id, tasks.pullId))
    .where(
      and(
        repositoryId === null ? undefined : eq(tasks.repositoryId, repositoryId),
        or(gte(runs.finishedAt, since), inArray(runs.state, ACTIVE_STATES)),
        or(isSpending, counts),
      ),
    )
    .orderBy(runs.createdAt);
}

/** By repository: the counted runs that began since its `since`, and what they have spent or booked. */
export function sumCountedRuns(db: Db, days: { repositoryId: string; since: Date }[]) {
  const isInDay = days.map(({ repositoryId, since }) =>
    and(eq(tasks.repositoryId, repositoryId), gte(runs.createdAt, since)),
  );
  return db
    .select({
      repositoryId: tasks.repositoryId,
      runs: count(),
      usd: sql`coalesce(sum((select sum(${bookings.usd}::numeric) from ${itsBookings})), 0)`.mapWith(Number),
      unpriced: sql`count(*) filter (where exists (select from ${itsBookings} and ${bookings.usd} is null))`.mapWith(
        Number,
      ),
    })
    .from(runs)
    .innerJoin(tasks, eq(tasks.id, runs.taskId))
    .where(and(or(sql`false`, ...isInDay), or(isSpending, counts)))
    .groupBy(tasks.repositoryId);
}
