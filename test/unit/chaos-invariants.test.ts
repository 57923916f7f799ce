import { expect, test } from "@jest/globals";
import { INSTALLED } from "../chaos/environment.ts";
import { judge } from "../chaos/invariants.ts";

const COMMIT = "c".repeat(40);

/** One pull request, reviewed once, in a repository that then reached its limit. */
function soundEvidence() {
  const slug = "acme/shop";
  const caps = { daily_limit: 1, requests_per_review: 2, tokens_per_review: 100, usd_per_review: 1, usd_per_day: 2 };
  const settings = { ...caps, environment: "auto" };
  const common = { name: "It", commit: COMMIT, check: { state: "passed" } };
  const outcomes = {
    "check/0": { check: { head: { output: `${INSTALLED}` } } },
    verify: { judgements: [{}] },
    "proof/0": { evidence: { status: "reproduced" } },
  };
  const project = {
    slug,
    forge: "Gitea",
    settings,
    isLimited: true,
    commits: [],
    quota: { runs: 1, usdSpent: 0.5, usdReserved: 0 },
    pulls: [
      {
        ...common,
        base: "main",
        reviews: [{ body: `Read ${COMMIT}.` }],
        threads: [],
        comments: [{ body: "A summary" }],
      },
    ],
    runs: [
      { ...common, job: "review", state: "ready", usage: {}, bookings: 1, bookedTokens: 50, bookedUsd: 0.5, outcomes },
    ],
    bill: [{ repository: slug, commit: COMMIT, job: "review", tokens: 50, usd: 0.5, installed: INSTALLED }],
    mailIds: ["<1>"],
  };
  return { projects: [project], leftovers: [], containers: [], layers: [{ isWhole: true }], malformed: [] };
}

function broken(spoil) {
  const evidence = soundEvidence();
  const [project] = evidence.projects;
  spoil({ ...evidence, ...project, project, pull: project.pulls[0], run: project.runs[0] });
  return judge(evidence).flatMap(({ name, violations }) => (violations.length > 0 ? name : []));
}

const fix = (run: number) => ({ parent: COMMIT, message: `Assay-Run: ${run}` });

test("sound evidence breaks nothing, and neither does an email that is sent again", () => {
  expect(broken(({ mailIds }) => mailIds.push(mailIds[0]))).toEqual([]);
});

test.each([
  ["a run that hangs", "concluded", ({ run }) => Object.assign(run, { state: "running" })],
  ["a check left pending", "concluded", ({ run }) => Object.assign(run, { check: { state: "pending" } })],
  ["a head with no run", "Every head", ({ runs }) => runs.pop()],
  [
    "a refusal over a review",
    "Every head",
    ({ pull }) => Object.assign(pull, { check: { state: "failed", title: "limit reached" } }),
  ],
  ["a failure", "made a run fail", ({ run }) => Object.assign(run, { state: "failed", failure: { message: "Boom" } })],
  [
    "a stop at a limit that is far off",
    "made a run fail",
    ({ project, run }) => {
      project.isLimited = false;
      Object.assign(run, { state: "cancelled", failure: { title: "Daily spending limit reached" } });
    },
  ],
  ["a green bug", "green", ({ pull }) => Object.assign(pull, { hasBug: true })],
  ["a lost review", "is on the forge", ({ pull }) => pull.reviews.pop()],
  ["a second review", "posted twice", ({ pull }) => pull.reviews.push(pull.reviews[0])],
  ["a second thread", "posted twice", ({ pull }) => pull.threads.push(...Array(2).fill({ body: "", replies: [] }))],
  ["a second summary", "posted twice", ({ pull }) => pull.comments.push({ body: "Another" })],
  ["a second report", "posted twice", ({ pull }) => pull.comments.push(...Array(2).fill({ body: "The fix from" }))],
  ["a proof that never ran", "reproduced", ({ run }) => Object.assign(run.outcomes, { "proof/0": {} })],
  [
    "a proof that ran twice",
    "reproduced",
    ({ run }) => Object.assign(run.outcomes, { again: run.outcomes["proof/0"] }),
  ],
  ["lost evidence", "reproduced", ({ pull }) => pull.threads.push({ body: "not reproduced", replies: [] })],
  ["an agent with half a layer", "whole environment", ({ bill }) => Object.assign(bill[0], { installed: 101 })],
  ["a check that never ran", "whole environment", ({ run }) => Object.assign(run.outcomes, { "check/0": {} })],
  ["a draft of a layer", "half-made", ({ layers }) => layers.push({ isWhole: false })],
  ["an untested fix", "untested", ({ run, runs }) => runs.push({ ...run, job: "fix" })],
  ["a wrong fix", "untested", ({ pull }) => Object.assign(pull, { hasCarelessFix: true })],
  ["a second fix", "pushed or opened twice", ({ project }) => project.commits.push(fix(1), fix(2))],
  ["an unbooked request", "unbooked", ({ bill }) => bill.push({ ...bill[0], tokens: 0, usd: 0 })],
  ["unbooked dollars", "unbooked", ({ bill }) => Object.assign(bill[0], { usd: 0.6 })],
  ["a request too many", "No cap", ({ project }) => Object.assign(project.settings, { requests_per_review: 0 })],
  ["a run too dear", "No cap", ({ project }) => Object.assign(project.settings, { usd_per_review: 0.4 })],
  ["a day too dear", "No cap", ({ project }) => Object.assign(project.settings, { usd_per_day: 0.4 })],
  ["a run too many", "No cap", ({ bill }) => bill.push({ ...bill[0], job: "fix" })],
  ["a reservation left", "reserved", ({ project }) => Object.assign(project.quota, { usdReserved: 1 })],
  ["a second email", "One email", ({ mailIds }) => mailIds.push("<2>")],
  ["no email", "One email", ({ mailIds }) => mailIds.pop()],
  ["unbooked tokens", "unbooked", ({ bill }) => Object.assign(bill[0], { tokens: 51 })],
  ["a token too many", "past its token cap", ({ settings }) => Object.assign(settings, { tokens_per_review: 49 })],
  ["a pass at the token cap", "token cap passed", ({ bill }) => Object.assign(bill[0], { isLong: true })],
  ["a container left", "container", ({ containers }) => containers.push("a container")],
])("the crash test notices %s", (_fault, invariant, spoil) => {
  expect(broken(spoil)).toContainEqual(expect.stringContaining(invariant));
});
