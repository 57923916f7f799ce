import { expect, test } from "@jest/globals";
import { showFigures, usageCsv } from "../../api/views/usage.ts";

const FIGURES = showFigures({
  ...{ runs: 2, unpricedRuns: 1, requests: 3, tokens: 4000, usd: 0.24 },
  ...{ fixed: 1, dismissed: 0, ignored: 0, open: 3, reproduced: 1, medianSeconds: null },
});
const NUMBERS = "2,3,4000,0.24,1,4,1,0,0,3,1,0.25,\r\n";
const csvOf = (key: string, by = "author") => usageCsv({ by, items: [{ key, ...FIGURES }] });

test("it starts with a byte order mark and a header, and numbers and dates stay as they are", () => {
  expect(csvOf("2026-01-31", "day")).toBe(
    "\ufeffday,runs,model_requests,tokens,known_usd,unpriced_runs,findings,fixed,dismissed,ignored,open,reproduced," +
      `reproduced_share,median_seconds_to_review\r\n2026-01-31,${NUMBERS}`,
  );
  expect(usageCsv({ by: "model", items: [] })).toMatch(/^\ufeffmodel,runs,.*\r\n$/);
});

test.each([
  ...["=1+1", "+1", "-x", "@SUM(A1)", " =1", "＝1", "007", "1e5", "3/4", "TRUE"].map((name) => [name, `'${name}`]),
  ...["jan-5", "March1", "may/2024", "1-sept", "2026-01-31T10:00", "10am", "$5", "(5)"].map((name) => [
    name,
    `'${name}`,
  ]),
  ...["may", "mark1", "3m/shop", "(custom)"].map((name) => [name, name]),
  ["\t=1", `"'\t=1"`],
  ['=A("b")', `"'=A(""b"")"`],
  ["a,b", '"a,b"'],
  ["a;=1", '"a;=1"'],
  ["a\n=1", '"a\n=1"'],
  ["a\r=1", '"a\r=1"'],
  ["zoë@例.jp", "zoë@例.jp"],
  ["gpt-5.1", "gpt-5.1"],
])("the name %j stays text, in one cell", (name, cell) => {
  expect(csvOf(name).split("median_seconds_to_review\r\n")[1]).toBe(`${cell},${NUMBERS}`);
});
