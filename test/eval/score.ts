import type { Bug } from "./manifest.ts";

const SLACK_LINES = 2;

export interface Reported {
  path: string;
  line: number;
  start_line: number | null;
  evidence?: { status: string } | null;
}

export interface Attempt {
  findings: Reported[];
  /** Why the review was not complete. */
  error: string | null;
  requests: number;
  tokens: number;
  usd: number | null;
}

function touches(finding: Reported, { path, line, end_line = line }: Bug): boolean {
  const first = finding.start_line ?? finding.line;
  return finding.path === path && first <= end_line + SLACK_LINES && finding.line >= line - SLACK_LINES;
}

/** The most bugs that can each be given a finding of their own. */
function matched(bugs: Bug[], findings: Reported[]): number {
  const free = new Set(findings.toSorted((a, b) => a.line - b.line));
  const byEnd = bugs.toSorted((a, b) => (a.end_line ?? a.line) - (b.end_line ?? b.line));
  return byEnd.filter((bug) => free.delete([...free].find((finding) => touches(finding, bug)))).length;
}

/** A failed review finds no bug and is not clean, but its cost counts. */
export function scoreCase(name: string, bugs: Bug[], { findings, ...attempt }: Attempt) {
  const counted = attempt.error === null ? findings : [];
  const tally = (reported: Reported[]) => ({ reported: reported.length, found: matched(bugs, reported) });
  const reproduced = tally(counted.filter(({ evidence }) => evidence?.status === "reproduced"));
  return { name, bugs: bugs.length, ...tally(counted), reproduced, ...attempt };
}

export type CaseScore = ReturnType<typeof scoreCase>;

export function totalOf(scores: CaseScore[]) {
  const sum = (key: keyof CaseScore) => scores.reduce((total, score) => total + Number(score[key]), 0);
  function accuracyOf(tallies: { reported: number; found: number }[]) {
    const reported = tallies.reduce((total, each) => total + each.reported, 0);
    const found = tallies.reduce((total, each) => total + each.found, 0);
    const share = (whole: number) => (whole === 0 ? null : found / whole);
    return { precision: share(reported), recall: share(sum("bugs")), reported, found };
  }
  const clean = scores.filter(({ bugs }) => bugs === 0);
  return {
    ...accuracyOf(scores),
    reproduced: accuracyOf(scores.map(({ reproduced }) => reproduced)),
    bugs: sum("bugs"),
    clean_cases: clean.length,
    clean_passed: clean.filter(({ reported, error }) => reported === 0 && error === null).length,
    failed: scores.filter(({ error }) => error !== null).length,
    requests: sum("requests"),
    tokens: sum("tokens"),
    usd: scores.some(({ usd }) => usd === null) ? null : sum("usd"),
  };
}
