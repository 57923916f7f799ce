import type { Report } from "../../domain/report.ts";
import type { RunConfig } from "../../domain/run.ts";
import { NO_USAGE } from "../../domain/spend/budget.ts";
import { findCheck } from "./checks.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { listFindings } from "./findings.ts";
import { findResult, findSnapshot } from "./run-data.ts";
import { createRun, createTask, getRunContext } from "./runs.ts";
import { type Pull, pulls } from "./schema/pulls.ts";
import { type Repository, repositories } from "./schema/repositories.ts";
import { grants } from "./schema/spend.ts";
import type { Run } from "./schema/tasks.ts";
import { runTranscript } from "./transcript.ts";

export type LocalPull = Pick<Pull, "title" | "body" | "headRef" | "headSha" | "baseRef" | "baseSha">;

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

export async function addLocalReview(
  db: Db,
  repository: Repository,
  change: LocalPull,
  config: RunConfig,
): Promise<Run> {
  const pull = only(
    await db
      .insert(pulls)
      .values({ ...change, repositoryId: repository.id, number: 1, author: "local" })
      .returning(),
  );
  const task = await createTask(db, pull, "review");
  return createRun(db, { repository, pull, task }, { reason: "review", config });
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
  return {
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
