import { eq, inArray, sql } from "drizzle-orm";
import type { AuditPlan } from "../../domain/audit/plan.ts";
import type { RunConfig } from "../../domain/run.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { createTask, type RunScope } from "./runs.ts";
import type { Repository } from "./schema/repositories.ts";
import { audits, runs } from "./schema/tasks.ts";

export interface NewAudit {
  id?: string;
  sha: string;
  plan: AuditPlan;
  config: RunConfig;
  by: string | null;
}

/** An audit is a task of one run, with no pull request. */
export function addAudit(db: Db, repository: Repository, { id, sha, plan, config, by }: NewAudit): Promise<RunScope> {
  return db.transaction(async (tx) => {
    const task = await createTask(tx, { repositoryId: repository.id, id: null }, "audit", by);
    const workflowId = `${repository.slug}/audit/${task.number}`;
    const row = { id, config, workflowId, taskId: task.id, requestedBy: by, headSha: sha, baseSha: sha };
    const run = only(
      await tx
        .insert(runs)
        .values({ ...row, number: 1, revision: 1, reason: "audit" })
        .returning(),
    );
    await tx.insert(audits).values({ runId: run.id, plan });
    return { repository, task, run };
  });
}

export async function getAudit(db: Db, runId: string) {
  return only(await db.select().from(audits).where(eq(audits.runId, runId)));
}

/** What tells each of these tasks that is an audit from the others, by the task's id. */
export async function listAuditSubjects(db: Db, taskIds: string[]) {
  const rows = await db
    .select({
      taskId: runs.taskId,
      ref: sql<string | null>`${audits.plan} -> 'asked' ->> 'ref'`,
      parts: sql<string[]>`coalesce(${audits.plan} -> 'asked' -> 'parts', '[]')`,
      brief: sql<string | null>`left(${audits.plan} ->> 'brief', 200)`,
    })
    .from(audits)
    .innerJoin(runs, eq(runs.id, audits.runId))
    .where(inArray(runs.taskId, taskIds));
  return new Map(rows.map(({ taskId, ...subject }) => [taskId, subject]));
}
