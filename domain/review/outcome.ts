import type { Analysis } from "../analyzers/read-analysis.ts";
import type { SetUpProblem, SetUpResult, SidePlans } from "../environment/types.ts";
import type { CheckRun, Evidence, ProofRerun } from "../evidence/types.ts";
import type { Answer } from "../findings/types.ts";
import type { Baseline, FixTests } from "../fix/fix-tests.ts";
import type { GroupMap } from "../map/result.ts";
import type { Failure, Part } from "../run.ts";
import type { Judgement } from "./verification.ts";

/** What a jail that ran to its end came back with. */
export type JailOutcome = (
  | { answer: Answer }
  | { analysis: Analysis }
  | { map: GroupMap[] }
  | { setUp: SetUpResult; sides?: SidePlans }
  | { setUpProblem: SetUpProblem }
  | { check: CheckRun }
  | { rerun: ProofRerun }
  | { judgements: Judgement[] }
  | { evidence: Evidence; key: Judgement["key"] }
  | { baseline: Baseline }
  | { fix: ProposedFix }
  | { fixTests: FixTests }
  | { reply: string }
  | { secrets: string[] }
  | { failure: Failure }
) & {
  /** Newly found secrets that the agent read or wrote. They are redacted from later jobs and excerpts too. */
  secrets?: string[];
};

/** What outcomes and checkpoints are stored under: the part's name, and after its first attempt the number too. */
export type AttemptKey = Part | `${Part}#${number}`;

export function attemptKey(part: Part, attempt = 1): AttemptKey {
  return attempt === 1 ? part : `${part}#${attempt}`;
}

/** The outcome of each part's latest attempt. */
export type Outcomes = Map<Part, JailOutcome>;

/** In the order of the repository's `checks`, however they were stored. */
export function checksIn(outcomes: Outcomes): CheckRun[] {
  return [...outcomes]
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap(([, outcome]) => ("check" in outcome ? [outcome.check] : []));
}

export interface ProposedFix {
  /** The ids of the comments that the agent says it addressed. */
  addressed?: string[];
  /** The files that the agent says it keeps on purpose. */
  kept?: string[];
  /** Some of the stray files that were taken out of the patch. */
  leftOut?: string[];
  /** Base64, since a patch need not be UTF-8. Empty when nothing changed. */
  patch: string;
  summary: string;
}
