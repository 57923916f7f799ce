import { z } from "zod";
import { FIX_TEST_STATUSES, type FixTests, TEST_KINDS, TEST_RESULTS } from "../../domain/fix/fix-tests.ts";
import type { ApprovalDecision, FixOrder } from "../../domain/fix/order.ts";
import { destinationOf, findBlocker, hasBranchMoved } from "../../domain/fix/queue.ts";
import { testsHeadline } from "../../domain/fix/test-report.ts";
import { DELIVERIES, isActive } from "../../domain/run.ts";
import type { Db } from "../../infra/db/database.ts";
import { listActiveFixes } from "../../infra/db/fixes.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import type { TaskAccess } from "../access.ts";
import { loginView } from "./common.ts";

export const decisionView = z.object({
  approved: z.boolean(),
  feedback: z.string(),
  scope: z.enum(["once", "pull"]),
  by: z.string(),
  standing: z.literal(true).optional().describe("Set when it follows from an earlier approval of all later fixes"),
  retry_denied: z.string().optional().describe("Why the feedback started no further attempt"),
});

export function showDecision(decision: ApprovalDecision): z.infer<typeof decisionView> {
  const { approved, feedback, scope, by, standing, retryDenial } = decision;
  return { approved, feedback, scope, by, standing, retry_denied: retryDenial };
}

export const standingApprovalView = z.object({
  approved_by: loginView.nullable().describe("Who approved all of the pull request's later fixes"),
});

const fixTestsView = z.object({
  status: z
    .enum(FIX_TEST_STATUSES)
    .describe(
      "A patch waits for approval, whatever the settings say, if it failed, faulted, or is a second one that has not passed",
    ),
  summary: z.string(),
  results: z.array(
    z.object({
      kind: z.enum(TEST_KINDS),
      name: z.string().describe("A check's name, or a proof's finding"),
      command: z.string(),
      result: z.enum(TEST_RESULTS).describe("Inconclusive if it does not pass, and did not before the patch either"),
      detail: z.string(),
      output: z.string().describe("Empty if it passed"),
    }),
  ),
  notes: z.array(z.string()),
});

export const fixView = z.object({
  findings: z.array(z.string()),
  instructions: z.string().describe("A review has them too, if it was asked for with some"),
  comments: z.array(z.uuid()).describe("The comments that were sent to the agent"),
  delivery: z.enum(DELIVERIES),
  needs_approval: z.boolean(),
  approval: decisionView.nullable(),
  commit: z.string().nullable(),
  fix_pull: z.object({ number: z.int() }).nullable().describe("The task's own pull request, if the commit went there"),
  patch: z
    .string()
    .nullable()
    .describe("Only when one task is read. Null for earlier runs once 16 MiB of patches are given."),
  tests: fixTestsView
    .nullable()
    .describe("What Assay ran on the patch, with no model. Null without a patch. Only when one task is read."),
  patch_bytes: z.int().describe("The patch's size, or 0. Only when one task is read."),
  patch_is_exact: z.boolean().describe("False if a file is not UTF-8. Then only the download has the bytes to apply."),
  destination: z
    .object({ branch: z.string(), new_pull: z.boolean(), has_moved: z.boolean() })
    .describe(
      "Where the patch will go. Only while the run is under way, when one task is read, and not with a share alone.",
    ),
  behind: z
    .object({ task: z.int(), run: z.int() })
    .describe("The fix that a queued one waits for. Given when `destination` is."),
});

type FixView = Partial<z.infer<typeof fixView>>;

/** What is known of a fix only when one task is read. */
export interface FixDetails {
  patch?: string | null;
  patchBytes?: number;
  isPatchExact?: boolean;
  tests?: FixTests | null;
  place?: Pick<FixView, "destination" | "behind">;
}

export function showFix(fix: FixOrder, run: Run & FixDetails): FixView {
  return {
    findings: fix.findings,
    instructions: fix.instructions,
    comments: fix.comments?.map(({ id }) => id) ?? [],
    delivery: fix.delivery,
    needs_approval: fix.needsApproval,
    approval: run.decision && showDecision(run.decision),
    commit: run.commitSha,
    fix_pull: fix.pullNumber ? { number: fix.pullNumber } : null,
    patch: run.patch,
    patch_bytes: run.patchBytes,
    patch_is_exact: run.isPatchExact,
    tests: run.tests && { ...run.tests, summary: testsHeadline(run.tests) },
    ...run.place,
  };
}

/** Where each of a task's runs under way will go, and what it waits for, by the run's id. */
export async function placesOf(db: Db, { repository, task, permission }: TaskAccess, runs: Run[]) {
  const isDue = permission && runs.some(({ fix, state }) => fix && isActive(state));
  const active = isDue ? await listActiveFixes(db, repository.id) : [];
  const places = new Map<string, FixDetails["place"]>();
  for (const fix of active.filter((each) => each.task.id === task.id)) {
    const { branch, isNew } = destinationOf(fix);
    const ahead = fix.run.state === "queued" ? findBlocker(fix, active) : undefined;
    places.set(fix.run.id, {
      destination: { branch, new_pull: isNew, has_moved: hasBranchMoved(fix) },
      behind: ahead && { task: ahead.task.number, run: ahead.run.number },
    });
  }
  return places;
}
