import type { SetUpResult } from "../environment/types.ts";
import type { CheckRun, Evidence, ProofRerun } from "../evidence/types.ts";
import type { Finding, PlacedFinding } from "../findings/types.ts";
import type { Outcomes } from "./outcome.ts";
import type { Judgement } from "./verification.ts";

/** How a review's environment and its checks went. */
export interface EnvironmentReport extends Pick<SetUpResult, "setup" | "problem"> {
  checks: CheckRun[];
}

/** What the steps of one review that ran code came back with. */
export interface ReviewEvidence {
  /** Absent where the environment is off. */
  environment?: EnvironmentReport;
  /** By the key of the judgement that offered the proof. */
  proofs: Map<string, Evidence>;
  /** By the finding's id. */
  reruns: Map<string, ProofRerun["result"]>;
}

export const NO_EVIDENCE: ReviewEvidence = { proofs: new Map(), reruns: new Map() };

const SET_UP_FAULT = {
  setup: null,
  problem: { reason: "Assay met a fault while it set up the environment.", log: "" },
};

export function evidenceIn(outcomes: Outcomes, wasSetUpDue: boolean): ReviewEvidence {
  const all = [...outcomes].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })).map(([, each]) => each);
  const { setup, problem } = all.find((each) => "setUp" in each)?.setUp ?? SET_UP_FAULT;
  const checks = all.filter((each) => "check" in each).map(({ check }) => check);
  return {
    ...(wasSetUpDue && { environment: { setup, problem, checks } }),
    proofs: new Map(all.filter((each) => "evidence" in each).map(({ key, evidence }) => [key, evidence])),
    reruns: new Map(all.filter((each) => "rerun" in each).map(({ rerun }) => [rerun.findingId, rerun.result])),
  };
}

/** What a finding gains from a verdict that it holds. It is an opinion only if nothing kept it from being reproduced. */
export function evidenceFor(
  { key, proof, isHurried }: Judgement,
  { environment, proofs }: ReviewEvidence,
): Pick<PlacedFinding, "evidence" | "isOpinion"> {
  const evidence = proofs.get(key);
  const isBroken = environment?.problem || environment?.checks.some(({ head }) => head.end === "not run");
  const wasTested = proof ? evidence?.status === "not_reproduced" && !evidence.couldNotRun : true;
  return { ...(evidence && { evidence }), ...(wasTested && !isHurried && !isBroken && { isOpinion: true }) };
}

/** A proof that no longer applies is evidence no more. The finding is no opinion either, so it goes on blocking. */
export function afterRerun(finding: Finding, { reruns }: ReviewEvidence): Finding {
  if (!finding.evidence || reruns.get(finding.id) !== "no longer applies") return finding;
  const { isSuggestionTested: _, ...kept } = finding.evidence;
  const reason =
    "Its proof no longer applies: it reproduced the finding at an earlier commit, and now fails another way.";
  return { ...finding, evidence: { ...kept, status: "not_reproduced", control: null, reason } };
}

const FIXED_REPLIES: Partial<Record<ProofRerun["result"], string>> = {
  passes: "Its proof now passes.",
  "no longer applies": "Its proof no longer applies, so this is the reviewer's judgement.",
  "could not run": "Its proof could not run, so this is the reviewer's judgement.",
};

/** What follows "Fixed in COMMIT." Undefined for a finding whose proof did not run again. */
export function fixedRemark(id: string, { reruns }: ReviewEvidence): string | undefined {
  const result = reruns.get(id);
  return result && FIXED_REPLIES[result];
}

const OPEN_NOTES: Record<ProofRerun["result"], string> = {
  passes: "its proof now passes, but the reviewer does not find the problem fixed",
  "still fails": "its proof still fails",
  "no longer applies": "its proof no longer applies, and the reviewer does not find the problem fixed",
  "could not run": "its proof could not run, and the reviewer does not find the problem fixed",
};

/** A line of plain text for each finding that stays open after its proof ran again. */
export function rerunNotes(findings: Finding[], { reruns }: ReviewEvidence): string[] {
  return findings.flatMap(({ id, state }) => {
    const result = state === "open" && reruns.get(id);
    return result ? [`${id} stays open: ${OPEN_NOTES[result]}.`] : [];
  });
}
