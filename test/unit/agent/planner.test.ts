import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { BudgetTracker, tokensIn } from "../../../reviewer/agent/budget-tracker.ts";
import { MIN_CAP, Planner } from "../../../reviewer/agent/planner.ts";

const RATES = { input: 3.75e-6, output: 15e-6 };
const allowances = fc.record({
  requests: fc.integer({ min: 1, max: 50 }),
  tokens: fc.integer({ min: 100_000, max: 2_000_000 }),
  usd: fc.option(fc.integer({ min: 25, max: 500 }).map((cents) => cents / 100)),
});
const sharesOfCap = fc.infiniteStream(fc.constantFrom(0.01, 0.2, 1));

test("however much of its cap and tool room each turn uses, an answer can still be booked", () => {
  const property = fc.property(
    allowances,
    fc.integer({ min: 5000, max: 40_000 }),
    sharesOfCap,
    (allowance, task, shares) => {
      const budget = new BudgetTracker(allowance, RATES);
      const planner = new Planner(budget, "claude-sonnet-5-5", true);
      let bytes = task;
      for (let cap = planner.workingCap(bytes); cap !== null; cap = planner.workingCap(bytes)) {
        expect(budget.affords([{ bytes, cap, output: 0 }])).toBe(true);
        const output = Math.ceil(cap * shares.next().value);
        budget.book({ bytes, cap });
        budget.settle({ input: tokensIn(bytes), cacheRead: 0, output });
        bytes += output * 4;
        bytes += planner.toolRoom(bytes);
      }
      expect(planner.finalCap(bytes + 300)).toBeGreaterThanOrEqual(4 * MIN_CAP);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["claude-sonnet-5-5", [32_000, 64_000, 128_000, 128_000]],
  ["anthropic/claude-sonnet-5.5", [32_000, 64_000, 128_000, 128_000]],
  ["gpt-6.1-sol", [32_000, 64_000, 128_000, 128_000]],
  ["claude-haiku-4-5", [16_000, 32_000, 64_000, 64_000]],
  ["qwen3-coder", [16_000, 32_000, 64_000, 64_000]],
])("the output cap of %s grows each time that it is reached", (model, expected) => {
  const planner = new Planner(new BudgetTracker({ requests: 200, tokens: 2_000_000, usd: null }, RATES), model, true);
  const caps = expected.map(() => {
    const cap = planner.workingCap(10_000);
    planner.raiseCap();
    return cap;
  });
  expect(caps).toEqual(expected);
});
