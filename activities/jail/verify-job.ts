import { bySeverity } from "../../domain/findings/place.ts";
import { MOST_VERIFIED, verifyPrompt } from "../../domain/prompts/verify-prompt.ts";
import { assemble } from "../../domain/review/assemble.ts";
import type { JailOutcome } from "../../domain/review/outcome.ts";
import { reconcile } from "../../domain/review/reconcile.ts";
import type { Snapshot } from "../../domain/review/snapshot.ts";
import { keyOfFinding, parseVerdicts } from "../../domain/review/verification.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { knownSecrets } from "../../infra/db/known-secrets.ts";
import { lessonsFor } from "../../infra/db/learnings.ts";
import { listOutcomes } from "../../infra/db/run-data.ts";
import type { RunContext } from "../../infra/db/runs.ts";
import type { Dependencies } from "../dependencies.ts";
import { cloneFor } from "../mirror-for.ts";
import type { Job } from "./job.ts";

/** Asks about the findings that would be new. Those that are already posted, and the analyzers', need no second look. */
export async function verifyJob(
  deps: Dependencies,
  context: RunContext,
  snapshot: Snapshot,
): Promise<Job | JailOutcome> {
  const { pull, run } = context;
  const { answer, diffs } = assemble(
    snapshot,
    await listOutcomes(deps.db, run.id),
    run.config,
    await knownSecrets(deps.db, context.task),
  );
  const { added } = reconcile(await listFindings(deps.db, pull.id), {
    answer,
    diffs,
    judgements: null,
    isAnalyzed: () => false,
  });
  const claims = added
    .filter(({ byAnalyzer }) => !byAnalyzer)
    .sort(bySeverity)
    .slice(0, MOST_VERIFIED);
  if (claims.length === 0) return { judgements: [] };
  const lessons = await lessonsFor(
    deps.db,
    pull.repositoryId,
    claims.map(({ path }) => path),
  );
  return {
    job: "verify",
    prompt: verifyPrompt(claims, diffs, snapshot, lessons),
    ...(await cloneFor(deps, context, { base: snapshot.mergeBase })),
    read({ stdout }) {
      const verdicts = parseVerdicts(stdout);
      if (!verdicts) return { failure: { title: "No usable answer", message: "The verifier gave no usable answer." } };
      const judgements = verdicts.flatMap(({ id, ...verdict }) =>
        claims.filter((claim) => claim.id === id).map((claim) => ({ ...verdict, key: keyOfFinding(claim) })),
      );
      return { judgements };
    },
  };
}
