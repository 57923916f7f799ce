import { type BlockOn, type Evidence, isReproduced } from "../evidence/types.ts";
import type { PlacedFinding } from "./types.ts";

export const EVIDENCE_LABELS: Record<Evidence["status"], string> = {
  reproduced: "reproduced",
  not_reproduced: "not reproduced",
};

export function isSuggestionTested({ suggestion, evidence }: PlacedFinding): boolean {
  return suggestion !== null && evidence?.isSuggestionTested === true;
}

/** Whether it is called blocking, and yet does not block. */
export function isExcused({ severity, isOpinion }: PlacedFinding, blockOn: BlockOn | undefined): boolean {
  return blockOn === "reproduced" && severity === "blocking" && isOpinion === true;
}

/** What a reader is told under a finding, as lines of plain text: how its proof went, and what follows for the check. */
export function evidenceRemarks(finding: PlacedFinding, blockOn: BlockOn | undefined): string[] {
  const { evidence } = finding;
  const verdict = isReproduced(finding) ? "Reproduced." : "Not reproduced.";
  return [
    evidence && `${verdict} ${evidence.reason.replace(/\s+/g, " ")}`,
    isSuggestionTested(finding) && "The suggestion is tested: with it, the proof passes.",
    blockingRemark(finding, blockOn),
  ].filter((remark) => typeof remark === "string");
}

function blockingRemark(finding: PlacedFinding, blockOn: BlockOn | undefined): string | null {
  if (isExcused(finding, blockOn))
    return "This does not fail the check: it was not reproduced, and block_on is set to reproduced.";
  const isUntested = finding.severity === "blocking" && !finding.byAnalyzer && !isReproduced(finding);
  return blockOn === "reproduced" && isUntested
    ? "This blocks without being reproduced, because it could not be put to the test."
    : null;
}
