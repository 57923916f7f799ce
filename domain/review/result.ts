import type { PreMergeResult } from "../config/pre-merge.ts";
import type { SkippedFile } from "../diff/types.ts";
import { byHand } from "../evidence/by-hand.ts";
import { type BlockOn, type Evidence, reproducedFirst } from "../evidence/types.ts";
import { isSuggestionTested } from "../findings/evidence-text.ts";
import type { Finding, Remark, Walkthrough } from "../findings/types.ts";
import type { Coverage } from "./coverage.ts";
import { environmentJson } from "./environment-text.ts";
import type { EnvironmentReport } from "./evidence.ts";
import type { IssueResult } from "./linked-issues.ts";
import { blocks } from "./verdict.ts";
import type { RefutedFinding } from "./verification.ts";

export interface RelatedPull {
  number: number;
  title: string;
  sharedFiles: number;
}

/** What a posted review produced besides its findings. */
export interface ReviewResult {
  /** Absent from what 0.1.0 stored, where the run's failure tells of any file left unread. */
  coverage?: Coverage;
  reviewed: string[];
  skipped: SkippedFile[];
  /** How many files an earlier review read as they are now. */
  unchanged: number;
  /** Set when a file was reviewed with no tool call, by this run or one that it builds on. */
  isDiffOnly?: boolean;
  /** The last agent's account of the whole change, as cleaned Markdown. */
  overview?: string;
  walkthrough: Walkthrough;
  preMerge: PreMergeResult[];
  refuted: RefutedFinding[];
  /** Absent from older results, as are `issues` and `guidance`. */
  remarks?: Remark[];
  issues?: IssueResult[];
  /** The base branch's files that steered the review, and plain-text sentences on what was left aside. */
  guidance?: { files: string[]; unused: string[] };
  related: RelatedPull[];
  /** Plain text that the reader should know, such as a mistake in the configuration. */
  notes: string[];
  /** Absent is "any". */
  blockOn?: BlockOn;
  /** Absent where the environment is off. */
  environment?: EnvironmentReport;
  /** Null where no daily limit applies. */
  leftToday: { runs: number; usd: number | null } | null;
}

export type ReviewDetails = Pick<
  ReviewResult,
  "walkthrough" | "preMerge" | "refuted" | "remarks" | "issues" | "guidance" | "notes" | "blockOn" | "environment"
>;

/** A review's details as the command line and the API show them. */
export function resultJson(details: ReviewDetails) {
  const { walkthrough, preMerge, refuted, remarks = [], issues = [], notes, blockOn = "any", environment } = details;
  return {
    walkthrough,
    pre_merge_checks: preMerge,
    refuted,
    remarks,
    linked_issues: issues,
    guidance: details.guidance ?? null,
    notes,
    block_on: blockOn,
    environment: environment ? environmentJson(environment) : null,
  };
}

export function findingsJson(findings: Finding[], blockOn: BlockOn | undefined) {
  return findings.toSorted(reproducedFirst).map((finding) => findingJson(finding, blockOn));
}

/** A finding as the command line and the API show it. */
export function findingJson(finding: Finding, blockOn: BlockOn | undefined) {
  const { id, path, line, startLine, side, severity, title, body, suggestion, state, inline, commentId } = finding;
  return {
    id,
    path,
    line,
    start_line: startLine,
    side,
    severity,
    title,
    body,
    suggestion,
    state,
    inline,
    comment_id: commentId,
    verified: finding.verified ?? null,
    evidence: finding.evidence ? evidenceJson(finding.evidence) : null,
    suggestion_tested: isSuggestionTested(finding),
    by_hand: finding.evidence ? byHand(finding.evidence) : null,
    blocks: blocks(finding, blockOn),
    ...(finding.fixedIn && { fixed_in: finding.fixedIn }),
    ...(finding.dismissals && {
      dismissals: finding.dismissals.map(({ by, reason }) => ({ by: { login: by }, reason })),
    }),
  };
}

function evidenceJson({ status, reason, command, files, output, control }: Evidence) {
  return { status, reason, command, files, output, control };
}
