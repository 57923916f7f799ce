import { type Redact, redactor } from "../../../domain/analyzers/redactor.ts";
import { excluder } from "../../../domain/config/paths.ts";
import { bySeverity } from "../../../domain/findings/place.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import { withCode } from "../../../domain/prompts/claim-code.ts";
import { MAX_VERIFIED, verifyPrompt } from "../../../domain/prompts/verify-prompt.ts";
import { assemble } from "../../../domain/review/assemble.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import { reconcile } from "../../../domain/review/reconcile.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import { keyOfFinding, parseVerdicts } from "../../../domain/review/verification.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { knownSecrets } from "../../../infra/db/known-secrets.ts";
import { lessonsFor } from "../../../infra/db/learnings.ts";
import { listOutcomes } from "../../../infra/db/run-data.ts";
import type { RunContext } from "../../../infra/db/runs.ts";
import { readTextFile } from "../../../infra/git/list-files.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import { mirrorFor } from "../../support/mirror-for.ts";
import { cloneFor } from "../clone-for.ts";
import type { Job } from "../job.ts";

/** Asks about the findings that would be new. Those that are already posted, and the analyzers', need no second look. */
export async function verifyJob(
  deps: Dependencies,
  context: RunContext,
  snapshot: Snapshot,
): Promise<Job | JailOutcome> {
  const { pull, run } = context;
  const secrets = await knownSecrets(deps.db, context.task);
  const { answer, diffs } = assemble(snapshot, await listOutcomes(deps.db, run.id), run.config, secrets);
  const { added } = await reconcile(await listFindings(deps.db, pull.id), {
    answer,
    diffs,
    judgements: null,
    isAnalyzed: () => false,
  });
  const due = added
    .filter(({ byAnalyzer }) => !byAnalyzer)
    .sort(bySeverity)
    .slice(0, MAX_VERIFIED);
  // A verdict on a claim that came with no code would be a guess, so such a finding stays unverified.
  const asked = withCode(due, diffs, await readSources(deps, context, snapshot, due, redactor(secrets)));
  const { claims } = asked;
  if (claims.length === 0) return { judgements: [] };
  const lessons = await lessonsFor(
    deps.db,
    pull.repositoryId,
    claims.map(({ path }) => path),
  );
  return {
    job: "verify",
    prompt: verifyPrompt(asked, snapshot, lessons),
    ...(await cloneFor(deps, context, { base: snapshot.mergeBase, config: snapshot.config })),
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

/** The text at the head of each file that has a finding outside the diff, unless the filters exclude it. */
async function readSources(
  deps: Dependencies,
  context: RunContext,
  { config }: Snapshot,
  findings: Finding[],
  redact: Redact,
): Promise<Map<string, string>> {
  const isExcluded = excluder(config);
  const outside = findings.filter(({ path, excerpt }) => excerpt.length === 0 && !isExcluded(path));
  const sources = new Map<string, string>();
  for (const path of new Set(outside.map((finding) => finding.path))) {
    const text = await readTextFile(await mirrorFor(deps, context), context.run.headSha, path);
    if (text !== null) sources.set(path, redact(text));
  }
  return sources;
}
