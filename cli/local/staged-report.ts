import { completedCheck } from "../../domain/check.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { Report } from "../../domain/report.ts";
import { fileLists } from "../../domain/review/coverage.ts";
import { verdictOf } from "../../domain/review/verdict.ts";
import { paragraphs } from "../../domain/wording.ts";

const INCOMPLETE = "The review of what is staged is incomplete";

const isEmpty = ({ files }: Report) => files.reviewed.length + files.skipped.length === 0;

/** Merges the report of a work tree that passed with that of the index. The two differ in `paths`. */
export function withStaged(workTree: Report, staged: Report, paths: string[]): Report {
  const keyOf = ({ path, line, severity, title, isOpinion }: Finding) =>
    JSON.stringify([path, line, severity, title, isOpinion]);
  const known = new Set(workTree.findings.map(keyOf));
  const added = staged.findings.filter((finding) => !known.has(keyOf(finding)));
  const findings = [
    ...workTree.findings,
    ...added.map((finding) => (paths.includes(finding.path) ? markedAsStaged(finding) : finding)),
  ].map((finding, index) => ({ ...finding, id: `F${index + 1}` }));
  // The work tree's record is full, so for a file that is in both, the index's entry decides.
  const entries = [workTree, staged].flatMap(({ details }) => details?.coverage ?? []);
  const coverage = [...new Map(entries.map((file) => [file.path, file])).values()];
  const isComplete = staged.details !== undefined && staged.run.error === null;
  const reason = staged.run.error ?? staged.check.output.title;
  const gap = isComplete ? null : { title: INCOMPLETE, message: `${INCOMPLETE}. ${reason}` };
  const shown = staged.check.conclusion !== "success" || isEmpty(workTree) ? staged : workTree;
  const { conclusion, title } = verdictOf({
    coverage,
    gap,
    findings,
    preMerge: shown.details?.preMerge ?? [],
    blockOn: shown.details?.blockOn,
  });
  const { reviewed, skipped } = fileLists(coverage);
  return {
    ...shown,
    check: completedCheck(conclusion, title, shown.check.output.summary),
    findings,
    files: { reviewed, skipped },
    run: { ...shown.run, error: gap?.message ?? null },
  };
}

/** Drops the suggestion, which would be applied to the working file, whose lines differ. */
function markedAsStaged(finding: Finding): Finding {
  const body = paragraphs(finding.body, "This is in the staged version of the file, which the next commit would hold.");
  return { ...finding, body, suggestion: null };
}
