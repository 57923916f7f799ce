import type { Finding } from "../../domain/findings/types.ts";
import type { Report } from "../../domain/report.ts";
import type { ReviewMemory } from "../../domain/review/memory.ts";
import type { Snapshot } from "../../domain/review/snapshot.ts";
import type { RunConfig } from "../../domain/run.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import { findCheck } from "./checks.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { listFindings, saveFindings } from "./findings.ts";
import { updatePull } from "./pulls.ts";
import { findResult, findSnapshot, saveResult, saveSnapshot } from "./run-data.ts";
import { createRun, createTask, getRunContext, updateActiveRun } from "./runs.ts";
import { type Pull, pulls } from "./schema/pulls.ts";
import { type Repository, repositories } from "./schema/repositories.ts";
import { grants } from "./schema/spend.ts";
import type { Run } from "./schema/tasks.ts";
import { runTranscript } from "./transcript.ts";

export type LocalPull = Pick<Pull, "title" | "body" | "headRef" | "headSha" | "baseRef" | "baseSha"> &
  Partial<Pick<Pull, "number">>;

/** Empties a command's own database: a review on the command line neither finds nor leaves anything. */
export async function forgetLocalReviews(db: Db): Promise<void> {
  await db.delete(repositories);
  await db.delete(grants);
}

export async function addLocalRepository(db: Db, source: { id: string; url: string }): Promise<Repository> {
  return only(
    await db
      .insert(repositories)
      .values({ ...source, owner: "local", name: "repository", slug: "local", forge: "git" })
      .returning(),
  );
}

export async function addLocalPull(db: Db, repository: Repository, change: LocalPull, findings: Finding[] = []) {
  const values = { number: 1, ...change, repositoryId: repository.id, author: "local" };
  const pull = only(await db.insert(pulls).values(values).returning());
  // Their comments were rows of another run's database.
  await saveFindings(
    db,
    pull.id,
    findings.map((finding) => ({ ...finding, commentId: null })),
  );
  return pull;
}

export async function addLocalReview(
  db: Db,
  repository: Repository,
  change: LocalPull,
  config: RunConfig,
  memory?: ReviewMemory,
): Promise<Run> {
  const pull = await addLocalPull(db, repository, change, memory?.findings);
  const context = { repository, pull, task: await createTask(db, pull, "review") };
  if (!memory) return createRun(db, context, { reason: "review", config });
  await updatePull(db, pull.id, { reviewedSha: memory.sha });
  if (memory.complete) {
    const { result, instructions: _, ...snapshot } = memory.complete;
    const earlier = await createRun(db, context, { reason: "review", config });
    // A later review reads no more of an earlier snapshot than this.
    await saveSnapshot(db, earlier.id, snapshot as Snapshot);
    await saveResult(db, earlier.id, result);
    await updateActiveRun(db, earlier.id, { state: "ready", usage: NO_USAGE });
    await updatePull(db, pull.id, { completeRunId: earlier.id });
  }
  // New instructions are for every file, so none is carried over.
  const isNewRequest = config.instructions && config.instructions !== memory.complete?.instructions;
  return createRun(db, context, { reason: isNewRequest ? "requested-review" : "re-review", config });
}

export async function reportOf(db: Db, runId: string): Promise<Report> {
  const { pull, run } = await getRunContext(db, runId);
  const [row, snapshot, result, findings, transcript] = await Promise.all([
    findCheck(db, pull.id, run.headSha),
    findSnapshot(db, runId),
    findResult(db, runId),
    listFindings(db, pull.id),
    runTranscript(db, runId),
  ]);
  if (!row) throw new Error("The review ended without a check");
  const complete = snapshot &&
    result &&
    pull.completeRunId === runId && {
      basis: snapshot.basis,
      mergeBase: snapshot.mergeBase,
      result,
      instructions: run.config.instructions,
    };
  return {
    memory: result ? { sha: run.headSha, findings, complete: complete || null } : undefined,
    check: row.check,
    summary: run.summary ?? "",
    baseSha: run.baseSha,
    reviewedSha: run.headSha,
    findings,
    files: { reviewed: result?.reviewed ?? [], skipped: (result ?? snapshot)?.skipped ?? [] },
    details: result ?? undefined,
    run: {
      number: run.number,
      kind: "review",
      state: run.state,
      error: run.failure?.message ?? null,
      usage: run.usage ?? NO_USAGE,
    },
    transcript,
  };
}
