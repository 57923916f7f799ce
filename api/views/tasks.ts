import { z } from "zod";
import { renderAudit } from "../../domain/audit/render.ts";
import { type AuditReport, auditReportSchema } from "../../domain/audit/report.ts";
import { BLOCK_ON } from "../../domain/evidence/types.ts";
import { REMARK_KINDS } from "../../domain/findings/types.ts";
import { fullName } from "../../domain/links.ts";
import { type ReviewResult, resultJson } from "../../domain/review/result.ts";
import { isActive, RUN_STATES, TASK_KINDS } from "../../domain/run.ts";
import { sumSpend } from "../../domain/spend/totals.ts";
import { getAudit, listAuditSubjects } from "../../infra/db/audits.ts";
import type { Db } from "../../infra/db/database.ts";
import { findFixTests } from "../../infra/db/fixes.ts";
import { listRunsWithUsage, type RunWithUsage } from "../../infra/db/lists/tasks.ts";
import { latestPatches } from "../../infra/db/patches.ts";
import { findResult } from "../../infra/db/run-data.ts";
import type { Task } from "../../infra/db/schema/tasks.ts";
import { type Caller, type TaskAccess, taskLevel } from "../access.ts";
import { byLogin, loginView, timeView } from "./common.ts";
import { type FixDetails, fixView, placesOf, showFix } from "./fixes.ts";
import { dollarTotalView, spendView } from "./repositories.ts";

const areaView = z.object({ name: z.string(), files: z.array(z.string()), change: z.string() });
const checkView = z.object({ name: z.string(), mode: z.string(), passed: z.boolean().nullable(), reason: z.string() });
const refutedView = z.object({
  path: z.string(),
  line: z.int(),
  severity: z.enum(["blocking", "not_blocking"]),
  title: z.string(),
  body: z.string(),
  reason: z.string(),
});
const remarkView = z.object({ path: z.string(), line: z.int(), kind: z.enum(REMARK_KINDS), title: z.string() });
const issueView = z.object({
  ref: z.string(),
  title: z.string(),
  closes: z.boolean(),
  missing: z.array(z.string()).nullable().describe("Where the change falls short. Null if the reviewer did not say."),
});

const environmentView = z.object({
  setup: z.string().nullable().describe("The command that installs the dependencies"),
  problem: z.object({ reason: z.string(), log: z.string() }).nullable().describe("Why they are missing"),
  checks: z.array(
    z.object({
      name: z.string(),
      command: z.string(),
      passed: z.boolean().nullable().describe("On the head. Null if it could not run."),
      new_failure: z.boolean().describe("Whether it fails on the head and passes on the merge base"),
      result: z.string(),
      output: z.string(),
    }),
  ),
});

/** What a posted review produced besides its findings. Shown only when one task is read. */
const resultView = z.object({
  walkthrough: z.object({ areas: z.array(areaView), diagram: z.string().nullable(), effort: z.number().nullable() }),
  pre_merge_checks: z.array(checkView),
  refuted: z.array(refutedView),
  remarks: z.array(remarkView).describe("Worth knowing, never inline and never blocking"),
  linked_issues: z.array(issueView),
  guidance: z
    .object({ files: z.array(z.string()), unused: z.array(z.string()) })
    .nullable()
    .describe(
      "The base branch's files that were read, and what was not used. Null for a review that did not record it.",
    ),
  notes: z.array(z.string()),
  block_on: z.enum(BLOCK_ON),
  environment: environmentView.nullable().describe("Null where the environment is off"),
});

const runView = z.object({
  number: z.int(),
  kind: z.enum(TASK_KINDS),
  reason: z.string(),
  state: z.enum(RUN_STATES),
  error: z.string().nullable(),
  waiting_for: z
    .object({ what: z.string(), cause: z.string() })
    .nullable()
    .describe("The outage that holds the run up. It goes on by itself."),
  ...spendView.shape,
  requested_by: loginView.nullable(),
  workflow_id: z.string(),
  head_sha: z.string(),
  summary: z.string().nullable(),
  created_at: timeView,
  finished_at: timeView.nullable(),
  report: auditReportSchema.optional().describe("An audit's. Only when one task is read."),
  report_markdown: z.string().optional(),
  ...fixView.partial().shape,
  ...resultView.partial().shape,
});

export const taskView = z.object({
  repository: z.string(),
  number: z.int(),
  kind: z.enum(TASK_KINDS),
  state: z.enum(RUN_STATES),
  pull: z.object({ number: z.int(), title: z.string() }).nullable().describe("Null for an audit"),
  fix_pull: z.object({ number: z.int() }).nullable().describe("The latest pull request that a fix opened"),
  audit: z
    .object({
      ref: z.string().nullable().describe("As asked for. Null for an audit of an earlier release."),
      parts: z.array(z.string()).describe("Those asked for. Empty for all."),
      brief: z.string().nullable().describe("Its first 200 characters. The run's `instructions` has all of it."),
    })
    .nullable(),
  spend: dollarTotalView.extend({ model_requests: z.int(), tokens: z.int() }).describe("Of all its runs"),
  created_by: loginView.nullable(),
  created_at: timeView,
  permission_level: z.int().describe("1 read, 2 edit, 3 manage"),
  runs: z.array(runView),
});

export const transcriptView = z.object({
  id: z.int(),
  run: z.int(),
  stream: z.enum(["stdout", "stderr", "system"]),
  text: z.string(),
});

type TaskView = z.infer<typeof taskView>;
type ShownRun = RunWithUsage &
  FixDetails & { result?: ReviewResult | null; report?: AuditReport | null; brief?: string | null };

function showRun({ kind }: Task, run: ShownRun): z.infer<typeof runView> {
  const { number, reason, state, usage, summary, fix } = run;
  return {
    number,
    kind,
    reason,
    state,
    error: run.failure?.message ?? null,
    waiting_for: isActive(state) ? run.waitingFor : null,
    model_requests: usage.requests,
    tokens: usage.tokens,
    cost_usd: usage.usd,
    requested_by: byLogin(run.requestedBy),
    workflow_id: run.workflowId,
    head_sha: run.headSha,
    summary,
    created_at: run.createdAt.toISOString(),
    finished_at: run.finishedAt?.toISOString() ?? null,
    ...(run.result && resultJson(run.result)),
    ...(run.report && { report: run.report, report_markdown: renderAudit(run.report) }),
    ...(run.config.instructions && { instructions: run.config.instructions }),
    ...(run.brief && { instructions: run.brief }),
    ...(fix && showFix(fix, run)),
  };
}

function assemble(
  caller: Caller,
  access: TaskAccess,
  runs: ShownRun[],
  audits: Map<string, TaskView["audit"]>,
): TaskView {
  const { repository, pull, task } = access;
  return {
    repository: fullName(repository),
    number: task.number,
    kind: task.kind,
    // Taken from the runs as they were read, so that the two always agree.
    state: (runs.find((run) => isActive(run.state)) ?? runs.at(-1) ?? task).state,
    pull: pull && { number: pull.number, title: pull.title },
    fix_pull: task.fixPullNumber === null ? null : { number: task.fixPullNumber },
    audit: audits.get(task.id) ?? null,
    spend: sumSpend(runs.map(({ usage }) => usage)),
    created_by: byLogin(task.createdBy),
    created_at: task.createdAt.toISOString(),
    permission_level: taskLevel(caller, access),
    runs: runs.map((run) => showRun(task, run)),
  };
}

async function detailOf(db: Db, { id, reason, fix }: RunWithUsage): Promise<Partial<ShownRun>> {
  if (fix) return { tests: (await findFixTests(db, id)) ?? null };
  if (reason !== "audit") return { result: await findResult(db, id) };
  const { report, plan } = await getAudit(db, id);
  return { report, brief: plan.brief };
}

export async function showTask(
  db: Db,
  caller: Caller,
  access: TaskAccess,
  { withPatches = true } = {},
): Promise<TaskView> {
  const runs = await listRunsWithUsage(db, [access.task.id]);
  const fixes = withPatches ? runs.filter(({ fix }) => fix).map(({ id }) => id) : [];
  const patches = fixes.length > 0 ? await latestPatches(db, fixes) : null;
  const places = await placesOf(db, access, runs);
  const detailed: ShownRun[] = [];
  for (const run of runs)
    detailed.push({ ...run, place: places.get(run.id), ...patches?.get(run.id), ...(await detailOf(db, run)) });
  return assemble(caller, access, detailed, access.pull ? new Map() : await listAuditSubjects(db, [access.task.id]));
}

export async function showTasks(db: Db, caller: Caller, list: TaskAccess[]): Promise<TaskView[]> {
  const ids = list.map(({ task }) => task.id);
  const runs = await listRunsWithUsage(db, ids);
  const audits = await listAuditSubjects(db, ids);
  const runsOf = ({ task }: TaskAccess) => runs.filter((run) => run.taskId === task.id);
  return list.map((access) => assemble(caller, access, runsOf(access), audits));
}
