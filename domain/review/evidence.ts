import type { SetUpResult } from "../environment/types.ts";
import { checksToRun } from "../evidence/checks.ts";
import { type CheckRun, type CodeResult, type Evidence, hasPassed, type ProofRerun } from "../evidence/types.ts";
import type { Finding, PlacedFinding } from "../findings/types.ts";
import { checksIn, type Outcomes } from "./outcome.ts";
import type { ReviewPlan } from "./plan.ts";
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

const SET_UP_FAULT = { reason: "Assay met a fault while it set up the environment.", log: "" };
const NOT_STARTED: CodeResult = { end: "not run", failed: "start", output: "" };

/** What the plan called for, and has no outcome, is reported as not run. */
export function evidenceIn(outcomes: Outcomes, plan: Pick<ReviewPlan, "setUp" | "reruns">): ReviewEvidence {
  const all = [...outcomes.values()];
  const due = (plan.reruns ?? []).map((number) => [`F${number}`, "could not run"] as const);
  const reruns = all.filter((each) => "rerun" in each).map(({ rerun }) => [rerun.findingId, rerun.result] as const);
  return {
    ...(plan.setUp && { environment: environmentIn(outcomes) }),
    proofs: new Map(all.filter((each) => "evidence" in each).map(({ key, evidence }) => [key, evidence])),
    reruns: new Map([...due, ...reruns]),
  };
}

function environmentIn(outcomes: Outcomes): EnvironmentReport {
  const [first, later] = [outcomes.get("setup"), outcomes.get("setup/head")];
  if (!first || !("setUp" in first)) return { setup: null, problem: SET_UP_FAULT, checks: [] };
  const ran = checksIn(outcomes);
  return {
    setup: first.setUp.setup,
    problem: later && "setUpProblem" in later ? later.setUpProblem : first.setUp.problem,
    checks: checksToRun(first.setUp).map(
      (check) => ran.find(({ name }) => name === check.name) ?? { ...check, head: NOT_STARTED },
    ),
  };
}

/** What a finding gains from a verdict that it holds. It is an opinion only if nothing kept it from being reproduced. */
export function evidenceFor(
  { key, proof, isHurried }: Judgement,
  { environment, proofs }: ReviewEvidence,
): Pick<PlacedFinding, "evidence" | "isOpinion"> {
  const evidence = proofs.get(key);
  const isUnbuilt = ({ head, isBuild }: CheckRun) => (isBuild ? !hasPassed(head) : head.end === "not run");
  const isBroken = environment?.problem || environment?.checks.some(isUnbuilt);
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
