import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { MIN_CAP, Planner } from "../../../reviewer/agent/planner.ts";
import { tokensIn, Wallet } from "../../../reviewer/agent/wallet.ts";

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
      const wallet = new Wallet(allowance, RATES);
      const planner = new Planner(wallet, 200_000, true);
      let bytes = task;
      for (let cap = planner.workingCap(bytes); cap !== null; cap = planner.workingCap(bytes)) {
        expect(wallet.affords([{ bytes, cap, output: 0 }])).toBe(true);
        const output = Math.ceil(cap * shares.next().value);
        wallet.book({ bytes, cap });
        wallet.settle({ input: tokensIn(bytes), cacheRead: 0, output });
        bytes += output * 4;
        bytes += planner.toolRoom(bytes);
      }
      expect(planner.finalCap(bytes + 300)).toBeGreaterThanOrEqual(4 * MIN_CAP);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
