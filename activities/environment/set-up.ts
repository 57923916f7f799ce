import { cancellationSignal } from "@temporalio/activity";
import type { RepositoryConfig } from "../../domain/config/schema.ts";
import { chooseSources, type PlannedCommit, planSide } from "../../domain/environment/key.ts";
import { programVersions } from "../../domain/environment/toolchains.ts";
import type { SetUpProblem, SetUpResult, SidePlans } from "../../domain/environment/types.ts";
import { UserError } from "../../domain/errors.ts";
import { checksToRun } from "../../domain/evidence/checks.ts";
import { findSetUp, saveFirstOutcome } from "../../infra/db/run-data.ts";
import { getRunContext, type RunContext } from "../../infra/db/runs.ts";
import type { Mirror } from "../../infra/git/mirror.ts";
import { planCommit } from "../../infra/git/plan-commit.ts";
import { isRemoteOutage } from "../../infra/git/remote.ts";
import { type Dependencies, ensureMirror, openTranscript } from "../support/dependencies.ts";
import { readChange } from "../support/job-inputs.ts";
import { holdLayer } from "./hold-layer.ts";

type Commits = Parameters<typeof chooseSources>[0];
type Prepared = { setUp: Omit<SetUpResult, "checks">; sides?: SidePlans };

const NOT_A_WRITER: SetUpProblem = {
  reason:
    "This change edits a manifest, a lock file or another file that the set-up depends on, and its author has no write access, so its dependencies were not installed.",
  log: "",
};

/** Ensures the head's environment, stores how that went as the outcome `setup`, and counts the repository's checks. */
export async function setUpEnvironment(deps: Dependencies, runId: string): Promise<{ checks: number }> {
  const { db } = deps;
  if (!(await findSetUp(db, runId))) {
    const context = await getRunContext(db, runId);
    const mirror = await ensureMirror(deps, context);
    const { mergeBase, config } = await readChange(mirror, context);
    if (!config.environment) return { checks: 0 };
    const { setUp, sides } = await planCommits(mirror, context, mergeBase, config).then(
      (commits) => prepare(deps, context, commits),
      (error) => withoutPlan(deps, runId, error),
    );
    const checks = Object.entries(config.environment.checks).map(([name, command]) => ({ name, command }));
    const outcome = { setUp: { ...setUp, checks }, sides };
    await saveFirstOutcome(db, { runId, part: "setup", outcome });
  }
  // Another worker may have been first.
  return { checks: checksToRun(await findSetUp(db, runId)).length };
}

async function planCommits(mirror: Mirror, { run }: RunContext, mergeBaseSha: string, config: RepositoryConfig) {
  const plan = (commit: string) => planCommit(mirror, commit, config);
  const [tip, head] = await Promise.all([plan(run.baseSha), plan(run.headSha)]);
  const mergeBase: PlannedCommit = mergeBaseSha === tip.commit ? tip : await plan(mergeBaseSha);
  return { tip, mergeBase, head };
}

/** A manifest that no recipe can read must not fail the review. */
async function withoutPlan(deps: Dependencies, runId: string, error: unknown): Promise<Prepared> {
  if (!(error instanceof UserError) || isRemoteOutage(error)) throw error;
  const problem = { reason: `The set-up could not be planned: ${error.message}`, log: "" };
  await say(deps, runId, `No environment. ${problem.reason}`);
  return { setUp: { setup: null, build: null, testCommands: [], versions: {}, problem } };
}

async function prepare(deps: Dependencies, context: RunContext, commits: Commits): Promise<Prepared> {
  const { repository, pull, run } = context;
  const sources = chooseSources(commits);
  const owners = ownersOf(deps, context);
  const head = planSide(sources.head, sources.isHeadShared ? owners.branch : owners.change);
  const isSame = sources.base === sources.head;
  const sides = { head, base: isSame ? undefined : planSide(sources.base, owners.branch) };

  async function ensureHead(): Promise<SetUpProblem | null> {
    if (!head.order) return say(deps, run.id, "The environment has nothing to install").then(() => null);
    if (!sources.isHeadShared && deps.authorWrites && !(await deps.authorWrites(repository, pull)))
      return say(deps, run.id, `No environment. ${NOT_A_WRITER.reason}`).then(() => NOT_A_WRITER);
    const held = await holdLayer(deps, context, { order: head.order, path: head.path }, cancellationSignal());
    held.release();
    if (held.isCached) await say(deps, run.id, "The environment is cached");
    return "problem" in held ? held.problem : null;
  }

  const problem = await ensureHead();
  const { byHand, build, testCommands, toolchains } = commits.head.plan;
  const versions = problem ? {} : programVersions(await deps.jail.toolchainVersions(toolchains));
  return { setUp: { setup: byHand, build, testCommands, versions, problem }, sides };
}

/** Who shares a layer that is made from the base branch, and who shares one that is made from the head. */
function ownersOf({ authorWrites }: Dependencies, { repository, pull, run }: RunContext) {
  // The command line makes new rows at each call, so it goes by the repository's folder and the commit.
  const [source, changeId] = authorWrites ? [repository.id, pull.id] : [repository.url, run.headSha];
  const change = [source, "change", changeId];
  // A pull request that has since been given another base no longer says which branch the run's base is of.
  const isBaseNamed = run.revision >= pull.baseRevision;
  // What `--base HEAD~1` names depends on the checkout, which may be a stranger's branch.
  const base = /[~^:]|@\{|^@$|HEAD$/.test(pull.baseRef) ? run.baseSha : pull.baseRef;
  return { change, branch: isBaseNamed ? [source, "branch", base] : change };
}

function say(deps: Dependencies, runId: string, line: string): Promise<void> {
  const transcript = openTranscript(deps, runId);
  transcript.write("system", `${line}\n`);
  return transcript.flush();
}
