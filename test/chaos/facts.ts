// What the invariants and the counts of work read from the evidence.
import type { ProjectEvidence } from "./evidence.ts";

/** Each gives its violations in one repository. */
export type Invariants = Record<string, (evidence: ProjectEvidence) => string[]>;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const when = (isBroken: unknown, complaint: string) => (isBroken ? [complaint] : []);
export const isFor = (one) => (other) => one.commit === other.commit && one.job === other.job;
export const isRefused = ({ check }) => check?.state === "failed" && /limit reached/.test(check.title);
export const wasCapped = ({ failure }) => /so it was stopped/.test(failure?.message);
export const reviewedCommits = ({ reviews }) => reviews.map(({ body }) => /Read (\w{40})/.exec(body)?.[1]);
export const fixesIn = ({ commits }) => commits.filter(({ message }) => message.includes("Assay-Run:"));
export const isMarkedReproduced = ({ body }) => body.includes("🧪 reproduced");
export const outcomesOf = ({ outcomes }, kind: string) =>
  Object.values(outcomes).flatMap((outcome) => outcome[kind] ?? []);

/** The provider's bill, by the run that each line names. */
export function billsByRun({ bill }: ProjectEvidence) {
  const byRun = new Map<string, ProjectEvidence["bill"]>();
  for (const line of bill) {
    const name = `The ${line.job} of ${line.repository} ${line.branch} at ${line.commit}`;
    byRun.set(name, [...(byRun.get(name) ?? []), line]);
  }
  return [...byRun].map(([name, lines]) => ({
    name,
    commit: lines[0].commit,
    job: lines[0].job,
    isLong: lines.some(({ isLong }) => isLong),
    requests: lines.filter(({ hasFailed }) => !hasFailed).length,
    tokens: sum(lines.map(({ tokens }) => tokens)),
    usd: sum(lines.map(({ usd }) => usd)),
  }));
}
