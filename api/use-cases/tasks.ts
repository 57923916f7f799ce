import { z } from "zod";
import { isInstanceAdmin } from "../../app/access/permissions.ts";
import { requestFix } from "../../app/pulls/requests.ts";
import { cancelTask } from "../../app/runs/cancel.ts";
import { startAudit } from "../../app/runs/start-audit.ts";
import type { Services } from "../../app/services.ts";
import { syncPull } from "../../app/sync/sync-pull.ts";
import { MAX_MODELS } from "../../domain/audit/auditors.ts";
import { MAX_BRIEF_CHARACTERS } from "../../domain/audit/plan.ts";
import { invalid, Problem } from "../../domain/errors.ts";
import { RUN_STATES, TASK_KINDS } from "../../domain/run.ts";
import { transcriptTail } from "../../infra/db/lists/overview.ts";
import { pageOfTasks, pageOfTranscript, pageOfUserTasks } from "../../infra/db/lists/tasks.ts";
import { findResult } from "../../infra/db/run-data.ts";
import { isTaskSettled } from "../../infra/db/runs.ts";
import {
  authorizeRepository,
  authorizeTask,
  type Caller,
  getRun,
  listedPermission,
  type NumberedRef,
  type RepositoryRef,
  reachOf,
  withShares,
} from "../access.ts";
import {
  LONG_TEXT,
  numberedPage,
  pageQuery,
  parse,
  queryNumber,
  requiredText,
  type WithBody,
  type WithQuery,
} from "../input.ts";
import { showTask, showTasks } from "../views/tasks.ts";
import { commentsToSend } from "./task-comments.ts";

const status = z.enum(RUN_STATES).optional();
export const tasksQuery = numberedPage.extend({ status, kind: z.enum(TASK_KINDS).optional() });
export const transcriptQuery = pageQuery(z.int(), 1000).extend({ run: queryNumber(1_000_000).optional() });
export const todayQuery = pageQuery(z.uuid()).extend({ status });

export const MAX_SENT_COMMENTS = 50;

const words = requiredText(LONG_TEXT).optional();
const otherName = words.describe("Another name for `message`");
export const messageInput = z.object({
  message: words,
  body: otherName,
  text: otherName,
  prompt: otherName,
  comments: z
    .array(z.string().max(100))
    .max(MAX_SENT_COMMENTS)
    .default([])
    .describe("The ids of this task's comments to send to the agent"),
});

export async function listTasks(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const access = await authorizeRepository(services, caller, input, "read");
  const page = await pageOfTasks(services.db, access.repository.id, parse(tasksQuery, input.query));
  const list = page.items.map((row) => ({ ...access, ...row }));
  return { items: await showTasks(services.db, caller, await withShares(services, caller, list)), next: page.next };
}

export async function listToday(services: Services, caller: Caller, input: WithQuery & { toDecide?: boolean }) {
  const wanted = { ...parse(todayQuery, input.query), toDecide: input.toDecide };
  const page = await pageOfUserTasks(services.db, await reachOf(services, caller), caller.user.login, wanted);
  const list = page.items.map((row) => ({ ...row, permission: listedPermission(services, caller, row.permission) }));
  return { items: await showTasks(services.db, caller, await withShares(services, caller, list)), next: page.next };
}

export async function getTask(services: Services, caller: Caller, input: NumberedRef) {
  return showTask(services.db, caller, await authorizeTask(services, caller, input, "read"));
}

export async function getTranscript(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { task } = await authorizeTask(services, caller, input, "read");
  return pageOfTranscript(services.db, task.id, parse(transcriptQuery, input.query));
}

export async function cancel(services: Services, caller: Caller, input: NumberedRef) {
  await cancelTask(services, (await authorizeTask(services, caller, input, "cancel")).task, caller.user.login);
  return { cancelled: true };
}

export async function sendMessage(
  services: Services,
  caller: Caller,
  input: NumberedRef & WithBody & { seenAt?: number },
) {
  const access = await authorizeTask(services, caller, input, "ask");
  const { id, kind } = access.task;
  const { pull } = access;
  if (kind !== "fix" || !pull)
    throw new Problem(409, "not_a_fix_task", `Only a fix task takes messages, and this task's kind is ${kind}.`);
  const { message, body, text, prompt, comments: chosen } = parse(messageInput, input.body);
  const instructions = message ?? body ?? text ?? prompt;
  const comments = await commentsToSend(services.db, id, chosen, input.seenAt);
  if (instructions === undefined && comments.length === 0)
    throw invalid("message", "`message` is required, unless `comments` names some.");
  const target = await syncPull(services, { ...access, pull });
  await requestFix(services, target, caller.user.login, { instructions, comments, taskId: id });
  return showTask(services.db, caller, access);
}

const ENTRIES_AT_ONCE = 100;

/** A task's current state and the next part of its transcript. Each call checks access again. */
export async function pollTask(services: Services, caller: Caller, input: NumberedRef & { after: number }) {
  const access = await authorizeTask(services, caller, input, "read");
  // The state is read first, so that a task that shows as ended has no entries still to come.
  const isSettled = await isTaskSettled(services.db, access.task);
  const [task] = await showTasks(services.db, caller, [access]);
  const page = await pageOfTranscript(services.db, access.task.id, { limit: ENTRIES_AT_ONCE, cursor: input.after });
  const hasMore = page.next !== null;
  return { task, entries: page.items, hasMore, hasEnded: !hasMore && isSettled };
}

export const auditInput = z.strictObject({
  ref: requiredText(255).default("HEAD").describe("A branch, a tag or a full SHA. By default, the default branch."),
  models: z.array(requiredText(200)).max(MAX_MODELS).default([]),
  parts: z.array(requiredText(1000)).max(100).default([]),
  brief: requiredText(MAX_BRIEF_CHARACTERS).nullable().default(null).describe("Replaces the default brief"),
});

export async function createAudit(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const access = await authorizeRepository(services, caller, input, "audit");
  const request = { ...parse(auditInput, input.body), by: caller.user.login };
  const task = await startAudit(services, access.repository, request);
  return showTask(services.db, caller, { ...access, task, pull: null });
}

const runQuery = z.object({ before: queryNumber(Number.MAX_SAFE_INTEGER).optional() });

function workflowUrl(services: Services, { user }: Caller, workflowId: string): string | null {
  const { temporalUi } = services.config;
  if (!temporalUi || !isInstanceAdmin(services, user)) return null;
  const namespace = encodeURIComponent(services.temporal.options.namespace);
  return `${temporalUi.replace(/\/+$/, "")}/namespaces/${namespace}/workflows/${encodeURIComponent(workflowId)}`;
}

/** What a task's page shows of one run, beyond what the task itself holds. */
export async function getRunDetails(
  services: Services,
  caller: Caller,
  input: NumberedRef & { run: number } & WithQuery,
) {
  const run = await getRun(services, await authorizeTask(services, caller, input, "read"), input.run);
  const { before } = parse(runQuery, input.query);
  const [result, transcript] = await Promise.all([
    findResult(services.db, run.id),
    transcriptTail(services.db, run.id, before),
  ]);
  return {
    limits: run.config.limits,
    isConcluded: run.usage !== null,
    result,
    transcript,
    workflowUrl: workflowUrl(services, caller, run.workflowId),
  };
}
