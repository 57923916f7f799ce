import type { Check } from "./check.ts";
import { failedPreMerge } from "./config/pre-merge.ts";
import type { SkippedFile } from "./diff/types.ts";
import type { Finding } from "./findings/types.ts";
import type { FixTests } from "./fix/fix-tests.ts";
import type { ReviewMemory } from "./review/memory.ts";
import type { ReviewDetails, ReviewResult } from "./review/result.ts";
import { blocks } from "./review/verdict.ts";
import type { Failure, RunState } from "./run.ts";
import type { Usage } from "./spend/budget.ts";

export interface TranscriptEntry {
  run: number;
  stream: "stdout" | "stderr" | "system";
  text: string;
}

/** What `--fix` did. */
export interface WorkTreeFix {
  /** Those that were written, renamed or deleted. */
  files: string[];
  /** The agent's own account, as cleaned Markdown. */
  summary: string;
  tests: FixTests | null;
  /** Where a patch that was not written is kept. */
  patchFile: string | null;
  problem: Failure | null;
}

/** All that one review produced. Each output format of `assay review` is a view of it. */
export interface Report {
  check: Check;
  /** The agent's summary, as cleaned Markdown. */
  summary: string;
  /** Null when the review failed before the commits were known. */
  baseSha: string | null;
  reviewedSha: string | null;
  findings: Finding[];
  files: { reviewed: string[]; skipped: SkippedFile[] };
  /** Absent when the review failed. */
  details?: ReviewDetails & Pick<ReviewResult, "coverage">;
  run: { number: number; kind: string; state: RunState; error: string | null; usage: Usage };
  transcript: TranscriptEntry[];
  fix?: WorkTreeFix;
  /** For a later review to build on. Absent when the review failed. No format shows it. */
  memory?: ReviewMemory;
}

/** A report that builds on an earlier review also holds those that were fixed or dismissed. */
export function openFindings({ findings }: Pick<Report, "findings">): Finding[] {
  return findings.filter(({ state }) => state === "open");
}

export function isBlocked({ findings, details }: Pick<Report, "findings" | "details">): boolean {
  return (
    findings.some((finding) => blocks(finding, details?.blockOn)) || failedPreMerge(details?.preMerge ?? []).length > 0
  );
}
