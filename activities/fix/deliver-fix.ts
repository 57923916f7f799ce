import { forgeOf } from "../../app/pulls/forge-of.ts";
import type { Services } from "../../app/services.ts";
import { syncRepository } from "../../app/sync/sync-repository.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { branchMovedMessage, type Destination, destinationOf, type PlacedFix } from "../../domain/fix/queue.ts";
import { testsReport } from "../../domain/fix/test-report.ts";
import { taskUrl } from "../../domain/links.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { paragraphs, shortSha } from "../../domain/wording.ts";
import { isCommand } from "../../infra/db/commands.ts";
import type { Db } from "../../infra/db/database.ts";
import { findFixTests, placeFix } from "../../infra/db/fixes.ts";
import { findOutcome } from "../../infra/db/run-data.ts";
import {
  getRunContext,
  type RunContext,
  saveFixPullNumber,
  updateActiveRun,
  withRunLocked,
} from "../../infra/db/runs.ts";
import { updateTaskComments } from "../../infra/db/task-comments.ts";
import type { Forge } from "../../infra/forges/types.ts";
import type { Mirror } from "../../infra/git/mirror.ts";
import type { Remote } from "../../infra/git/remote.ts";
import { commitFix, fixTitle } from "../support/commit-fix.ts";
import { type Dependencies, ensureMirror } from "../support/dependencies.ts";
import { holdFixIfAccessEnded } from "./hold-fix.ts";

/** Under every forge's limit. */
const MAX_BODY_LENGTH = 50_000;

/**
 * Pushes the fix as one commit, and opens its pull request if it needs one. Each step is safe to repeat.
 * "held" means that the patch needs another approval.
 */
export async function deliverFix(services: Services & Dependencies, runId: string): Promise<"held" | "done"> {
  const { db } = services;
  const context = await getRunContext(db, runId);
  const { repository, pull, task, run } = context;
  const outcome = await findOutcome(db, runId, "fix");
  if (!outcome || !("fix" in outcome)) return "done";
  const mirror = await ensureMirror(services, context);
  const unsigned = await commitFix(mirror, context, outcome.fix.patch);

  const forge = await forgeOf(services, repository);
  const remote = await forge.remote("write");
  const branches = await remote.branches();
  const placed = await placeFix(db, context);
  const destination = await findDestination(forge, placed);
  // Only once the remote has answered, so that a fix which waits for it can still be cancelled.
  const commitSha = await claimFixCommit(db, forge, mirror, context, unsigned);
  if (!commitSha) return "done";
  const tip = branches.get(destination.branch);
  // Checked here too: a branch that was wound back or deleted would take the push, and regain what was dropped.
  if (tip === run.headSha || (destination.isNew && tip === undefined)) {
    if (await holdFixIfAccessEnded(services, runId)) return "held";
    await push(mirror, remote, commitSha, destination.branch);
  } else if (!(await isInBranch(mirror, remote, commitSha, tip))) {
    throw new UserError(branchMovedMessage(destination.branch));
  }
  let pullNumber = placed.fixPull?.number;
  if (destination.isNew) {
    pullNumber = await forge.ensurePull({
      head: destination.branch,
      base: pull.headRef,
      title: `${fixTitle(context)} of #${pull.number}`,
      body: await fixPullBody(services, context, commitSha),
    });
    await saveFixPullNumber(db, task.id, pullNumber);
  }
  // The fix is delivered whether or not this works, and the sweep would notice the push too.
  await syncRepository(services, repository).catch((err) =>
    services.log.warn({ err, runId }, "The remote could not be read after a fix"),
  );
  await withRunLocked(db, runId, async (tx, locked) => {
    // A new pull request's body tells of the tests, and the reply to a command links to it. That needs no further comment.
    const { reportedState, decision } = locked.run;
    const isReported =
      destination.isNew && reportedState === null && (await isCommand(tx, decision?.commandId ?? runId));
    const fix = locked.run.fix && { ...locked.run.fix, pullNumber };
    if (await updateActiveRun(tx, runId, { state: "ready", fix, ...(isReported && { reportedState: "ready" }) }))
      await updateTaskComments(tx, task.id, outcome.fix.addressed ?? [], { status: "addressed" });
  });
  return "done";
}

async function fixPullBody({ db, config }: Services, context: RunContext, commitSha: string): Promise<string> {
  const { repository, pull, task, run } = context;
  const tests = await findFixTests(db, run.id);
  const { agent, payer } = run.config;
  const origin = `Fixes for #${pull.number}, made by ${agent} using ${payer}'s model key, in commit ${shortSha(commitSha)}.`;
  const body = paragraphs(plainText(origin), tests && testsReport(tests, run.summary));
  return fitMarkdown(body, MAX_BODY_LENGTH, taskUrl(config.publicUrl, repository, task.number));
}

/**
 * Stores the commit that delivers the fix, and returns it once it is in the mirror. Null if the run has ended.
 * A signed copy of `unsigned` differs at each attempt, so the first one that was stored is the only one ever pushed.
 */
async function claimFixCommit(
  db: Db,
  forge: Forge,
  mirror: Mirror,
  { pull, run }: RunContext,
  unsigned: string,
): Promise<string | null> {
  const made = run.commitSha ?? (await forge.signCommit?.(mirror, unsigned, [pull.baseRef, pull.headRef])) ?? unsigned;
  const claimed = await withRunLocked(db, run.id, async (tx, locked) => {
    const commitSha = locked.run.commitSha ?? made;
    return (await updateActiveRun(tx, run.id, { commitSha })) ? commitSha : null;
  });
  if (claimed && claimed !== unsigned) await mirror.ensureCommits([claimed], () => forge.remote("read"));
  return claimed;
}

/** The branch may have become protected since the fix began. */
async function findDestination(forge: Forge, fix: PlacedFix): Promise<Destination> {
  const planned = destinationOf(fix);
  const { run, fixPull } = fix;
  if (planned.isNew || fixPull || !run.fix || !(await forge.isProtected(planned.branch))) return planned;
  return destinationOf({ ...fix, run: { ...run, fix: { ...run.fix, isBranchProtected: true } } });
}

function push(mirror: Mirror, remote: Remote, commitSha: string, branch: string): Promise<void> {
  return mirror
    .withHealing(() => remote.pushFrom(mirror.folder, commitSha, branch))
    .catch((error) => {
      if (!messageOf(error).includes("refusing to update checked out branch")) throw error;
      throw new UserError(
        `${branch} is checked out in the remote, so git refuses the push. Use a bare repository, or have the fix delivered as a pull request.`,
      );
    });
}

/** Whether an earlier attempt's push arrived. */
async function isInBranch(
  mirror: Mirror,
  remote: Remote,
  commitSha: string,
  tip: string | undefined,
): Promise<boolean> {
  if (!tip) return false;
  await mirror.ensureCommits([tip], async () => remote);
  return (await mirror.findMergeBase(tip, commitSha)) === commitSha;
}
