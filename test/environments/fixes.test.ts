import { expect, test } from "@jest/globals";
import { ApplicationFailure } from "@temporalio/common";
import { pruneRuns } from "../../infra/db/retention.ts";
import { BUG, bodyOf, gated, RIGHT, says, useService, WRONG, writes } from "../e2e/life-support.ts";
import { eventually } from "../support/service.ts";

const world = useService();
const PROOF = 'import { add } from "../math.js";\nif (add(2, 1) !== 3) throw new Error("got " + add(2, 1));\n';
const proof = { files: { "test/add.mjs": PROOF }, command: "node test/add.mjs", expect: "got 1" };
const fence = (json) => `cat <<'END'\n\`\`\`json\n${JSON.stringify(json)}\n\`\`\`\nEND\n`;
const COPY_PROOF = "cp -r .git/proofs/F1/. .\n";
const mend = writes("math.js", RIGHT);
const isSecond = (prompt: string) => prompt.includes("Your first patch failed");
const attempts = (first: string, second: string) => (prompt: string) => (isSecond(prompt) ? second : first);
const resultsOf = ({ tests }) => tests.results.map(({ name, result }) => `${name} ${result}`);

/** A pull request whose one finding is reproduced. Later pushes are not reviewed. */
async function withProvenBug(fix, { environment = undefined, base = {}, ...settings } = {}) {
  const review = (prompt: string) =>
    prompt.startsWith("You are reviewing")
      ? says({ findings: [{ ...BUG, suggestion: RIGHT }] })
      : fence({ verdicts: [{ id: "F1", holds: true, proof }] });
  const all = { verify: true, trigger: "open", environment: environment ? "auto" : "off", ...settings };
  const shop = await world.project(all, { review, fix });
  const yaml = environment && { ".assay.yaml": JSON.stringify({ environment: { setup: "true", ...environment } }) };
  const main = shop.commit({ "package.json": '{ "type": "module" }', ...yaml, ...base }, "main");
  const wrong = shop.commit({ "math.js": WRONG }, "feature", main);
  await shop.open();
  await shop.concluded("failure");
  return {
    ...shop,
    wrong,
    fixIt: (body = {}) => bodyOf(shop.send("post", "/pulls/1/fixes", body), 202),
    approve: (task: number, scope = "once") =>
      bodyOf(shop.send("put", `/tasks/${task}/approvals/1`, { approved: true, scope }), 200),
    changed: () => shop.git.git("diff", "--name-only", wrong, "feature").split("\n"),
  };
}

test("a patch that passes is pushed without what its build, checks and proof left", async () => {
  const build = "mkdir -p out; date +%N > out/$RANDOM.js; echo built > stamp.txt";
  const checks = { unit: "echo log > unit.log", old: "echo broken; false" };
  const fix = () => `${mend}${COPY_PROOF}${build}; ${checks.unit}; node test/add.mjs; echo new > out.txt; echo Done.`;
  const shop = await withProvenBug(fix, { environment: { build, checks }, base: { "stamp.txt": "stale\n" } });
  await shop.fixIt();
  const [run] = await shop.runsReach(2, "ready");
  expect(shop.changed()).toEqual(["math.js", "out.txt"]);
  expect(resultsOf(run)).toEqual(["build passed", "F1 passed", "unit passed", "old inconclusive"]);
  expect(run.tests).toMatchObject({
    status: "passed",
    notes: [expect.stringContaining('"stamp.txt", "test/add.mjs"')],
  });
  expect(shop.prompts.fix).toEqual([expect.stringContaining("got 1")]);
});

test("a proof stays where the agent says that it keeps it, and a fix's pull request tells of it", async () => {
  const fix = () => `${mend}${COPY_PROOF}echo Floats are untried.\n${fence({ kept: ["test/add.mjs"] })}`;
  const shop = await withProvenBug(fix, { fix_delivery: "pull_request" });
  await shop.fixIt();
  const [run] = await shop.runsReach(2, "ready");
  expect(shop.git.git("show", `${run.commit}:test/add.mjs`)).toBe(PROOF.trim());
  const { body } = await shop.get("/pulls/2");
  expect(body).toMatch(/1 of 1 command passed.*The proof of F1 \(`node test\/add.mjs`\) passed.*Floats are untried.$/s);
});

test("a patch that breaks the build gets a second attempt, which goes on from it", async () => {
  const fix = attempts(`${mend}touch broken new.snap`, "rm broken");
  const build = "if test -e broken; then echo error $((40+2)); exit 2; fi";
  const base = { ".assay.yaml": JSON.stringify({ environment: { setup: "true", build }, path_filters: ["!*.snap"] }) };
  const shop = await withProvenBug(fix, { environment: { build }, base });
  await shop.fixIt();
  const [run] = await shop.runsReach(2, "ready");
  expect(shop.prompts.fix[1]).toMatch(/error 42.*\+export const add = \(a, b\) => a \+ b/s);
  expect(shop.changed()).toEqual(["math.js", "new.snap"]);
  expect(run).toMatchObject({ model_requests: 2, tests: { status: "passed" } });
});

test("a second patch that removes the failing test waits", async () => {
  const fix = attempts(`${mend}touch untidy`, "rm test/tidy.sh");
  const environment = { checks: { tidy: "! test -e test/tidy.sh || sh test/tidy.sh" } };
  const shop = await withProvenBug(fix, { environment, base: { "test/tidy.sh": "! test -e untidy\n" } });
  await shop.fixIt();
  const [run] = await shop.runsReach(2, "waiting");
  expect([run.tests.status, ...resultsOf(run)]).toEqual(["inconclusive", "F1 passed", "tidy passed"]);
  expect(shop.tip()).toBe(shop.wrong);
});

test("what a build leaves as it fails on the head stays out of the patch", async () => {
  const build = "mkdir -p out; touch out/math.js; test -e typed";
  const shop = await withProvenBug(() => `${mend}touch typed; ${build}`, { environment: { build } });
  await shop.fixIt();
  await shop.runsReach(2, "ready");
  expect(shop.changed()).toEqual(["math.js", "typed"]);
});

test("a weakened proof does not count, and its patch waits even under earlier approvals", async () => {
  const weaken = `${writes("test/add.mjs", "// Fine.\n")}echo All tests pass.\n${fence({ kept: ["test/add.mjs"] })}`;
  const held = gated(attempts(weaken, "exit 3"));
  const shop = await withProvenBug(held.script, { fix_approval: true });
  await shop.fixIt();
  await shop.approve(2, "pull");
  held.open();
  const [run] = await shop.runsReach(2, "waiting");
  expect(run).toMatchObject({
    approval: null,
    patch: expect.stringContaining("+// Fine."),
    tests: { status: "failed" },
  });
  expect(run.tests.results).toMatchObject([{ detail: "still fails", output: expect.stringContaining("got 1") }]);
  expect(run.tests.notes.at(-1)).toMatch(/^A second attempt failed\..*3/s);
  expect(shop.tip()).toBe(shop.wrong);

  await shop.approve(2);
  const [{ commit }] = await shop.runsReach(2, "ready");
  expect(shop.tip()).toBe(commit);
  await eventually(async () => {
    await pruneRuns(world.service.services.db, new Date());
    return (await shop.list("/tasks/2/transcript")).length === 0;
  });
  expect((await shop.get("/tasks/2")).runs).toMatchObject([{ patch: run.patch, tests: run.tests }]);
});

test("of two patches that fail, the better one waits", async () => {
  const fix = attempts(`${mend}touch untidy`, writes("math.js", WRONG));
  const shop = await withProvenBug(fix, { environment: { checks: { tidy: "! test -e untidy" } } });
  await shop.fixIt();
  const [run] = await shop.runsReach(2, "waiting");
  expect(resultsOf(run)).toEqual(["F1 passed", "tidy failed"]);
  expect(run).toMatchObject({ needs_approval: true, patch: expect.stringContaining(`+${RIGHT}`) });
  expect(run.tests.notes.at(-1)).toContain("The second did worse");
});

test("with no budget for a second attempt the first patch waits", async () => {
  const shop = await withProvenBug(() => "touch useless");
  await bodyOf(shop.send("put", "/settings", { ...shop.settings, requests_per_review: 1, accept_terms: true }), 200);
  await shop.fixIt();
  const [{ tests }] = await shop.runsReach(2, "waiting");
  expect([tests.status, tests.notes.at(-1)]).toEqual(["failed", expect.stringContaining("No budget")]);
  expect(shop.prompts.fix).toHaveLength(1);
});

test("a patch whose testing faults waits, and is not called tested", async () => {
  const checks = { slow: "if test -e slow; then sleep 200; fi" };
  const shop = await withProvenBug(() => `${mend}touch slow`, { environment: { checks } });
  const workflowId = (await shop.fixIt()).runs[0].workflow_id;
  const { workflow, activity } = world.service.services.temporal;
  await eventually(async () => {
    const [{ activityId, activityType }] = (await workflow.getHandle(workflowId).describe()).raw.pendingActivities;
    if (activityType.name !== "testFix") return false;
    await activity.fail({ workflowId, activityId }, ApplicationFailure.nonRetryable("no jail"));
  }, 180_000);
  const [{ tests }] = await shop.runsReach(2, "waiting");
  expect(tests).toMatchObject({ status: "faulted", results: [], notes: [expect.stringContaining("no jail")] });
  expect(shop.tip()).toBe(shop.wrong);
});

test("after a failed set-up the patch is pushed as untested", async () => {
  const shop = await withProvenBug(() => mend, { environment: { setup: "exit 1", checks: { unit: "true" } } });
  await shop.fixIt();
  const [{ tests }] = await shop.runsReach(2, "ready");
  expect(tests).toMatchObject({ status: "not_run", notes: [expect.stringContaining("could not be set up")] });
});
