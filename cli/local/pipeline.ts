import { PROVIDER_NAMES } from "../../domain/providers.ts";
import type { Report } from "../../domain/report.ts";
import type { RunConfig } from "../../domain/run.ts";
import { quotePaths } from "../../domain/wording.ts";
import { findAgentPackage } from "../../infra/agents/packages.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { LocalWorker } from "../../worker/local-worker.ts";
import { fixAndReviewAgain } from "./fix-in-place.ts";
import type { LocalRun } from "./local-run.ts";
import type { PreparedChange } from "./prepare-change.ts";
import { RunSeries } from "./run-series.ts";
import { withStaged } from "./staged-report.ts";

export { withLocalWorker } from "../../worker/local-worker.ts";

/** Stores the change as a pull request, and reviews that. Next comes the fix, or what is staged if the work tree hides it. */
export async function runPipeline(change: PreparedChange & LocalRun, worker: LocalWorker, jail: Jail): Promise<Report> {
  const { head, staged, memory, progress } = change;
  const { headRef, baseRef } = change.pull;
  const what = change.onlyStaged ? "what is staged" : headRef;
  progress.line(`Reviewing ${what} against ${baseRef} with ${reviewerOf(change.config)}`);
  const series = new RunSeries(change, worker, jail);
  const notes = [...change.notes];
  const addNote = (note: string) => {
    progress.line(note);
    notes.push(note);
  };

  let report = await series.review(head, memory);
  if (change.fix) report = await fixAndReviewAgain(change, series, report);
  if (staged) {
    const differ = `What is staged differs from the work tree in ${quotePaths(staged.paths)}`;
    if (report.check.conclusion === "success") {
      addNote(`${differ}, so each gets a review. After "git add", one is enough.`);
      const merged = withStaged(report, await series.review(staged.head), staged.paths);
      // A later review builds on that of the work tree.
      report = { ...merged, memory: report.memory };
    } else addNote(`${differ}. It was not reviewed, since the work tree did not pass.`);
  }
  const { details } = report;
  return series.withTotals({
    ...report,
    baseSha: change.pull.baseSha,
    details: details && { ...details, notes: [...notes, ...details.notes] },
  });
}

function reviewerOf({ provider, model, runtime }: RunConfig): string {
  if (runtime !== "custom" && provider)
    return `${model} (${findAgentPackage(runtime)?.title ?? PROVIDER_NAMES[provider]})`;
  return runtime === "static" ? "the static analyzers alone" : "a custom command";
}
