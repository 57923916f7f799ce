import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { foldRuns, runTotals } from "../../infra/db/statistics.ts";
import { freshDatabase, queryOnce } from "../support/database.ts";

let database: Awaited<ReturnType<typeof freshDatabase>>;
const at = (minute: number) => new Date(Date.UTC(2020, 0, 1, 0, minute));
const totals = async () => Object.fromEntries((await runTotals(database.db)).map((row) => [row.state, row]));

beforeAll(async () => {
  database = await freshDatabase();
  await queryOnce(
    database.url,
    `insert into repositories (owner, name, slug, forge, url) values ('acme', 'shop', 'acme/shop', 'git', '/');
     insert into tasks (repository_id, number, kind) select id, 1, 'audit' from repositories;
     insert into runs (task_id, number, reason, state, workflow_id, config, revision, head_sha, base_sha, usage, created_at, finished_at)
     select id, n, 'audit', ending, '', '{}', 1, '', '', usage::jsonb, '2020-01-01Z', '2020-01-01Z'::timestamptz + seconds * interval '1 second'
     from tasks, (values
       (1, 'ready', 5, '{"requests": 1, "tokens": 10, "usd": 0.1}'),
       (2, 'ready', 90, '{"requests": 2, "tokens": 20, "usd": 0.2}'),
       (3, 'ready', 120, '{"requests": 4, "tokens": 40, "usd": null, "pricedUsd": 0.4}'),
       (4, 'ready', 4000, '{"requests": 8, "tokens": 80, "usd": 1}'),
       (5, 'cancelled', 1, null),
       (6, 'running', null, null)
     ) given (n, ending, seconds, usage)`,
  );
});
afterAll(() => database?.close());

test("folding old runs changes no total, however often it happens, and waits for a run's usage", async () => {
  const expected = {
    ready: { runs: 4, requests: 15, tokens: 150, usd: 1.7, seconds: 4215, within: [1, 1, 1, 1, 3, 3, 3, 3, 3] },
    cancelled: { runs: 1, tokens: 0 },
    running: { runs: 1 },
  };
  for (const minute of [0, 2, 2, 3, 100]) {
    await Promise.all([foldRuns(database.db, at(minute)), foldRuns(database.db, at(minute))]);
    expect(await totals()).toMatchObject(expected);
  }
  expect(await queryOnce(database.url, "select number from runs where not is_folded order by 1")).toEqual([
    { number: 5 },
    { number: 6 },
  ]);

  await queryOnce(database.url, `update runs set usage = '{"requests": 1, "tokens": 7, "usd": 0}' where number = 5`);
  await foldRuns(database.db, at(100));
  const { cancelled, running } = await totals();
  expect(cancelled).toMatchObject({ runs: 1, tokens: 7 });
  expect(running.oldestSeconds).toBeGreaterThan(86_400);
});
