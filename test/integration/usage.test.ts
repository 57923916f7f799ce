import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { getInstanceUsage } from "../../api/use-cases/instance-usage.ts";
import { readConfig } from "../../infra/config/read-config.ts";
import { findingCounts } from "../../infra/db/lists/overview.ts";
import { findRepositoryByName } from "../../infra/db/lists/repositories.ts";
import { deleteRepository, markRemoved } from "../../infra/db/removal.ts";
import { pruneRuns } from "../../infra/db/retention.ts";
import { foldRuns, runTotals } from "../../infra/db/statistics.ts";
import { USAGE_GROUPINGS } from "../../infra/db/usage.ts";
import { RELEASES } from "../releases/support.ts";
import { freshDatabase, queryOnce } from "../support/database.ts";
import { USAGE_HISTORY } from "../support/usage-history.ts";

const ADMIN = { user: { login: "root", kind: "person", isAdmin: true }, via: "session", scope: "admin" };
const ALL_TIME = { from: "0001-01-01", to: "9999-12-31" };
const SUMS = ["runs", "unpriced_runs", "model_requests", "tokens", "known_usd", "findings", "fixed", "ignored", "open"];
let database: Awaited<ReturnType<typeof freshDatabase>>;

const usage = (query: object, { db } = database) =>
  getInstanceUsage({ db, config: readConfig({}) }, ADMIN, { query: { ...ALL_TIME, ...query } });
const everyWay = () => Promise.all(USAGE_GROUPINGS.map((by) => usage({ by })));

beforeAll(async () => {
  database = await freshDatabase();
  await queryOnce(database.url, USAGE_HISTORY);
});
afterAll(() => database?.close());

test("every grouping adds up to the same total, which counts a run under way and what is known of an unpriced one", async () => {
  for (const { items, total } of await everyWay()) {
    expect(total).toEqual({
      ...{ runs: 7, model_requests: 12, tokens: 120, cost_usd: null, known_usd: 4, unpriced_runs: 1 },
      ...{ findings: 4, fixed: 1, dismissed: 1, ignored: 1, open: 1, reproduced: 1, reproduced_share: 0.25 },
      median_seconds_to_review: 45,
    });
    for (const name of SUMS) expect(items.reduce((sum, row) => sum + row[name], 0)).toBeCloseTo(total[name], 9);
  }
});

test("an audit's dollars are split by model where its journal tells them apart, and a finding goes with its first review", async () => {
  expect((await usage({ by: "model" })).items).toMatchObject([
    { key: "big", runs: 4, cost_usd: 2.99, fixed: 1, dismissed: 1, ignored: 0, reproduced_share: 0.5 },
    { key: "small", runs: 1, cost_usd: 0.6, findings: 1, ignored: 1 },
    { key: "big + small", runs: 1, cost_usd: 0.4, reproduced_share: null, median_seconds_to_review: null },
    { key: "(custom)", runs: 1, cost_usd: null, known_usd: 0.01, open: 1 },
  ]);
  expect((await usage({ by: "author" })).items.map(({ key }) => key)).toEqual(["cy", "ana", "=bob"]);
});

test("days are the instance's, also when its clocks change, and a range includes both of its ends", async () => {
  expect((await usage({ by: "day" })).items).toMatchObject([
    { key: "2020-03-08", runs: 6 },
    { key: "2020-03-07", runs: 1 },
  ]);
  const totalOf = async (from: string, to = from) => (await usage({ from, to })).total;
  expect(await totalOf("2020-03-07")).toMatchObject({ runs: 1, cost_usd: 0.24, findings: 2 });
  expect(await totalOf("2020-03-08")).toMatchObject({ runs: 6, findings: 2 });
  for (const day of ["2020-03-06", "2020-03-09", "2999-01-01"])
    expect(await totalOf(day)).toMatchObject({ runs: 0, cost_usd: 0 });
  await expect(totalOf("2020-03-08", "2020-03-07")).rejects.toThrow("must not be after");
  await expect(totalOf("2020-02-30")).rejects.toThrow("must be a date");
});

test("a repository's overview tells ignored findings from open ones too", async () => {
  const { id } = await findRepositoryByName(database.db, "acme", "shop");
  expect(await findingCounts(database.db, id)).toEqual({ fixed: 1, dismissed: 1, ignored: 1, open: 1 });
});

test("neither retention nor a removal changes a figure", async () => {
  const { db, url } = database;
  const before = await everyWay();
  await pruneRuns(db, new Date());
  await foldRuns(db, new Date("2020-03-08T06:00Z"));
  expect(await everyWay()).toEqual(before);

  const shop = await findRepositoryByName(db, "acme", "shop");
  await markRemoved(db, shop);
  await Promise.all([deleteRepository(db, shop.id), deleteRepository(db, shop.id)]);
  expect(await queryOnce(url, "select workflow_id from runs")).toEqual([{ workflow_id: "3.1" }]);
  const closed = (row) => ({ ...row, ignored: row.ignored + row.open, open: 0 });
  expect(await everyWay()).toEqual(
    before.map((each) => ({ ...each, items: each.items.map(closed), total: closed(each.total) })),
  );
  const totals = await runTotals(db);
  expect(totals.reduce((sum, { runs }) => sum + runs, 0)).toBe(7);
  expect(totals.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(4, 9);
});

test("what 0.1.0 stored is counted", async () => {
  const old = await freshDatabase(readFileSync(join(RELEASES, "0.1.0.sql"), "utf8"));
  const { total } = await usage({}, old).finally(old.close);
  expect(total).toMatchObject({ runs: 3, unpriced_runs: 3, findings: 2, fixed: 1, dismissed: 1 });
});
