import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { forgetLocalReviews } from "../../infra/db/local-review.ts";
import { freshDatabase } from "./database.ts";
import { reviewWithProof } from "./proofs.ts";
import { repositories } from "./repository.ts";

const module = (operator: string, eol = "\n") => ["// Sums.", `exports.add = (a, b) => a ${operator} b;`, ""].join(eol);
const proofOf = (path: string) => ({
  files: { "proofs/sum.cjs": `require("assert").ok(require("../${path}").add(2, 1) === 3, "\\x1b[31mnot\\x1b[0m 3");` },
  command: "node proofs/sum.cjs",
  expect: "]: not 3",
});
const SUGGESTION = { path: "new.cjs", startLine: null, line: 2, suggestion: "exports.add = (a, b) => a + b;" };

/** What `runProof` does with good and bad proofs, in whichever jail `openJail` gives. */
export function describeProofs(openJail) {
  const made = repositories();
  const head = { "old.cjs": module("-"), "new.cjs": module("-"), "windows.cjs": module("-", "\r\n") };
  const source = made.withChange({ "old.cjs": module("+") }, head);
  let database = null;
  let jail = null;
  beforeAll(async () => {
    [database, jail] = await Promise.all([freshDatabase(), openJail()]);
  });
  afterAll(() => Promise.all([database.close(), made.remove()]));

  async function prove(proof, options = {}) {
    await forgetLocalReviews(database.db);
    const world = { db: database.db, jail, dataFolder: made.folder(), source };
    return (await reviewWithProof(world, { proof, ...options })).run();
  }
  /** Fails as expected on the head and passes on the base, unless `misdeed` gets in the way. */
  const misbehaving = (misdeed: string, options = {}) =>
    prove({ command: `test -e new.cjs || exit 0; echo broken; ${misdeed}; exit 1`, expect: "broken" }, options);

  test("Reproduced means that Assay ran it: a proof fails on the head and passes on the base", async () => {
    const output = expect.stringContaining("]: not 3");
    expect(await prove(proofOf("old.cjs"))).toMatchObject({ status: "reproduced", control: "base", output });
  });

  test("for new code the control is the suggestion, whatever the file's line endings", async () => {
    const evidence = await prove(proofOf("windows.cjs"), { claim: { ...SUGGESTION, path: "windows.cjs" } });
    expect(evidence).toMatchObject({ status: "reproduced", control: "fix", isSuggestionTested: true });
  });

  test("after a wrong suggestion, a patch with wrong counts and no prefixes is the control", async () => {
    const patch = `--- new.cjs\n+++ new.cjs\n@@ -7,9 +7,4 @@\n-exports.add = (a, b) => a - b;\n+${SUGGESTION.suggestion}`;
    const claim = { ...SUGGESTION, suggestion: "exports.add = (a, b) => a * b;" };
    const evidence = await prove({ ...proofOf("new.cjs"), patch }, { claim });
    expect([evidence.status, evidence.control, evidence.isSuggestionTested]).toEqual(["reproduced", "fix", undefined]);
  });

  test("a proof cannot replace one of the repository's files", async () => {
    const { reason } = await prove({
      files: { "old.cjs": "throw 'broken'" },
      command: "node old.cjs",
      expect: "broken",
    });
    expect(reason).toContain("could not be written as new files");
  });

  test("a proof has no prompt, socket, key or network, and its secrets are redacted", async () => {
    const token = "echo ghp_$(echo wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx)";
    const look =
      "ls /run/assay; env | grep -E 'PROMPT|_KEY|_URL|PROXY'; node -p 'Object.keys(os.networkInterfaces()) + \"\"'";
    const evidence = await misbehaving(`${look}; ${token}`);
    expect(evidence).toMatchObject({ status: "reproduced", output: "broken\njob.json\nlo\n[redacted]" });
  });

  test.each([
    ["loops", "while :; do sleep 1; done", /limit on time/, 60],
    ["forks without end", "while :; do sleep 600 & done", /limit on processes/, 1800],
    ["prints without end", "yes broken", /limit on output/, 1800],
  ])("a proof that %s is not reproduced", async (_, misdeed, reason, seconds) => {
    const evidence = await misbehaving(misdeed, { seconds });
    expect(evidence).toMatchObject({ status: "not_reproduced", reason: expect.stringMatching(reason) });
    expect(evidence.output).toContain("broken");
    expect(evidence.output.length).toBeLessThan(6100);
  });

  test("a flaky proof is not reproduced", async () => {
    const steady = jail;
    let runs = 0;
    // Fresh jails share nothing, so the luck comes from outside.
    jail = { ...steady, run: (spec) => steady.run({ ...spec, env: { RUN: String(++runs) } }) };
    const evidence = await misbehaving("test $RUN = 1 || exit 0").finally(() => {
      jail = steady;
    });
    expect(evidence).toMatchObject({ status: "not_reproduced", reason: expect.stringContaining("flaky") });
  });

  test("the build runs on each commit, and its failure is not the proof's", async () => {
    const built = await prove(proofOf("built.cjs"), { build: "echo building; cat old.cjs > built.cjs" });
    expect(built).toMatchObject({ status: "reproduced", output: expect.not.stringContaining("building") });
    const broken = await misbehaving("true", { build: "test -e new.cjs || exit 0; echo broken; exit 1" });
    expect(broken).toMatchObject({ status: "not_reproduced", couldNotRun: true, output: "broken" });
  });
}
