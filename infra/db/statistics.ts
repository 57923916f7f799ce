import { isNotNull, type SQL, sql } from "drizzle-orm";
import type { RunState, TaskKind } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { repositories } from "./schema/repositories.ts";
import { refusals } from "./schema/statistics.ts";

export const DURATION_BOUNDS = [5, 15, 30, 60, 120, 300, 600, 1800, 3600];

type RunTotals = { kind: TaskKind; state: RunState; within: number[] } & Record<
  "runs" | "requests" | "tokens" | "usd" | "seconds" | "oldestSeconds",
  number
>;

export async function countRefusal(db: Db, cause: string): Promise<void> {
  await db
    .insert(refusals)
    .values({ cause, count: 1 })
    .onConflictDoUpdate({ target: refusals.cause, set: { count: sql`${refusals.count} + 1` } });
}

export function listRefusals(db: Db) {
  return db.select().from(refusals);
}

export function countRepositoriesWithProblem(db: Db): Promise<number> {
  return db.$count(repositories, isNotNull(repositories.problem));
}

/** The columns of `folded_runs`, summed over some rows of `runs`, and the time of the oldest. */
function summed(rows: SQL): SQL {
  const spent = (field: string) => sql`coalesce(sum((usage ->> ${field}::text)::numeric), 0)`;
  const usd = sql`${spent("usd")} + ${spent("pricedUsd")}`;
  const bounds = DURATION_BOUNDS.map((bound) => sql`when seconds <= ${bound} then ${bound}::float`);
  return sql`
    select kind, run.state, case ${sql.join(bounds, sql` `)} else 'infinity' end as bound, count(*) as runs,
      ${spent("requests")} as requests, ${spent("tokens")} as tokens, ${usd} as usd,
      coalesce(sum(seconds), 0) as seconds, min(run.created_at) as oldest
    from ${rows} run join tasks on tasks.id = run.task_id, extract(epoch from finished_at - run.created_at) as seconds
    group by 1, 2, 3`;
}

/** Adds the runs that concluded before `cutoff` to the stored sums, each of them once. */
export function foldRuns(db: Db, cutoff: Date): Promise<void> {
  return fold(db, sql`finished_at < ${cutoff}`);
}

/** As `foldRuns`, for the runs of a repository that is about to be deleted. */
export function foldRunsOf(db: Db, repositoryId: string): Promise<void> {
  return fold(db, sql`task_id in (select id from tasks where repository_id = ${repositoryId})`);
}

async function fold(db: Db, which: SQL): Promise<void> {
  await db.execute(sql`
    with taken as (
      update runs set is_folded = true where not is_folded and ${which} and usage is not null
      returning task_id, state, usage, created_at, finished_at
    )
    insert into folded_runs as folded (kind, state, bound, runs, requests, tokens, usd, seconds)
    select kind, state, bound, runs, requests, tokens, usd, seconds from (${summed(sql`taken`)}) added
    on conflict (kind, state, bound) do update set runs = folded.runs + excluded.runs,
      requests = folded.requests + excluded.requests, tokens = folded.tokens + excluded.tokens,
      usd = folded.usd + excluded.usd, seconds = folded.seconds + excluded.seconds`);
}

/** Totals over all runs that ever were, by kind and state. `oldestSeconds` has a meaning only for an active state. */
export async function runTotals(db: Db): Promise<RunTotals[]> {
  const within = DURATION_BOUNDS.map((bound) => sql`coalesce(sum(runs) filter (where bound <= ${bound}), 0)`);
  const { rows } = await db.execute<RunTotals>(sql`
    select kind, state, sum(runs)::float as runs, sum(requests)::float as requests, sum(tokens)::float as tokens,
      sum(usd)::float as usd, sum(seconds)::float as seconds, json_build_array(${sql.join(within, sql`, `)}) as within,
      coalesce(extract(epoch from now() - min(oldest)), 0)::float as "oldestSeconds"
    from (
      ${summed(sql`(select * from runs where not is_folded)`)}
      union all select kind, state, bound, runs, requests, tokens, usd, seconds, null from folded_runs
    ) parts
    group by kind, state`);
  return rows;
}
