import { knownUsd, type Usage } from "./budget.ts";

/** The dollars of several runs. `known_usd` is a lower bound while any of them used a model with no known price. */
export interface DollarTotal {
  known_usd: number;
  unpriced_runs: number;
}

/** Takes the usage of each run. */
export function sumDollars(spent: Usage[]): DollarTotal {
  const known = spent.reduce((sum, usage) => sum + knownUsd(usage), 0);
  return { known_usd: Number(known.toFixed(9)), unpriced_runs: spent.filter(({ usd }) => usd === null).length };
}

/** `sumDollars`, with the requests and the tokens. */
export function sumSpend(spent: Usage[]) {
  const total = (part: "requests" | "tokens") => spent.reduce((sum, usage) => sum + usage[part], 0);
  return { model_requests: total("requests"), tokens: total("tokens"), ...sumDollars(spent) };
}
