import { type Redact, redactor } from "../../../domain/analyzers/redactor.ts";
import { exclusionMatcher } from "../../../domain/config/paths.ts";
import { secondsFor } from "../../../domain/evidence/time-limits.ts";
import { bySeverity } from "../../../domain/findings/place.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import { withCode } from "../../../domain/prompts/claim-code.ts";
import { MAX_VERIFIED, verifyPrompt } from "../../../domain/prompts/verify-prompt.ts";
import { assembleReview } from "../../../domain/review/assemble.ts";
import { unreadPaths } from "../../../domain/review/coverage.ts";
import { evidenceIn } from "../../../domain/review/evidence.ts";
import { checksIn, type JailOutcome } from "../../../domain/review/outcome.ts";
import { planReview } from "../../../domain/review/plan.ts";
import { reconcile } from "../../../domain/review/reconcile.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import { judgementsOf, parseVerdicts } from "../../../domain/review/verification.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { lessonsFor } from "../../../infra/db/learnings.ts";
import { findSetUp, getSnapshot, knownSecrets, listOutcomes } from "../../../infra/db/run-data.ts";
import { getRunContext, type RunScope } from "../../../infra/db/runs.ts";
import { readTextFile } from "../../../infra/git/list-files.ts";
import type { Mirror } from "../../../infra/git/mirror.ts";
import { proofTrials } from "../../evidence/proof-trials.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor } from "../../support/job-inputs.ts";
import { noUsableAnswer } from "../failures.ts";
import type { Job } from "../job.ts";

/** Asks about the findings that would be new, except the analyzers', and about restated opinions where those would block. */
export async function verifyJob(deps: Dependencies, scope: RunScope): Promise<Job | JailOutcome> {
  const { pull, run } = await getRunContext(deps.db, scope.run.id);
  const snapshot = await getSnapshot(deps.db, scope.run.id);
  const secrets = await knownSecrets(deps.db, scope.task);
  const outcomes = await listOutcomes(deps.db, run.id);
  const { answer, diffs, coverage } = assembleReview(snapshot, outcomes, run.config, secrets);
  const earlier = await listFindings(deps.db, pull.id);
  const { added, restated } = await reconcile(earlier, {
    answer,
    diffs,
    judgements: null,
    evidence: evidenceIn(outcomes, planReview(snapshot, run.config, earlier)),
    unread: unreadPaths(coverage),
    isAnalyzed: () => false,
  });
  const due = [...added, ...(run.config.blockOn === "reproduced" ? restated : [])]
    .filter(({ byAnalyzer }) => !byAnalyzer)
    .sort(bySeverity)
    .slice(0, MAX_VERIFIED);
  if (due.length === 0) return { judgements: [] };
  const mirror = await ensureMirror(deps, scope);
  // A verdict on a claim that came with no code would be a guess, so such a finding stays unverified.
  const asked = withCode(due, diffs, await readSources(mirror, run.headSha, snapshot, due, redactor(secrets)));
  const { claims } = asked;
  if (claims.length === 0) return { judgements: [] };
  const lessons = await lessonsFor(
    deps.db,
    pull.repositoryId,
    claims.map(({ path }) => path),
  );
  // Without its dependencies the head reproduces nothing, so writing a proof would only waste the budget.
  const proofSeconds = (await findSetUp(deps.db, run.id))?.problem ? null : secondsFor.proof(run.config.seconds);
  return {
    kind: "agent",
    role: "verify",
    prompt: verifyPrompt(asked, snapshot, { lessons, checkRuns: checksIn(outcomes), proofSeconds }),
    ...(proofSeconds && { tryProof: proofTrials(deps, scope, claims) }),
    ...(await cloneFor(deps, mirror, scope, snapshot)),
    read({ stdout }) {
      const verdicts = parseVerdicts(stdout);
      if (!verdicts) return noUsableAnswer("The verifier gave no usable answer.");
      return { judgements: judgementsOf(claims, verdicts) };
    },
  };
}

/** The text at the head of each file that has a finding outside the diff, unless the filters exclude it. */
async function readSources(
  mirror: Mirror,
  headSha: string,
  { config }: Snapshot,
  findings: Finding[],
  redact: Redact,
): Promise<Map<string, string>> {
  const isExcluded = exclusionMatcher(config);
  const outside = findings.filter(({ path, excerpt }) => excerpt.length === 0 && !isExcluded(path));
  const sources = new Map<string, string>();
  for (const path of new Set(outside.map((finding) => finding.path))) {
    const text = await readTextFile(mirror, headSha, path);
    if (text !== null) sources.set(path, redact(text));
  }
  return sources;
}
