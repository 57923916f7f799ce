import { z } from "zod";
import { sharedLevel } from "../../app/access/shares.ts";
import { setFindingState } from "../../app/pulls/finding-state.ts";
import { overrideCheck } from "../../app/pulls/override.ts";
import { requestFix, requestReview } from "../../app/pulls/requests.ts";
import type { Services } from "../../app/services.ts";
import { syncPull } from "../../app/sync/sync-pull.ts";
import { MAX_REVIEW_INSTRUCTIONS } from "../../domain/pull/intent.ts";
import { findingJson, findingsJson } from "../../domain/review/result.ts";
import { DELIVERIES } from "../../domain/run.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { findSummary } from "../../infra/db/lists/pulls.ts";
import { findReviewTask } from "../../infra/db/lists/tasks.ts";
import { findBlockOn } from "../../infra/db/postings.ts";
import { getPullTarget } from "../../infra/db/pulls.ts";
import { authorizePull, type Caller, type NumberedRef } from "../access.ts";
import { LONG_TEXT, parse, requiredText, type WithBody } from "../input.ts";
import { showTask } from "../views/tasks.ts";
import { getTask } from "./tasks.ts";

const MAX_REASON = 2000;

export const findingInput = z.object({
  state: z.enum(["dismissed", "open"]),
  reason: z.string().trim().max(MAX_REASON).nullish(),
});

export const overrideInput = z.object({
  reason: requiredText(MAX_REASON),
  sha: z
    .string()
    .max(64)
    .optional()
    .describe("The head that was looked at, in full. If the head is another, the answer is 409."),
});

export const reviewInput = z.object({
  instructions: z
    .string()
    .trim()
    .max(MAX_REVIEW_INSTRUCTIONS)
    .nullish()
    .describe("What this review should look at in particular. It replaces a review under way that lacks them."),
});

const ID_HINT = "must be a finding's id, such as F1";
const findingId = z
  .string(ID_HINT)
  .regex(/^[Ff]\d{1,9}$/, ID_HINT)
  .toUpperCase();

export const fixInput = z
  .object({
    findings: z
      .array(findingId)
      .max(1000)
      .overwrite((ids) => [...new Set(ids)]),
    instructions: z.string().trim().max(LONG_TEXT),
    delivery: z.enum(DELIVERIES),
  })
  .partial();

export async function getAgentReview(services: Services, caller: Caller, input: NumberedRef) {
  const access = await authorizePull(services, caller, input, "read");
  const { id } = access.pull;
  const known = await findReviewTask(services.db, id);
  const shared = known && (await sharedLevel(services, known, caller.user));
  // One snapshot, so that a run that shows as ready comes with its findings.
  const snapshot = { isolationLevel: "repeatable read", accessMode: "read only" } as const;
  return services.db.transaction(async (tx) => {
    const task = await findReviewTask(tx, id);
    const summary = await findSummary(tx, id);
    return {
      task: task ? await showTask(tx, caller, { ...access, task, shared }) : null,
      reviewed_sha: (await getPullTarget(tx, id)).pull.reviewedSha,
      findings: findingsJson(await listFindings(tx, id), await findBlockOn(tx, id)),
      summary_comment: summary
        ? {
            body: summary.body,
            created_at: summary.createdAt.toISOString(),
            updated_at: summary.updatedAt.toISOString(),
          }
        : null,
    };
  }, snapshot);
}

export async function startReview(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const target = await authorizePull(services, caller, input, "ask");
  const { instructions } = parse(reviewInput, input.body ?? {});
  const { taskNumber } = await requestReview(
    services,
    await syncPull(services, target),
    caller.user.login,
    instructions || undefined,
  );
  return getTask(services, caller, { ...input, number: taskNumber });
}

export async function startFix(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const target = await authorizePull(services, caller, input, "ask");
  const fix = parse(fixInput, input.body);
  const { taskNumber } = await requestFix(services, await syncPull(services, target), caller.user.login, fix);
  return getTask(services, caller, { ...input, number: taskNumber });
}

export async function changeFinding(
  services: Services,
  caller: Caller,
  input: NumberedRef & { id: string } & WithBody,
) {
  const target = await authorizePull(services, caller, input, "dismiss");
  const { state, reason } = parse(findingInput, input.body);
  const change = { state, reason: reason || null, by: caller.user.login };
  const finding = await setFindingState(services, target, input.id, change);
  return findingJson(finding, await findBlockOn(services.db, target.pull.id));
}

export async function override(services: Services, caller: Caller, input: NumberedRef & WithBody) {
  const target = await authorizePull(services, caller, input, "override");
  const { reason, sha } = parse(overrideInput, input.body);
  return {
    ...(await overrideCheck(services, target, { by: caller.user.login, reason, sha })),
    head_sha: target.pull.headSha,
  };
}
