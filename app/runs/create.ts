import { and, eq } from "drizzle-orm";
import { pendingCheck } from "../../domain/check.ts";
import type { Question, RunIntent } from "../../domain/pull/intent.ts";
import type { RunConfig, RunRef } from "../../domain/run.ts";
import type { Settings } from "../../domain/settings.ts";
import { jailQueueOf } from "../../infra/config/config.ts";
import { saveCheck } from "../../infra/db/checks.ts";
import type { Db } from "../../infra/db/database.ts";
import { only } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { createRun, createTask, listTaskRuns, type RunContext } from "../../infra/db/runs.ts";
import { type Run, tasks } from "../../infra/db/schema/tasks.ts";
import type { Services } from "../services.ts";

export interface RunPlan {
  id: string;
  intent: RunIntent;
  /** Null for an automatic run. */
  by: string | null;
  settings: Settings;
  config: RunConfig;
}

/** Stores an admitted run, and its task if it is the first. Call it under the pull request's lock. */
export function createPlannedRun(tx: Db, target: PullTarget, plan: RunPlan): Promise<RunContext> {
  if (plan.intent.kind === "answer") return createAnswer(tx, target, plan, plan.intent);
  return plan.intent.kind === "review" ? createReview(tx, target, plan) : createFix(tx, target, plan, plan.intent);
}

async function createAnswer(tx: Db, target: PullTarget, { id, by, config }: RunPlan, question: Question) {
  const task = await createTask(tx, target.pull, "answer", by);
  const run = await createRun(tx, { ...target, task }, { id, reason: "answer", config, requestedBy: by, question });
  return { ...target, task, run };
}

async function createReview(tx: Db, target: PullTarget, { id, by, intent, config }: RunPlan): Promise<RunContext> {
  const { pull } = target;
  const [existing] = await tx
    .select()
    .from(tasks)
    .where(and(eq(tasks.pullId, pull.id), eq(tasks.kind, "review")));
  const task = existing ?? (await createTask(tx, pull, "review"));
  // With no new commit there is nothing to build on, and the person wants a second look.
  const hasNewCommit = pull.reviewedSha !== null && pull.reviewedSha !== pull.headSha;
  const isIncremental = intent.kind === "review" && intent.incremental && hasNewCommit;
  const reason = by && !isIncremental ? "requested-review" : pull.reviewedSha ? "re-review" : "review";
  const run = await createRun(tx, { ...target, task }, { id, reason, config, requestedBy: by });
  await saveCheck(tx, pull.id, pull.headSha, pendingCheck("queued"));
  return { ...target, task, run };
}

async function createFix(
  tx: Db,
  target: PullTarget,
  { id, by, settings, config }: RunPlan,
  intent: Extract<RunIntent, { kind: "fix" }>,
): Promise<RunContext> {
  const { pull } = target;
  const task = intent.taskId
    ? only(await tx.select().from(tasks).where(eq(tasks.id, intent.taskId)))
    : await createTask(tx, pull, "fix", by);
  const earlier = (await listTaskRuns(tx, task.id)).at(-1)?.fix;
  const instructions = intent.instructions?.trim() ?? "";
  const open = (await listFindings(tx, pull.id)).filter(({ state }) => state === "open").map((finding) => finding.id);
  // An empty list beside instructions asks for those alone.
  const chosen = intent.findings?.length === 0 && instructions === "" ? undefined : intent.findings;
  const fix = {
    findings: chosen ?? earlier?.findings ?? open,
    instructions,
    comments: intent.comments,
    delivery: intent.delivery ?? earlier?.delivery ?? settings.fix_delivery,
    needsApproval: settings.fix_approval,
  };
  const run = await createRun(
    tx,
    { ...target, task },
    { id, reason: by ? "requested-fix" : "autofix", config, requestedBy: by, fix },
  );
  return { ...target, task, run };
}

/** What an admitted run's workflow is started with. */
export function runRefOf({ config }: Services, run: Run, repositoryId: string): RunRef {
  const { heartbeatSeconds, approvalMs } = config.durations;
  const { limits, seconds } = run.config;
  return {
    id: run.id,
    limits,
    seconds,
    heartbeatSeconds,
    jails: { taskQueue: jailQueueOf(config), fairnessKey: repositoryId },
    admitted: true,
    ...(run.fix?.needsApproval && { approvalMs }),
  };
}
