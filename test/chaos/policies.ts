import { AGENT, MODEL, PRICE } from "./model.ts";

/** Where it is about noon, so that no day ends during the run. */
function middayZone(): string {
  const behind = new Date().getUTCHours() - 12;
  return `Etc/GMT${behind < 0 ? "" : "+"}${behind}`;
}

const COMMON = {
  ...{ runtime: "custom", command: AGENT, provider: "anthropic", model: MODEL, prices: { [MODEL]: PRICE } },
  ...{ verify: false, analyzers: false, time_zone: middayZone(), daily_limit: 1000, usd_per_day: 10_000 },
  ...{ requests_per_review: 10, tokens_per_review: 2_000_000, usd_per_review: 5 },
};
/** With this time limit a proof may take five minutes, which outlasts any wait at a gate. */
const RUNS_CODE = { environment: "auto", verify: true, minutes_per_review: 75 };
/** The least that can be set. The other caps are out of its way. */
const TOKEN_CAP = { tokens_per_review: 100_000, requests_per_review: 100, usd_per_review: 50 };

/**
 * A round has one repository for each that it deals a pull request to. The first three have no daily limit, so every forge gets one such.
 * The daily limits run out part of the way through their `pulls`.
 */
export const POLICIES = {
  proofs: () => ({ ...RUNS_CODE, block_on: "reproduced" }),
  testedFixes: () => ({ ...RUNS_CODE, autofix: true }),
  tokenCap: () => ({ ...TOKEN_CAP, autofix: true, payer: "instance" }),
  dailyRuns: (pulls: number) => ({ autofix: true, payer: "instance", daily_limit: Math.floor(pulls * 0.8) }),
  dailyDollars: (pulls: number) => ({ usd_per_review: 0.65, usd_per_day: 0.65 + pulls * 0.12 }),
  // One for each forge.
  plain1: () => ({}),
  plain2: () => ({}),
  plain3: () => ({}),
};
export type Policy = keyof typeof POLICIES;

export const settingsOf = (policy: Policy, pulls: number) => ({ ...COMMON, ...POLICIES[policy](pulls) });

const LIMITED: Policy[] = ["dailyRuns", "dailyDollars"];
const PLAIN: Policy[] = ["plain1", "plain2", "plain3"];
/** The first 16 of a round go through this twice, which reaches every limit and every kind of work. */
const OPENING: Policy[] = ["proofs", "testedFixes", ...LIMITED, "tokenCap", "testedFixes", ...LIMITED];
/** The rest are mostly plain, as a pull request with an environment takes about three times as many jails. */
const LATER: Policy[] = [...PLAIN, "proofs", ...LIMITED, ...PLAIN, "testedFixes", ...LIMITED, ...PLAIN, "tokenCap"];

/** Which repository gets a round's pull request with this index. */
export function dealTo(index: number): Policy {
  const deal = index < 2 * OPENING.length ? OPENING : LATER;
  return deal[index % deal.length];
}
