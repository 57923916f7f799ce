import type { DollarTotal } from "../../../domain/spend/totals.ts";
import { pluralize } from "../../../domain/wording.ts";
import { dollars } from "./basics.tsx";

/** What goes after a sum of dollars: " + 2 runs with no price", or nothing. */
export function unpricedNote(runs: number): string {
  return runs > 0 ? ` + ${pluralize(runs, "run")} with no price` : "";
}

/** "$0.24", or "$0.24 + 1 run with no price". */
export function dollarTotal({ known_usd, unpriced_runs }: DollarTotal): string {
  return dollars(known_usd) + unpricedNote(unpriced_runs);
}

/** The bars of the charts of dollars and of runs: one for each date, also where nothing ran. */
export function dailySeries(dates: string[], spent: (DollarTotal & { date: string; runs: number })[]) {
  const byDate = new Map(spent.map((day) => [day.date, day]));
  const days = dates.map((date) => byDate.get(date) ?? { date, runs: 0, known_usd: 0, unpriced_runs: 0 });
  return {
    dollars: days.map((day) => ({ date: day.date, value: day.known_usd, note: unpricedNote(day.unpriced_runs) })),
    runs: days.map(({ date, runs }) => ({ date, value: runs })),
  };
}
