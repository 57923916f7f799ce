import { expect, test } from "@jest/globals";
import { limitsOf } from "../../../cli/local/options.ts";
import { AUDIT_MODELS, payerApprovedAuditors } from "../../../domain/audit/auditors.ts";
import { withDefaultCaps, withoutCaps } from "../../../domain/default-caps.ts";
import { settingsSchema } from "../../../domain/settings.ts";
import { Budget, remainingAllowance } from "../../../domain/spend/budget.ts";
import { Meter } from "../../../domain/spend/meter.ts";

test.each([
  [{}, [5, 50, "allow"]],
  [{ usd_per_review: null, usd_per_day: null }, [null, null, "allow"]],
  [{ usd_per_day: null }, [5, null, "allow"]],
  [{ usd_per_day: 2 }, [2, 2, "refuse"]],
  [{ usd_per_review: 10, usd_per_day: 5 }, [10, 5, "refuse"]],
  [{ usd_per_review: 80 }, [80, 80, "refuse"]],
  [{ usd_per_review: 5, unpriced_models: "allow" as const }, [5, 50, "allow"]],
])("the caps for %j", (given, expected) => expect(Object.values(withDefaultCaps(given))).toEqual(expected));

test("a model with no price drops the default caps, and is refused under any other", () => {
  const settings = (given) => settingsSchema.parse({ model: "mine", ...withDefaultCaps(given) });
  expect(withoutCaps(settings({}), null)).toMatchObject({ usd_per_review: null, usd_per_day: null });
  expect(() => withoutCaps(settings({}), 5)).toThrow("over all repositories");
  for (const given of [{ usd_per_review: 5 }, { usd_per_day: 10, unpriced_models: "allow" }])
    expect(() => withoutCaps(settings(given), null)).toThrow("no price is known");
});

const flags = { maxTokens: 100, maxRequests: 10, timeout: 1 };

test("the default cap holds for what has a price, whatever else the run uses, and across a command's two reviews", () => {
  const limits = limitsOf(flags);
  const meter = new Meter(new Budget("run", limits).grant());
  for (const usd of [3, null]) meter.settle(meter.book({ tokens: 1, usd }).entry.sequence, { tokens: 1, usd });
  expect(remainingAllowance(limits, meter.spent)).toEqual({ tokens: 98, requests: 8, usd: 2, allowsUnpriced: true });
  expect(meter.book({ tokens: 1, usd: 2.5 }).limit).toContain("budget of $5.00 ($3.00 used)");
});

test("a chosen cap refuses a request with no price, and none is none", () => {
  const book = (maxUsd, usd) =>
    new Meter(new Budget("run", limitsOf({ ...flags, maxUsd })).grant()).book({ tokens: 1, usd }).limit;
  expect([book(5, null), book(Infinity, 100)]).toEqual([expect.stringContaining("$5.00"), null]);
});

test("someone who does not pay gets only the provider and the models of the settings", () => {
  const agent = { runtime: "builtin", provider: "anthropic", model: "claude-sonnet-5-5", payer: "pat" } as const;
  const ask = (asked, settings = {}) =>
    payerApprovedAuditors(asked, ["anthropic", "openai"], agent, { model: null, prices: {}, ...settings });
  expect(ask([]).map(({ model }) => model)).toEqual(AUDIT_MODELS.anthropic);
  expect(ask([], { model: agent.model })).toEqual([{ provider: "anthropic", model: agent.model }]);
  expect(ask(["gpt-6-luna"], { prices: { "gpt-6-luna": {} } })).toMatchObject([{ provider: "anthropic" }]);
  for (const model of ["claude-opus-4-1", "gpt-6-luna"]) expect(() => ask([model])).toThrow("pat pays for this audit");
});
