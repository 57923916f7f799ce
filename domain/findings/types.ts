import type { CheckJudgement } from "../config/pre-merge.ts";
import type { DiffLine } from "../diff/lines.ts";
import type { Evidence } from "../evidence/types.ts";

export const CONFIDENCES = ["high", "medium", "low"] as const;

export type Side = "LEFT" | "RIGHT";
export type Severity = "blocking" | "not_blocking";

/** A finding as the agent gave it: well-formed, but not yet cleaned or checked against the diff. */
export interface Candidate {
  /** An earlier finding's id, when a re-review says that this is the same problem. */
  id: string | null;
  /** `WHOLE_CHANGE` when it is about no one file. */
  path: string;
  /** `WHOLE_FILE` when it is about no one line. */
  line: number;
  startLine: number | null;
  side: Side | null;
  severity: Severity;
  title: string;
  body: string;
  suggestion: string | null;
  byAnalyzer?: boolean;
  /** A hash of the secret that an analyzer found. Another secret in the same place is another finding. */
  mark?: string;
  /** Only an audit asks for these two. */
  confidence?: (typeof CONFIDENCES)[number];
  advice?: string;
}

/** A group of changed files in the walkthrough. All fields are plain text. */
export interface Area {
  name: string;
  files: string[];
  change: string;
}

/** The agent's overview of a change, shown in the summary comment. */
export interface Walkthrough {
  areas: Area[];
  diagram: string | null;
  /** How hard the change is for a person to review, from 1 to 5. */
  effort: number | null;
}

export const REMARK_KINDS = ["minor", "latent", "existing"] as const;

/** Worth knowing, but never inline and never blocking. In a review's result, `title` is cleaned Markdown. */
export interface Remark extends Pick<Candidate, "path" | "line" | "title"> {
  kind: (typeof REMARK_KINDS)[number];
}

/** What a linked issue asks for and the change lacks, as the agent gave it. */
export interface Shortfall {
  issue: string;
  missing: string;
}

/** A review agent's final message, parsed. */
export interface Answer {
  summary: string;
  findings: Candidate[];
  /** Ids of earlier findings that the change fixed. */
  fixed: string[];
  /** Why each malformed finding was lost. The check does not pass while there is one. */
  malformed: string[];
  /** The changed files that the agent finished with. Absent when it finished all that it was given. */
  finished?: string[];
  /** Set when the run's limit on requests left the agent no tool call. */
  isDiffOnly?: boolean;
  walkthrough?: Walkthrough;
  checks?: CheckJudgement[];
  remarks?: Remark[];
  /** Absent when the agent did not compare the change with its issues. */
  shortfalls?: Shortfall[];
}

/** A finding that is ready to post: cleaned, and anchored where the diff allows. */
export interface PlacedFinding extends Omit<Candidate, "id" | "side"> {
  side: Side;
  /** False when it goes in the review's body. */
  inline: boolean;
  /** The anchored lines with a little context. Empty when the finding is outside the diff. */
  excerpt: DiffLine[];
  /** False when verification was on but gave no verdict on it. Absent when it was off. */
  verified?: boolean;
  /** Absent when no proof was offered. */
  evidence?: Evidence;
  /** Set when it had a fair chance to be reproduced, and was not. Under `block_on: reproduced` it does not block. */
  isOpinion?: true;
}

export type FindingState = "open" | "fixed" | "dismissed";

/** Who dismissed a finding, and why. */
export interface DismissalNote {
  by: string;
  reason: string | null;
}

export interface Finding extends PlacedFinding {
  /** `F1`, `F2`, …, fixed for the life of the pull request. */
  id: string;
  state: FindingState;
  commentId: string | null;
  /** While it is dismissed on a stored pull request: one for each person, oldest first. */
  dismissals?: DismissalNote[];
  /** The commit whose review found it fixed. */
  fixedIn?: string;
}

/** The `line` of a finding that is about its whole file. */
export const WHOLE_FILE = 0;
/** The `path` of a finding that is about the whole change. */
export const WHOLE_CHANGE = ".";

type Location = Pick<Candidate, "path" | "line"> & { startLine?: number | null };

/** `path:line`, `path:first-last`, or the path alone. */
export function locationOf({ path, line, startLine }: Location): string {
  if (path === WHOLE_CHANGE) return "(the whole change)";
  return line === WHOLE_FILE ? path : `${path}:${startLine ? `${startLine}-` : ""}${line}`;
}

/** "line 14" or "lines 10 to 14". */
export function linesText({ line, startLine }: Omit<Location, "path">): string {
  return startLine && startLine !== line ? `lines ${startLine} to ${line}` : `line ${line}`;
}
