import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import { USAGE_GROUPINGS, type UsageSums } from "../../infra/db/usage.ts";
import { listView } from "./common.ts";
import { dollarTotalView, spendView } from "./repositories.ts";

const figuresView = z.object({
  runs: z.int(),
  ...spendView.shape,
  ...dollarTotalView.shape,
  findings: z.int(),
  fixed: z.int(),
  dismissed: z.int(),
  ignored: z.int().describe("Still open when the pull request closed"),
  open: z.int(),
  reproduced: z.int(),
  reproduced_share: z.number().nullable().describe("Of all findings, from 0 to 1"),
  median_seconds_to_review: z.number().nullable(),
});
export type UsageFigures = z.infer<typeof figuresView>;

const rowView = z.object({ key: z.string().describe("The repository, author, model or date"), ...figuresView.shape });
export type UsageRow = z.infer<typeof rowView>;

export const instanceUsageView = listView(rowView).extend({
  by: z.enum(USAGE_GROUPINGS),
  from: z.iso.date(),
  to: z.iso.date(),
  time_zone: z.string(),
  total: figuresView,
});

export function showFigures(sums: UsageSums): UsageFigures {
  const { runs, requests, tokens, usd, unpricedRuns, fixed, dismissed, ignored, open, reproduced } = sums;
  const findings = fixed + dismissed + ignored + open;
  return {
    runs,
    model_requests: requests,
    tokens,
    cost_usd: unpricedRuns > 0 ? null : usd,
    known_usd: usd,
    unpriced_runs: unpricedRuns,
    findings,
    fixed,
    dismissed,
    ignored,
    open,
    reproduced,
    reproduced_share: findings > 0 ? Number((reproduced / findings).toFixed(4)) : null,
    median_seconds_to_review: sums.medianSeconds === null ? null : Number(sums.medianSeconds.toFixed(1)),
  };
}

const FORMULA_OR_BOOLEAN = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]|^(true|false)$/i;
/** The words that a number, a date or a time can hold, as in `1e5`, `jan-5` and `10am`. */
const WORD_OF_A_VALUE =
  /^(e|t|[ap]m|(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|oct(ober)?|(sept?|nov|dec)(ember)?)$/i;

/** Whether a spreadsheet, even from within quotes, would read this name as something other than text. */
function looksLikeValue(name: string): boolean {
  const words = name.match(/\p{L}+/gu) ?? [];
  return FORMULA_OR_BOOLEAN.test(name) || (/\d/.test(name) && words.every((word) => WORD_OF_A_VALUE.test(word)));
}

/** The byte order mark makes Excel read it as UTF-8. `cost_usd` is left out, since a column with gaps sums wrongly. */
export function usageCsv({ by, items }: Pick<z.infer<typeof instanceUsageView>, "by" | "items">): string {
  const figures = Object.keys(figuresView.shape).filter((key) => key !== "cost_usd");
  const asText = (name: string) => (by !== "day" && looksLikeValue(name) ? `'${name}` : name);
  return stringify(items, {
    bom: true,
    header: true,
    columns: [{ key: "key", header: by }, ...figures.map((key) => ({ key }))],
    record_delimiter: "windows",
    // Where the list separator is a semicolon or a tab, a name must not start a cell of its own after one.
    quoted_match: /[;\t\r\n]/,
    cast: { string: (value, { header }) => (header ? value : asText(value)) },
  });
}
