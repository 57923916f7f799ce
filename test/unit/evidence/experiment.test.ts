import { expect, test } from "@jest/globals";
import { isNewFailure } from "../../../domain/evidence/checks.ts";
import { rerunResult, runExperiment } from "../../../domain/evidence/experiment.ts";
import { capOutput, cleanOutput, MAX_OUTPUT } from "../../../domain/evidence/output.ts";
import { readProof } from "../../../domain/evidence/proof.ts";
import { outcomeWithoutSecrets } from "../../../domain/review/without-secrets.ts";

const PROOF = { files: { "proof.js": "…" }, command: "node proof.js", expect: "got 1" };
const RESULTS = {
  fails: { end: "exited", code: 1, hasExpected: true, output: "got 1" },
  crashes: { end: "exited", code: 1, hasExpected: false, output: "no such module" },
  passes: { end: "exited", code: 0, hasExpected: false, output: "ok" },
  passesSayingIt: { end: "exited", code: 0, hasExpected: true, output: "got 1" },
  loops: { end: "stopped", limit: "time", output: "got 1" },
  noEnvironment: { end: "not run", failed: "environment", output: "" },
  noBuild: { end: "not run", failed: "build", output: "got 1" },
  notNew: { end: "not run", failed: "files", output: "" },
};

/** `runs` are the results in order, and every one must be asked for. A fix is the paths that it touches. */
async function judge(runs: string, fixes = {}, proof = PROOF) {
  const left = runs.split(" ").filter(Boolean);
  const { evidence } = await runExperiment(proof, {
    run: async () => RESULTS[left.shift()],
    fixes: Object.entries(fixes).map(([name, paths]) => ({
      name,
      apply: async () => paths && { commit: name, paths },
    })),
  });
  expect(left).toEqual([]);
  return evidence;
}

test.each([
  ["fails fails passes", { patch: ["a.js"] }, "base", undefined],
  ["fails fails crashes passes", { patch: ["a.js"] }, "fix", undefined],
  ["fails fails fails passes", { suggestion: ["a.js"], patch: ["a.js"] }, "fix", true],
  ["fails fails fails fails passes", { suggestion: ["a.js"], patch: ["a.js"] }, "fix", undefined],
  ["fails fails noEnvironment passes", { suggestion: null, patch: ["a.js"] }, "fix", undefined],
])("reproduced: %s", async (runs, fixes, control, isSuggestionTested) => {
  const evidence = await judge(runs, fixes);
  expect(evidence).toMatchObject({ status: "reproduced", control, output: "got 1" });
  expect(evidence.isSuggestionTested).toBe(isSuggestionTested);
});

test.each([
  ["passes", "proof passed", false],
  ["passesSayingIt", "proof passed", false],
  ["crashes", "without the expected output", false],
  ["loops", "limit on time", false],
  ["notNew", "as new files", false],
  ["fails passes", "flaky", false],
  ["fails crashes", "flaky", false],
  ["fails fails fails", "no control passed", false],
  ["fails fails loops", "no control passed", false],
  ["noEnvironment", "could not run", true],
  ["noBuild", "could not run, because the build failed", true],
  ["fails noEnvironment", "could not run", true],
  ["fails fails noEnvironment", "could not run", true],
])("not reproduced: %s", async (runs, reason, couldNotRun) => {
  const evidence = await judge(runs);
  expect(evidence).toMatchObject({ status: "not_reproduced", control: null, reason: expect.stringContaining(reason) });
  expect(evidence.couldNotRun ?? false).toBe(couldNotRun);
});

test.each([
  "proof.js",
  "package.json",
  "web/vitest.config.mts",
  "conftest.py",
  "pyproject.toml",
  ".cargo/config.toml",
  "pom.xml",
  "test/helpers.js",
  "sum_test.go",
  "src/test/java/SumTest.java",
])("a patch that touches %s is no control", async (path) => {
  const { status, reason } = await judge("fails fails fails", { patch: ["a.js", path] });
  expect([status, reason]).toEqual(["not_reproduced", expect.stringContaining("no control, as it touches")]);
});

test.each(["src/latest.js", "contest/score.py", "src/testimony.rs", "Contest.java"])("%s is no test", async (path) => {
  expect((await judge("fails fails fails passes", { patch: [path] })).status).toBe("reproduced");
});

test.each([
  [{ expect: " \n" }, '"expect" is empty'],
  [{ expect: "\u001b[31m" }, '"expect" is empty'],
  [{ command: undefined }, 'no "command"'],
  [{ command: "x".repeat(2001) }, "longer than"],
  [{ files: ["a.js"] }, "not an object"],
  [{ files: { "a.js": 1 } }, "not an object"],
  [{ files: { "a.js": "x".repeat(20_001) } }, "more than 20000"],
  [{ files: Object.fromEntries([..."abcdefghijk"].map((name) => [name, ""])) }, "more than 10 files"],
  ...["../a", "/etc/a", ".git/hooks/pre-push", "a/.GIT/b", "a//b", "", "a\nb", "a\\b"].map((path) => [
    { files: { [path]: "" } },
    "not a plain path",
  ]),
])("a malformed proof is never run: %#", async (fault, problem) => {
  const evidence = await judge("", {}, readProof({ ...PROOF, ...fault }));
  expect(evidence).toMatchObject({ status: "not_reproduced", files: {}, reason: expect.stringContaining(problem) });
});

test("a proof is read as models write it", () => {
  expect([undefined, null, {}, ""].map(readProof)).toEqual([null, null, null, null]);
  expect(readProof({ ...PROOF, files: { "./proof.js": "…" }, patch: null })).toEqual(PROOF);
  expect(readProof({ ...PROOF, files: null }).files).toEqual({});
});

test("a proof's file is redacted whatever its name", () => {
  const outcome = { judgements: [{ key: "hush", proof: { ...PROOF, files: { key: "hush", path: "hush" } } }] };
  const [{ key, proof }] = outcomeWithoutSecrets(outcome, (text) => text.replace("hush", "…")).judgements;
  expect([key, proof.files]).toEqual(["hush", { key: "…", path: "…" }]);
});

test.each([
  ["passes", "passes"],
  ["fails", "still fails"],
  ["crashes", "no longer applies"],
  ["loops", "could not run"],
  ["noBuild", "could not run"],
])("an open proof that %s", (name, result) => expect(rerunResult(RESULTS[name])).toBe(result));

test("a proof that redaction may have broken says nothing about its finding", async () => {
  const evidence = await judge("crashes", {}, { ...PROOF, files: { "proof.js": 'parse("[redacted]' } });
  expect(evidence).toMatchObject({ couldNotRun: true, reason: expect.stringContaining("was redacted") });
});

test.each([
  ["crashes", "passes", true],
  ["loops", "passes", true],
  ["noBuild", "passes", true],
  ["crashes", "crashes", false],
  ["crashes", "noEnvironment", false],
  ["noEnvironment", "passes", false],
  ["passes", undefined, false],
])("a check that %s on the head and %s on the base", (head, base, isNew) => {
  expect(isNewFailure({ head: RESULTS[head], base: RESULTS[base] })).toBe(isNew);
});

test("long output keeps its end and the expected text, and halves no character", () => {
  const noise = "😀".repeat(9000);
  const shown = capOutput(`${noise}x got 1 ${noise}y the end\n`, "got 1");
  expect(shown).toMatch(/got 1.*the end$/s);
  expect(shown).not.toMatch(/\p{Cs}/u);
  expect(shown.length).toBeLessThan(MAX_OUTPUT + 20);
  expect(cleanOutput("\u001b[31mred\u001b[0m\r\n\0")).toBe("red\n\uFFFD");
});
