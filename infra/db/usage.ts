import { type SQL, sql } from "drizzle-orm";
import { type Db, only } from "./database.ts";

export const USAGE_GROUPINGS = ["repository", "author", "model", "day"] as const;
export type UsageGrouping = (typeof USAGE_GROUPINGS)[number];

export type UsageSums = Record<
  "runs" | "unpricedRuns" | "requests" | "tokens" | "usd" | "fixed" | "dismissed" | "ignored" | "open" | "reproduced",
  number
> & { medianSeconds: number | null };

/** The total has a null `grouping`. A day's `key` is its place among the days that were asked for, from 1. */
export type UsageGroup = UsageSums & { grouping: UsageGrouping | null; key: string };

/** The columns of `usageRows` and of `removed_usage`. */
const COLUMNS = sql`repository, author, model, created_at, finished_at, runs, unpriced_runs, requests, tokens, usd,
  fixed, dismissed, ignored, open, reproduced, seconds_to_review`;

/** By model, the journals of runs that have not concluded, and of audits. A run is counted on the first of its rows. */
const JOURNALS = sql`
  select run_id, model, count(*) as requests, sum(tokens) as tokens, coalesce(sum(usd::numeric), 0) as usd,
    row_number() over places = 1 as is_first, row_number() over places = 1 and count(*) > count(usd) as is_unpriced
  from grants join bookings on bookings.grant_id = grants.id
  where run_id in (
    select run_id from grants where model is not null
    union select id::text from runs where usage is null and not is_folded)
  group by run_id, model
  window places as (partition by run_id order by count(*) > count(usd) desc, model)`;

/** A finding is stored in one transaction with the review that first reported it. */
const findingsByRun = (which: SQL) => sql`
  select review.run_id,
    count(*) filter (where findings.state = 'fixed') as fixed,
    count(*) filter (where findings.state = 'dismissed') as dismissed,
    count(*) filter (where findings.state = 'open' and pulls.state = 'closed') as ignored,
    count(*) filter (where findings.state = 'open' and pulls.state = 'open') as open,
    count(*) filter (where content -> 'evidence' ->> 'status' = 'reproduced') as reproduced
  from findings join pulls on pulls.id = findings.pull_id, lateral (
    select run_id from reviews where reviews.pull_id = findings.pull_id and reviews.created_at <= findings.created_at
    order by position desc limit 1) review
  where ${which} group by 1`;

/** For an audit whose journal does not tell its models apart. */
const AUDITORS = sql`case when audits.plan is not null then (
  select string_agg(auditor ->> 'model', ' + ') from jsonb_array_elements(audits.plan -> 'auditors') auditor) end`;

/** One row for each run, or for each model of an audit. `ofFindings` only saves work: it must cover those runs' findings. */
function usageRows(ofRuns: SQL, ofFindings: SQL): SQL {
  const stored = (field: string) => sql`(usage ->> ${field}::text)::numeric`;
  const counts = ["fixed", "dismissed", "ignored", "open", "reproduced"].map((name) => sql.identifier(name));
  return sql`
    select repositories.owner || '/' || repositories.name as repository,
      coalesce(pulls.author, runs.requested_by, '') as author,
      coalesce(journal.model, ${AUDITORS}, config ->> 'model', '(' || (config ->> 'runtime') || ')', '') as model,
      runs.created_at, runs.finished_at, coalesce(is_first, true)::int as runs,
      coalesce(is_unpriced, usage -> 'usd' = 'null', false)::int as unpriced_runs,
      coalesce(journal.requests, ${stored("requests")}, 0) as requests,
      coalesce(journal.tokens, ${stored("tokens")}, 0) as tokens,
      coalesce(journal.usd, ${stored("usd")}, ${stored("pricedUsd")}, 0) as usd,
      ${sql.join(
        counts.map(
          (name) => sql`case when is_first is not false then coalesce(found.${name}, 0) else 0 end as ${name}`,
        ),
        sql`, `,
      )},
      case when tasks.kind = 'review' and runs.state = 'ready'
        then date_part('epoch', runs.finished_at - coalesce(runs.due_at, runs.created_at)) end as seconds_to_review
    from runs join tasks on tasks.id = runs.task_id
      join repositories on repositories.id = tasks.repository_id
      left join pulls on pulls.id = tasks.pull_id
      left join audits on audits.run_id = runs.id
      left join (${JOURNALS}) journal on journal.run_id = runs.id::text
      left join (${findingsByRun(ofFindings)}) found on found.run_id = runs.id
    where ${ofRuns}`;
}

/**
 * Sums the runs that were admitted on some days, in each of the given ways and in total, in one query.
 * `bounds` has the first moment of each day, and that of the day after the last.
 */
export async function sumUsage(db: Db, groupings: readonly UsageGrouping[], bounds: Date[]): Promise<UsageGroup[]> {
  const [start, end] = [bounds[0], bounds.at(-1)];
  const within = (column: SQL) => sql`${column} >= ${start} and ${column} < ${end}`;
  const columns = groupings.map((name) => sql.identifier(name));
  const named = groupings.map((name) => sql`when grouping(${sql.identifier(name)}) = 0 then ${name}::text`);
  const sum = (column: string) => sql`coalesce(sum(${sql.identifier(column)}), 0)::float8`;
  const { rows } = await db.execute<UsageGroup>(sql`
    select case ${sql.join(named, sql` `)} end as grouping, concat(${sql.join(columns, sql`, `)}) as key,
      ${sum("runs")} as runs, ${sum("unpriced_runs")} as "unpricedRuns", ${sum("requests")} as requests,
      ${sum("tokens")} as tokens, round(coalesce(sum(usd), 0), 9)::float8 as usd, ${sum("fixed")} as fixed,
      ${sum("dismissed")} as dismissed, ${sum("ignored")} as ignored, ${sum("open")} as open,
      ${sum("reproduced")} as reproduced,
      percentile_cont(0.5) within group (order by seconds_to_review) as "medianSeconds"
    from (
      select *, width_bucket(created_at, ${sql.param(bounds)}::timestamptz[]) as day from (
        ${usageRows(within(sql`runs.created_at`), sql`findings.created_at >= ${start}`)}
        union all select ${COLUMNS} from removed_usage where ${within(sql`created_at`)}) live_and_removed
    ) dated
    group by grouping sets ((), ${sql.join(columns, sql`, `)})
    order by usd desc, runs desc, key`);
  return rows;
}

/** When the first and the last run were admitted, in milliseconds. Both are now if there never was one. */
export async function usageSpan(db: Db): Promise<{ first: number; last: number }> {
  const ms = (moment: SQL) => sql`date_part('epoch', coalesce(${moment}, now())) * 1000`;
  const { rows } = await db.execute<{ first: number; last: number }>(sql`
    select ${ms(sql`min(first)`)} as first, ${ms(sql`max(last)`)} as last from (
      select min(created_at) as first, max(created_at) as last from runs
      union all select min(created_at), max(created_at) from removed_usage) spans`);
  return only(rows);
}

/** Copies a repository's usage to where it outlives the repository. Call it in the transaction that deletes its runs. */
export async function keepUsageOf(tx: Db, repositoryId: string): Promise<void> {
  const rows = usageRows(sql`tasks.repository_id = ${repositoryId}`, sql`pulls.repository_id = ${repositoryId}`);
  await tx.execute(sql`insert into removed_usage (${COLUMNS}) ${rows}`);
  // Nobody can act on them any more.
  await tx.execute(sql`update removed_usage set ignored = ignored + open, open = 0 where open > 0`);
}

/** What the runs of removed repositories that ended since then count against the instance's day. */
export async function removedSpendSince(db: Db, since: Date): Promise<{ runs: number; usd: number }> {
  const { rows } = await db.execute<{ runs: number; usd: number }>(sql`
    select coalesce(sum(runs) filter (where created_at >= ${since} and (tokens > 0 or seconds_to_review is not null)), 0)::float8 as runs,
      coalesce(sum(usd), 0)::float8 as usd
    from removed_usage where finished_at >= ${since}`);
  return only(rows);
}
