import { parseAnswer } from "../../../domain/findings/parse-answer.ts";
import { reviewPrompt } from "../../../domain/prompts/review-prompt.ts";
import type { JailOutcome } from "../../../domain/review/outcome.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import { listFindings } from "../../../infra/db/findings.ts";
import { lessonsFor } from "../../../infra/db/learnings.ts";
import { findOutcome, findResult } from "../../../infra/db/run-data.ts";
import type { RunContext } from "../../../infra/db/runs.ts";
import type { Dependencies } from "../../support/dependencies.ts";
import { cloneFor } from "../clone-for.ts";
import type { Job } from "../job.ts";

export async function reviewJob(
  deps: Dependencies,
  context: RunContext,
  snapshot: Snapshot,
  group: number,
): Promise<Job> {
  const { pull } = context;
  const complete =
    snapshot.unchanged.length > 0 && pull.completeRunId ? await findResult(deps.db, pull.completeRunId) : null;
  const earlier = pull.reviewedSha
    ? { sha: pull.reviewedSha, findings: await listFindings(deps.db, pull.id), summary: complete?.overview ?? "" }
    : null;
  const lessons = await lessonsFor(deps.db, pull.repositoryId, snapshot.groups[group]?.paths ?? []);
  const analyzed = await findOutcome(deps.db, context.run.id, "analyze");
  const { candidates = [] } = analyzed && "analysis" in analyzed ? analyzed.analysis : {};
  return {
    job: "review",
    prompt: reviewPrompt({ pull, snapshot, group, earlier, lessons, analyzed: candidates }),
    ...(await cloneFor(deps, context, { base: snapshot.mergeBase, config: snapshot.config }, pull.reviewedSha)),
    read: readAnswer,
  };
}

export function readAnswer({ stdout }: { stdout: string }, fix = "Review the change again."): JailOutcome {
  const parsed = parseAnswer(stdout);
  if (parsed.ok) return { answer: parsed.answer };
  const message = `The agent gave no usable answer: ${parsed.problem.replace(/\.$/, "")}. ${fix}`;
  return { failure: { title: "No usable answer", message } };
}
