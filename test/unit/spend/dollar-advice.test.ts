import { expect, test } from "@jest/globals";
import { runConfigOf } from "../../../app/runs/payer.ts";
import { withDollarAdvice } from "../../../domain/review/dollar-advice.ts";
import { diffCapacity } from "../../../domain/review/groups.ts";
import { findGap, verdictOf } from "../../../domain/review/verdict.ts";
import { settingsSchema } from "../../../domain/settings.ts";
import { Budget } from "../../../domain/spend/budget.ts";
import { Meter } from "../../../domain/spend/meter.ts";

const configWith = (usd, settings = {}, provider = "anthropic") =>
  runConfigOf(settingsSchema.parse(settings), { user: { login: "pat" }, keys: [{ provider }] } as never, { usd });

test.each([
  ["too large", configWith(5), "$5.00, which `usd_per_review` sets."],
  ["too large", { ...configWith(5), payer: null }, "$5.00, which `--max-usd` sets."],
  ["too large", configWith(0.6), "$0.60, all that was left of the day. Raise `usd_per_day`"],
  ["not reviewed", configWith(0.6), "$0.60, all that was left of the day. Raise `usd_per_day`"],
  ["not reviewed", configWith(50, { usd_per_review: null }), "Raise `usd_per_day`"],
] as const)("a file that is %s fails the check, which names the dollar cap", (state, config, advice) => {
  const coverage = [{ path: "a.js", fingerprint: "", state }];
  const gap = withDollarAdvice(findGap(coverage, [], []), coverage, config);
  expect(gap.message).toContain(advice);
  expect(verdictOf({ coverage, gap, findings: [], preMerge: [] }).conclusion).toBe("failure");
});

test("the dollar cap is not named where it cannot be the cause", () => {
  const coverage = [{ path: "a.js", fingerprint: "", state: "too large" as const }];
  const gap = findGap(coverage, [], []);
  for (const config of [configWith(null), configWith(100), configWith(5, { model: "local" })])
    expect(withDollarAdvice(gap, coverage, config)).toEqual(gap);
});

test("an agent that the proxy stops is told of the day only if it lacked dollars", () => {
  const config = configWith(0.6, { runtime: "claude-code" });
  const told = (booking, share = 1) => {
    const message = new Meter(new Budget("run", config.limits).grant(share)).book(booking).limit;
    return withDollarAdvice({ title: "", message }, [], config).message.includes("usd_per_day");
  };
  const dear = { tokens: 1, usd: 1 };
  expect([told(dear), told(dear, 0.5), told({ tokens: 1e9, usd: 0 })]).toEqual([true, true, false]);
});

test("the default cap reads the diffs that the manual says", () => {
  expect(Math.round(diffCapacity(configWith(5)).bytes / 10_000)).toBe(67);
  expect(diffCapacity(configWith(5, {}, "openai")).groups).toBe(1);
});
