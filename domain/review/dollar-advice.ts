import type { Failure, RunConfig } from "../run.ts";
import { dollarFormat } from "../spend/budget.ts";
import { findPrice } from "../spend/prices.ts";
import type { Coverage } from "./coverage.ts";
import { diffCapacity } from "./groups.ts";
import { UNFINISHED } from "./verdict.ts";

/** The meter's messages that the dollar cap may have caused. */
const REFUSED = /its budget of \$|its share of the budget/;

/** Adds the run's dollar cap, and how to raise it, to a review's failure that the cap may have caused. */
export function withDollarAdvice(failure: Failure, coverage: Coverage, config: RunConfig): Failure {
  const { limits, payer, isCappedByDay } = config;
  if (limits.usd === null || !mayLackDollars(failure, coverage, config)) return failure;
  const cap = `This review's dollar cap was ${dollarFormat.format(limits.usd)}`;
  const advice = isCappedByDay
    ? `${cap}, all that was left of the day. Raise \`usd_per_day\` in the repository's or the instance's settings, or wait for the next day; then ask for a review.`
    : `${cap}, which \`${payer === null ? "--max-usd" : "usd_per_review"}\` sets.`;
  return { ...failure, message: `${failure.message} ${advice}` };
}

function mayLackDollars({ message }: Failure, coverage: Coverage, config: RunConfig): boolean {
  const { runtime, limits, provider, model, prices } = config;
  if (runtime === "static" || (provider && model && !findPrice(provider, model, prices))) return false;
  if (REFUSED.test(message) || (runtime === "builtin" && message.includes(UNFINISHED))) return true;
  const hasLessRoom = diffCapacity(config).bytes < diffCapacity({ ...config, limits: { ...limits, usd: null } }).bytes;
  return hasLessRoom && coverage.some(({ state }) => state === "too large");
}
