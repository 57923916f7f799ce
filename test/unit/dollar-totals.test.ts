import { expect, test } from "@jest/globals";
import { dailySeries, dollarTotal } from "../../api/web/parts/spend.ts";
import { sumDollars } from "../../domain/spend/totals.ts";

const spent = (usd: number | null, pricedUsd?: number) => ({ requests: 1, tokens: 1, usd, pricedUsd });

test.each([
  [[], "$0.00"],
  [[spent(0.1), spent(0.14)], "$0.24"],
  [[spent(0.24), spent(null)], "$0.24 + 1 run with no price"],
  [[spent(0.2), spent(null, 0.04), spent(null)], "$0.24 + 2 runs with no price"],
])("a run with no price hides no other run's dollars: %j", (runs, text) => {
  expect(dollarTotal(sumDollars(runs))).toBe(text);
});

test("a day's bar shows its known dollars", () => {
  const day = { date: "2026-01-02", runs: 2, known_usd: 0.24, unpriced_runs: 1 };
  expect(dailySeries(["2026-01-01", day.date], [day]).dollars).toEqual([
    { date: "2026-01-01", value: 0, note: "" },
    { date: day.date, value: 0.24, note: " + 1 run with no price" },
  ]);
});
