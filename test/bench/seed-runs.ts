import pg from "pg";

export const AUTHOR = "author7@example.com";
export const NEWCOMER = "newcomer@example.com";

/**
 * Fills the one repository with a history of 100 runs a day, so a longer one reaches further back.
 * Each pull request has a task of two runs. One task in ten is a fix. What is rare is old, and so costs most to find.
 */
export async function seedRuns(databaseUrl: string, runs: number): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    await client.query(`
      insert into pulls (repository_id, number, title, state, author, head_ref, head_sha, base_ref, base_sha, created_at)
      select id, n, 'Change ' || n, case when n <= 40 then 'open' else 'closed' end, 'author' || n % 11 || '@example.com',
        'work-' || n, repeat('a', 40), 'main', repeat('b', 40), now() - (${runs / 2} - n) * interval '1 day' / 50
      from repositories, generate_series(1, ${runs / 2}) n;

      insert into tasks (repository_id, number, kind, pull_id, state, created_at)
      select repository_id, number, case when number <= 20 then 'answer' when number % 10 = 7 then 'fix' else 'review' end, id,
        case when number <= 20 then 'cancelled' when number % 13 = 0 then 'failed' else 'ready' end, created_at
      from pulls order by number;

      insert into runs (task_id, number, reason, state, workflow_id, config, revision, head_sha, base_sha, summary, usage, created_at, finished_at)
      select id, n, 'review', state, id || '/' || n, '{"runtime": "builtin"}', n, repeat('a', 40), repeat('b', 40), repeat('A word. ', 25),
        '{"requests": 12, "tokens": 80000, "usd": 0.25}', created_at, created_at + number % 600 * interval '1 second'
      from tasks, generate_series(1, 2) n order by number, n;

      insert into transcript (run_id, stream, text)
      select id, 'stdout', 'read_file src/values.js' from runs, generate_series(1, 3) order by created_at, number;

      insert into collaborators (repository_id, user_id, permission)
      select repositories.id, users.id, 'write' from repositories, users on conflict do nothing`);
  } finally {
    await client.end();
  }
}
