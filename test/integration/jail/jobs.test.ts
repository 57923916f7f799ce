import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "@jest/globals";
import { MockActivityEnvironment } from "@temporalio/testing";
import { launchJail, settleUsage } from "../../../activities/jail/launch-jail.ts";
import { runJob } from "../../../activities/jail/run-job.ts";
import { failPart } from "../../../activities/jail/wait-steps.ts";
import { modelAccess } from "../../../cli/local/model-access.ts";
import { Budget } from "../../../domain/spend/budget.ts";
import { addLocalRepository, addLocalReview, forgetLocalReviews } from "../../../infra/db/local-review.ts";
import { findPatch } from "../../../infra/db/patches.ts";
import { findOutcome, listOutcomes, saveSnapshot } from "../../../infra/db/run-data.ts";
import { getRunScope } from "../../../infra/db/runs.ts";
import { outcomes } from "../../../infra/db/schema/tasks.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { readSnapshot } from "../../../infra/git/read-snapshot.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { freshDatabase } from "../../support/database.ts";
import { answer, startProvider } from "../../support/provider.ts";
import { repositories } from "../../support/repository.ts";

const made = repositories();
const [{ db, close }, jail] = await Promise.all([freshDatabase(), openJail(() => {})]);
let answers = 0;
const provider = await startProvider({ script: () => ({ text: answer({ summary: `Answer ${++answers}` }) }) });
afterAll(() => Promise.all([close(), provider.close(), made.remove()]));

const source = made.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
const [baseSha, headSha] = ["main", "feature"].map((branch) => source.git("rev-parse", branch));
const { config } = await modelAccess({ maxTokens: 2_000_000, maxRequests: 200 }, { ANTHROPIC_API_KEY: "made-up-key" });
const asActivity = (step) => new MockActivityEnvironment().run(step);

/** A review by the built-in agent, ready for its first jail. */
async function openReview() {
  await forgetLocalReviews(db);
  const repository = await addLocalRepository(db, { id: randomUUID(), url: source.folder });
  const pull = { title: "Change", body: "", headRef: "feature", headSha, baseRef: "main", baseSha };
  const { id: runId } = await addLocalReview(db, repository, pull, config);
  const deps = {
    db,
    jail,
    log: console,
    dataFolder: made.folder(),
    remoteOf: async () => new Remote(source.folder),
    upstreamsOf: async () => ({ anthropic: { url: provider.url, key: "made-up-key" } }),
  };
  const mirror = mirrorOf(deps.dataFolder, repository.id);
  await mirror.ensureCommits([headSha, baseSha], deps.remoteOf);
  const setting = { pull, runConfig: config, earlier: null, hasOpenFindings: false };
  await saveSnapshot(db, runId, await readSnapshot(mirror, { base: baseSha, head: headSha }, setting));
  const budget = new Budget(runId, config.limits);
  async function launch(part, attempt?) {
    const grant = budget.grant();
    const { usage } = await asActivity(() => launchJail(deps, { runId, part, attempt, grant, seconds: 100 }));
    expect(await settleUsage(deps, runId, grant.id)).toEqual(usage);
    budget.settle(grant, usage);
    return findOutcome(db, runId, part);
  }
  return { deps, runId, budget, launch };
}

/** Runs a command job where no payer can be had and no model request would be allowed. */
async function runCommand(job, seconds = 60) {
  const { deps, runId, budget } = await openReview();
  const refuse = () => Promise.reject(new Error("A command job asked for a model."));
  let transcript = "";
  const observer = { onOutput: (_stream, text) => (transcript += text) };
  const unpaid = { ...deps, observer, upstreamsOf: refuse, spendGuard: { permitFor: refuse } };
  let exit = null;
  const read = (given) => {
    exit = given;
    return { reply: given.stdout };
  };
  const scope = await getRunScope(db, runId);
  const launch = { runId, part: "analyze", grant: budget.grant(0), seconds };
  const outcome = await asActivity(() =>
    runJob(unpaid, scope, { kind: "command", checkout: async () => {}, read, ...job }, launch),
  );
  return { exit, outcome, transcript };
}

test("The reviewer is jailed: a command job has no prompt, no socket and no key", async () => {
  const { exit } = await runCommand({ command: "ls /run/assay; cat; env | grep -E 'PROMPT|ASSAY_JOB|_KEY|_URL'" });
  expect(exit.stdout).toBe("job.json\n");
});

test("a command job is given its files, and gives its exit status and output", async () => {
  const files = { "check/run.sh": "echo out; echo err >&2; exit 3" };
  const { exit, transcript } = await runCommand({ command: "bash check/run.sh", files });
  expect(exit).toEqual({ code: 3, stdout: "out\n", stderr: "err\n", patch: null });
  expect(transcript).toBe("err\n");
});

test("a command's prose is redacted before it is read or shown", async () => {
  const token = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
  const { exit, transcript } = await runCommand({ command: `echo got ${token}`, isProse: true });
  expect([exit.stdout, transcript]).toEqual(["got [redacted]\n", "got [redacted]\n"]);
});

test("a command that is stopped at a limit is a failure, and is not read", async () => {
  const { exit, outcome } = await runCommand({ command: "sleep 60" }, 1);
  expect([exit, outcome.failure.title]).toEqual([null, "Stopped at its time limit"]);
});

test("a command job whose grant was settled does not start", async () => {
  const { deps, runId, budget } = await openReview();
  const launch = { runId, part: "analyze", grant: budget.grant(0), seconds: 60 };
  await settleUsage(deps, runId, launch.grant.id);
  await expect(asActivity(() => launchJail(deps, launch))).rejects.toThrow("The grant was closed");
});

test("A crash loses nothing and repeats nothing: a relaunch finds its attempt's outcome, and a new attempt does not", async () => {
  const { runId, budget, launch } = await openReview();
  const summaries = [];
  for (const attempt of [undefined, 1, 2, 2]) summaries.push((await launch("find/0", attempt)).answer.summary);
  expect(summaries).toEqual(["Answer 1", "Answer 1", "Answer 2", "Answer 2"]);
  expect(budget.spent.requests).toBe(2);
  expect((await findOutcome(db, runId, "find/0", 1)).answer.summary).toBe("Answer 1");
});

test("a part's latest attempt is the one that is read, beside rows as 0.1.0 stored them", async () => {
  const { runId } = await openReview();
  const fix = (patch) => ({ fix: { patch: btoa(patch), summary: "" } });
  const store = (part, outcome) => db.insert(outcomes).values({ runId, part, outcome });
  await store("fix", fix("first"));
  await store("verify", { judgements: [] });
  expect(await findPatch(db, runId)).toBe("first");
  await store("fix#10", fix("tenth"));
  await store("fix#2", fix("second"));
  expect(await findPatch(db, runId)).toBe("tenth");
  const failure = { title: "The provider was down", message: "Try again." };
  await failPart({ db }, runId, "verify", failure, 2);
  expect(Object.fromEntries(await listOutcomes(db, runId))).toEqual({ fix: fix("tenth"), verify: { failure } });
});

test("a part that no job is registered for is a fault that names it", async () => {
  await expect((await openReview()).launch("audit/0")).rejects.toThrow('the part "audit" of a review');
});
