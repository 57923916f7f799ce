import { expect, test } from "@jest/globals";
import { answer } from "../support/provider.ts";
import { anthropic, BUG, repos, review } from "./review-support.ts";

const add = (sum) => ({ "src/math.js": `exports.add = (a, b) =>\n  ${sum};\n` });
const PROOF = {
  files: { "test/add.js": 'const sum = require("../src/math.js").add(1, 1);\nif (sum !== 2) throw "got " + sum;\n' },
  command: "node test/add.js",
  expect: "got 0",
};
const trying = (proof, id = "F1") => ({ name: "try_proof", input: { id, proof } });

test("the built-in verifier tries proofs in fresh jails, a few times, and only Assay's own run is evidence", async () => {
  const calls = [
    { name: "run", input: { command: "touch scratch; ls /run/assay" } },
    trying(PROOF, "F7"),
    trying({ ...PROOF, files: { "../out.js": "" } }),
    trying(PROOF),
    trying({ command: "ls", expect: "scratch" }),
    trying({ ...PROOF, expect: "got 5" }),
    trying({ ...PROOF, command: "true" }),
    trying({ ...PROOF, command: "false" }),
  ];
  const turns = [];
  const { env } = await anthropic((turn) => {
    turns.push(turn);
    if (turn.prompt.startsWith("You are reviewing"))
      return { text: answer({ findings: [{ ...BUG, suggestion: null }] }) };
    return turn.step === 0 ? { calls } : { text: JSON.stringify({ verdicts: [{ id: "F1", holds: true }] }) };
  });
  const { folder } = repos.withChange(add("a + b"), add("a - b"));
  const { stdout } = await review(["--no-analyzers", "--format", "json"], env, folder);

  expect(turns.map(({ tools }) => tools.includes("try_proof"))).toEqual([false, true, true]);
  for (const { prompt } of turns) expect(prompt).toContain("No dependencies are installed");
  const [commandSaw, ...reports] = turns[2].toolResults;
  expect(commandSaw).toContain("job.json");
  expect(commandSaw).not.toContain("model.sock");
  expect(reports).toEqual([
    expect.stringContaining('"id" is none of the claims: F1'),
    expect.stringContaining("is not a plain path"),
    expect.stringMatching(/^Reproduced.*merge base. Tries left: 3.*got 0/s),
    expect.stringMatching(/^Not reproduced. On the head the proof passed.*\nsrc$/s),
    expect.stringContaining("without the expected output"),
    expect.stringContaining("Tries left: 0"),
    expect.stringContaining("no tries are left"),
  ]);
  const { findings, run } = JSON.parse(stdout);
  expect(findings).toMatchObject([{ evidence: { status: "reproduced", command: PROOF.command, control: "base" } }]);
  expect(run.model_requests).toBe(3);
});
