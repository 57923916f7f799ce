import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { packageRoot } from "../../../infra/system/files.ts";
import { readManifest } from "../../eval/manifest.ts";
import { repositoryOf } from "../../eval/review-case.ts";
import { scoreCase, totalOf } from "../../eval/score.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

const { cases } = readManifest(join(packageRoot, "test/eval/cases.yaml"));
const at = (line, path = "a.py", start_line = null) => ({ path, line, start_line });
const score = (bugs, findings, rest = {}) =>
  scoreCase("case", bugs, { findings, error: null, requests: 2, tokens: 100, usd: 0.25, ...rest });

test.each([
  ["two lines away", [at(10)], [at(12)], 1],
  ["three lines away", [at(10)], [at(7), at(13)], 0],
  ["in another file", [at(10)], [at(10, "b.py")], 0],
  ["a range over it", [at(10)], [at(15, "a.py", 9)], 1],
  ["inside its range", [{ ...at(10), end_line: 20 }], [at(18)], 1],
  ["told twice", [at(10)], [at(10), at(11)], 1],
  ["one finding between two bugs", [at(10), at(12)], [at(11)], 1],
  ["two findings that could take the same bug", [at(12), at(10)], [at(11), at(14)], 2],
])("matching a bug: %s", (_, bugs, findings, found) => {
  expect(score(bugs, findings)).toMatchObject({ found, reported: findings.length });
});

test("a failed review finds nothing and is not clean, and its cost counts", () => {
  const failed = { error: "Stopped" };
  const scores = [
    score([at(1)], [at(1), at(9)]),
    score([at(1)], [at(1)], failed),
    score([], [], failed),
    score([], []),
  ];
  expect(totalOf(scores)).toMatchObject({ precision: 0.5, recall: 0.5, failed: 2, clean_passed: 1, usd: 1 });
});

test("reproduced findings are also scored apart, against all bugs", () => {
  const proved = (line, status) => ({ ...at(line), evidence: { status } });
  const findings = [proved(1, "reproduced"), proved(10, "not_reproduced"), at(30), at(40)];
  expect(totalOf([score([at(1), at(10)], findings)])).toMatchObject({
    precision: 0.5,
    recall: 1,
    reproduced: { precision: 1, recall: 0.5, reported: 1, found: 1 },
  });
});

test("what cannot be known is null", () => {
  expect(totalOf([score([], [], { usd: null })])).toMatchObject({ precision: null, recall: null, usd: null });
});

test("a manifest cannot write outside its repository", () => {
  const file = join(repos.folder(), "cases.json");
  writeFileSync(file, JSON.stringify({ cases: [{ name: "a", title: "A", bugs: [], after: { "../a": "" } }] }));
  expect(() => readManifest(file)).toThrow(/Case 1 of .* is wrong/);
});

test.each(cases.filter(({ bugs }) => bugs.length > 0))("the bug of $name is on a line that it adds", (change) => {
  const repository = repositoryOf(repos, change);
  for (const { path, line } of change.bugs)
    expect(repository.git("blame", "-s", `-L${line},${line}`, "main..feature", "--", path)).toMatch(/^[0-9a-f]/);
});
