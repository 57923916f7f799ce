import { expect, test } from "@jest/globals";
import { isReproduced } from "../../../domain/evidence/types.ts";
import { evidenceIn, fixedRemark, rerunNotes } from "../../../domain/review/evidence.ts";
import { reconcile } from "../../../domain/review/reconcile.ts";
import { blocks, verdictOf } from "../../../domain/review/verdict.ts";
import { judgementsOf, parseVerdicts } from "../../../domain/review/verification.ts";

const place = { id: null, path: "a.js", line: 1, startLine: null, side: null, suggestion: null };
const BUG = { ...place, severity: "blocking", title: "add subtracts its operands", body: "add(2, 1) is 1." };
const proof = { command: "node proof.js", expect: "got 1" };
const REPRODUCED = { ...proof, status: "reproduced", control: "base" };
const MISSED = { ...proof, status: "not_reproduced", control: null };
const SET_UP = { setUp: { setup: "npm ci", problem: null, checks: [] } };
const withSetUp = (fields, outcomes = {}) => ({
  wasSetUpDue: true,
  outcomes: { setup: { setUp: { ...SET_UP.setUp, ...fields } }, ...outcomes },
});
const checked = (check) => ({ "check/0": { check } });
const exited = (code) => ({ end: "exited", code });

function review(earlier, answer, judgements = null, outcomes = {}, wasSetUpDue = false) {
  const reruns = earlier.filter(isReproduced).map(({ id }) => Number(id.slice(1)));
  const evidence = evidenceIn(new Map(Object.entries(outcomes)), { setUp: wasSetUpDue, reruns });
  const input = { answer: { findings: [], fixed: [], ...answer }, diffs: [], isAnalyzed: () => false };
  return reconcile(earlier, { ...input, judgements, evidence }).then((reconciled) => ({ ...reconciled, evidence }));
}

async function found({ verdict = {}, hurried, evidence, outcomes = {}, wasSetUpDue = false, finding = BUG }) {
  const answer = { findings: [finding] };
  const verdicts = parseVerdicts(
    JSON.stringify({ hurried, verdicts: [verdict && { id: "F1", holds: true, ...verdict }] }),
  );
  const judgements = judgementsOf((await review([], answer)).all, verdicts);
  const ran = evidence && { "proof/0": { evidence, key: judgements[0].key } };
  return (await review([], answer, judgements, { ...outcomes, ...ran }, wasSetUpDue)).all[0];
}

test.each([
  ["it was reproduced", { verdict: { proof }, evidence: REPRODUCED }, true],
  ["its proof failed", { verdict: { proof }, evidence: MISSED }, false],
  ["the verifier offered no proof", {}, false],
  ["the same, in an environment", { wasSetUpDue: true, outcomes: { setup: SET_UP } }, false],
  ["the verifier did not reach it", { verdict: null }, true],
  ["the verifier was cut short", { hurried: true }, true],
  ["its proof was never run", { verdict: { proof } }, true],
  ["its proof could not run", { verdict: { proof }, evidence: { ...MISSED, couldNotRun: true } }, true],
  ["the set-up failed", withSetUp({ problem: { reason: "…" } }), true],
  ["it failed on a later worker", withSetUp({}, { "setup/head": { setUpProblem: { reason: "…" } } }), true],
  ["the set-up met a fault", { wasSetUpDue: true }, true],
  [
    "a check's build failed",
    withSetUp({ checks: [{ name: "unit" }] }, checked({ name: "unit", head: { end: "not run" } })),
    true,
  ],
  ["a check failed", withSetUp({ checks: [{ name: "unit" }] }, checked({ name: "unit", head: exited(1) })), false],
  ["a check never ran", withSetUp({ checks: [{ name: "unit" }] }), true],
  [
    "the build failed alone",
    withSetUp({ build: "tsc" }, checked({ name: "build", isBuild: true, head: exited(2) })),
    true,
  ],
  [
    "the build passed alone",
    withSetUp({ build: "tsc" }, checked({ name: "build", isBuild: true, head: exited(0) })),
    false,
  ],
  ["it is a found secret", { finding: { ...BUG, byAnalyzer: true } }, true],
])("block_on: reproduced, when %s", async (_, setting, isBlocking) => {
  const findings = [await found(setting)];
  const verdict = (blockOn) => verdictOf({ coverage: [], gap: null, preMerge: [], findings, blockOn });
  const title = "1 blocking, 0 not blocking findings";
  expect(verdict("reproduced")).toEqual({ conclusion: isBlocking ? "failure" : "success", title });
  expect(verdict(undefined)).toEqual({ conclusion: "failure", title });
});

test("an opinion that comes back as blocking has not been put to the test as that", async () => {
  const minor = await found({ finding: { ...BUG, severity: "not_blocking" } });
  const [risen] = (await review([minor], { findings: [BUG] })).all;
  const [same] = (await review([await found({})], { findings: [BUG] })).all;
  expect([risen, same].map((finding) => blocks(finding, "reproduced"))).toEqual([true, false]);
});

test.each([
  ["no verdict", null, true, "add overflows on large operands"],
  ["a proof", { holds: true, proof }, true, "add overflows on large operands"],
  ["no proof", { holds: true }, false, "add overflows on large operands"],
  ["a refutation", { holds: false, reason: "It does not." }, false, BUG.title],
])("an opinion that comes back as another claim, and gets %s", async (_, verdict, isBlocking, title) => {
  const opinion = await found({});
  const answer = { findings: [{ ...BUG, id: "F1", title: "add overflows on large operands" }] };
  const { restated } = await review([opinion], answer);
  const judgements = judgementsOf(restated, verdict ? [{ id: "F1", ...verdict }] : []);
  const outcomes = verdict?.proof ? { "proof/0": { evidence: REPRODUCED, key: judgements[0].key } } : {};
  const { all } = await review([opinion], answer, judgements, outcomes);
  expect(all.map((finding) => [finding.title, blocks(finding, "reproduced")])).toEqual([[title, isBlocking]]);
});

test("a suggestion is tested only while it is the one that was tried", async () => {
  const tested = await found({ verdict: { proof }, evidence: { ...REPRODUCED, isSuggestionTested: true } });
  const [again] = (await review([{ ...tested, suggestion: "a + b" }], { findings: [BUG] })).all;
  expect([again.evidence.status, again.evidence.isSuggestionTested]).toEqual(["reproduced", undefined]);
});

test.each([
  ["passes", true, "fixed", "reproduced", "Its proof now passes."],
  ["passes", false, "open", "reproduced", "its proof now passes, but"],
  ["still fails", true, "open", "reproduced", "its proof still fails"],
  ["no longer applies", true, "fixed", "not_reproduced", "Its proof no longer applies"],
  ["no longer applies", false, "open", "not_reproduced", "its proof no longer applies"],
  ["could not run", false, "open", "reproduced", "its proof could not run"],
  [null, true, "fixed", "reproduced", "Its proof could not run"],
])(
  "a re-review whose proof %s, where the model calls it fixed: %s",
  async (result, isSaidFixed, state, status, said) => {
    const earlier = await found({ verdict: { proof }, evidence: REPRODUCED });
    const outcomes = result ? { "rerun/1": { rerun: { findingId: "F1", result } } } : {};
    const { all, evidence } = await review([earlier], { fixed: isSaidFixed ? ["F1"] : [] }, [], outcomes);
    expect(all).toMatchObject([{ state, evidence: { status } }]);
    expect(blocks(all[0], "reproduced")).toBe(state === "open");
    expect(state === "open" ? rerunNotes(all, evidence)[0] : fixedRemark("F1", evidence)).toContain(said);
  },
);
