import type { Finding } from "../../domain/findings/types.ts";
import type { OwnComment } from "../../infra/forges/types.ts";
import { hiddenIn } from "./hidden-findings.ts";

/** No key of the service's starts so. The two leave each other's comments alone, even under one account. */
export const KEY_PREFIX = "cli_";

export interface EarlierFinding {
  /** Numbered from F1 with no gap. */
  finding: Finding;
  /** As its comment has it. The id differs after a comment was deleted, or two runs posted at once. */
  posted: Finding;
  thread: OwnComment["thread"];
}

export interface EarlierReview {
  /** The commit last reviewed. */
  sha: string | null;
  findings: EarlierFinding[];
}

/** A thread holds its own finding, and the summary holds those with no thread. So a run that broke off loses no thread. */
export function earlierReview(comments: OwnComment[]): EarlierReview {
  const numberOf = ({ id }: Finding) => Number(id.slice(1));
  const blocks = comments
    .filter(({ key }) => key.startsWith(KEY_PREFIX))
    .map(({ body, thread }) => ({ ...hiddenIn(body), thread }));
  const findings = blocks
    .flatMap(({ findings, thread }) => findings.map((posted) => ({ posted, thread })))
    .sort((a, b) => numberOf(a.posted) - numberOf(b.posted))
    .map(({ posted, thread }, index) => ({
      posted,
      thread,
      finding: { ...posted, id: `F${index + 1}`, inline: thread !== null },
    }));
  const latest = blocks.find(({ sha, thread }) => sha && !thread) ?? blocks.findLast(({ sha }) => sha);
  return { sha: latest?.sha ?? null, findings };
}
