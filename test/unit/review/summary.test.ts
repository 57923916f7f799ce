import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { readDiagram } from "../../../domain/findings/diagram.ts";
import { renderComment } from "../../../domain/findings/render.ts";
import { readWalkthrough } from "../../../domain/findings/walkthrough.ts";
import { MAX_BODY } from "../../../domain/review/summary-and-check.ts";
import { summaryComment } from "../../../domain/review/summary-comment.ts";
import { packageRoot } from "../../../infra/system/files.ts";
import { placed } from "../findings/sample.ts";

const DIAGRAM = "sequenceDiagram\n  participant A as Web app\n  A->>B: pay(order)\n  alt ok\n  B-->>A: 200\n  end";
const areas = [{ name: "Sums", files: ["a|b.js"], change: "Adds <b>add</b>." }];

function summary(result = {}, findings = [placed()]) {
  return summaryComment({
    sha: "a".repeat(40),
    summary: "Adds sums.",
    gap: null,
    findings,
    usage: { requests: 3, tokens: 12_000, usd: 0.05 },
    payer: null,
    url: null,
    result: {
      reviewed: ["src/math.js"],
      skipped: [{ path: "yarn.lock", reason: "lock file" }],
      unchanged: 0,
      walkthrough: readWalkthrough({ areas, diagram: DIAGRAM, effort: 3 }),
      preMerge: [],
      refuted: [],
      related: [{ number: 4, title: "Add totals", sharedFiles: 2 }],
      notes: [],
      leftToday: { runs: 7, usd: 1.5 },
      ...result,
    },
  });
}

test("the summary has each part, with the details folded", () => {
  const text = summary();
  const folds = text.match(/<details>.*?<\/details>/gs);
  expect(folds).toEqual(
    [
      /\| Sums \| a\\\|b\.js \|/,
      /```mermaid\nsequenceDiagram/,
      /Pull request 4: `Add totals` \(2 shared files\)/,
      /1 reviewed, 1 skipped.*`src\/math.js`.*`yarn.lock`: lock file/s,
      /coding agent.*src\/math.js:3: Subtracts/s,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(text).toMatch(/Adds sums\..*3 of 5.*Cost: .*\$0\.05.*Left today: 7 runs and \$1\.50\.$/s);
  expect(text).not.toMatch(/(?<!\\)<b>/);
  expect(renderComment(placed(), null)).toMatch(/<details>.*coding agent.*Wrong sign.*<\/details>/s);
});

test("a huge summary fits, with whole folds and its cost", () => {
  const reviewed = Array.from({ length: 200 }, (_, index) => `${"folder/".repeat(80)}${index}`);
  const text = summary({ reviewed }, Array(400).fill(placed()));
  expect(text.length).toBeLessThanOrEqual(MAX_BODY);
  expect(text.split("<details>").length).toBe(text.split("</details>").length);
  expect(text).toMatch(/Left today.*$/);
});

test.each(["A->>B", "A->>end: hi", "A->>B: a; b", "A->>B: <img>", "A->>B: hi\nloop x", "A->>B: hi\nlink A: a @ b"])(
  "a diagram with %j is left out",
  (rows) => {
    expect(readWalkthrough({ diagram: `sequenceDiagram\n${rows}`, effort: 9 })).toEqual({
      areas: [],
      diagram: null,
      effort: null,
    });
  },
);

/** In a process of its own, since Jest takes long to load so many modules. */
const PARSE_ALL = `
  import { readFileSync } from "node:fs";
  import mermaid from "mermaid";
  const refused = [];
  for (const text of JSON.parse(readFileSync(0, "utf8")))
    if (!(await mermaid.parse(text, { suppressErrors: true }))) refused.push(text);
  console.log(JSON.stringify(refused));`;

test("every diagram that is accepted parses in Mermaid", () => {
  const words =
    "A B x X o end End endpoint loop looper opt options alt else par parser and android note Notes title titles link links as over of left off box rect actor participant create destroy activate autonumber break critical details properties accTitle wrap nowrap _ 1";
  const word = fc.constantFrom(...words.split(" "));
  const name = fc.oneof(
    fc.constantFrom("Api", "Db"),
    word,
    fc.tuple(word, word).map((pair) => pair.join("")),
  );
  const piece = fc.oneof(word, fc.constantFrom(..." ()/'\",._=+*?![]{}:-é語", " as ", "wrap:", "--", "-x"));
  const label = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
  const joined = (...parts) =>
    fc
      .tuple(...parts.map((part) => (typeof part === "string" ? fc.constantFrom(...part.split("|")) : part)))
      .map((texts) => texts.join(""));
  const message = joined(name, "->>|-->>|->|-->| ->> |->>+|-->>-", name, ":|: | : ", label);
  const row = fc.oneof(
    message,
    joined("participant |actor ", name),
    joined("participant |actor ", name, " as ", label),
    joined("Note left of |note right of |Note over |Note over Api,|note over Db, ", name, ":|: | : ", label),
    joined("loop |opt |alt |par ", label, "\n", message, "\nend|\nelse\nend|\nand\nend"),
    joined("alt a\nelse |par a\nand ", label, "\nend"),
  );
  const texts = fc.sample(joined("sequenceDiagram\n", "Api->>Db: get\n", row, "\n|\nDb->>Api: ok"), {
    seed: 6,
    numRuns: 3000,
  });
  const accepted = [DIAGRAM, ...texts].map(readDiagram).filter(Boolean);
  expect(accepted.length).toBeGreaterThan(1000);

  const broken = "sequenceDiagram\nA->>B";
  const input = JSON.stringify([broken, ...accepted]);
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", PARSE_ALL], { cwd: packageRoot, input });
  expect(JSON.parse(output.toString())).toEqual([broken]);
});
