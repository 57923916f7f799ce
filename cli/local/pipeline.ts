import { randomUUID } from "node:crypto";
import type { Report } from "../../domain/report.ts";
import type { RunConfig } from "../../domain/run.ts";
import { remainingAllowance } from "../../domain/spend/budget.ts";
import { quotePaths } from "../../domain/wording.ts";
import { addLocalReview, reportOf } from "../../infra/db/local-review.ts";
import { borrowLocal } from "../../infra/git/borrow-local.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { ScratchStack } from "../../infra/stack/scratch-stack.ts";
import type { LocalChange } from "./local-change.ts";
import { type LocalRun, type LocalSteps, runLocally } from "./local-run.ts";
import { isEmpty, withStaged } from "./staged-report.ts";

/** Stores the change as a pull request, and reviews that. What is staged is reviewed next, if the work tree hides it. */
export async function runPipeline(review: LocalChange & LocalRun, stack: ScratchStack, jail: Jail): Promise<Report> {
  const { source, pull, uncommitted, config, progress } = review;
  const id = randomUUID();
  const ends = { base: pull.baseSha, head: pull.headSha, uncommitted };
  const { head, staged, notes: leftOut } = await borrowLocal(mirrorOf(stack.scratchFolder, id), source, ends);
  const notes = [...review.notes];
  const addNote = (note: string) => {
    progress.line(note);
    notes.push(note);
  };
  const reviewCommit = (headSha: string, runConfig: RunConfig) => {
    const createRun: LocalSteps<Report>["createRun"] = (db, repository) =>
      addLocalReview(db, repository, { ...pull, headSha }, runConfig);
    return runLocally(review, stack, jail, { createRun, readResult: reportOf }, id);
  };
  leftOut.forEach(addNote);

  const startedAt = Date.now();
  let report = await reviewCommit(head, config);
  if (staged) {
    const differ = `What is staged differs from the work tree in ${quotePaths(staged.paths)}`;
    if (report.check.conclusion === "success") {
      addNote(`${differ}, so each gets a review. After "git add", one is enough.`);
      const limits = remainingAllowance(config.limits, report.run.usage);
      const seconds = Math.max(1, config.seconds - Math.floor((Date.now() - startedAt) / 1000));
      report = withStaged(report, await reviewCommit(staged.head, { ...config, limits, seconds }), staged.paths);
    } else addNote(`${differ}. It was not reviewed, since the work tree did not pass.`);
  } else if (report.check.conclusion === "success" && isEmpty(report)) addNote(review.emptyNote);
  const { details } = report;
  return { ...report, details: details && { ...details, notes: [...notes, ...details.notes] } };
}
