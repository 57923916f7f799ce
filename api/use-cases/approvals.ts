import { z } from "zod";
import { withdrawStandingApproval } from "../../app/access/standing-approval.ts";
import { decideFix } from "../../app/pulls/decide.ts";
import type { Services } from "../../app/services.ts";
import { withPullLocked } from "../../infra/db/pulls.ts";
import { authorizePull, authorizeTask, type Caller, getRun, type NumberedRef } from "../access.ts";
import { LONG_TEXT, parse, type WithBody } from "../input.ts";
import { byLogin } from "../views/common.ts";
import { showDecision } from "../views/fixes.ts";

export const decisionInput = z.object({
  approved: z.boolean(),
  feedback: z.string().trim().max(LONG_TEXT).nullish(),
  scope: z.enum(["once", "pull"]).default("once"),
});

export async function decide(services: Services, caller: Caller, input: NumberedRef & { run: number } & WithBody) {
  const access = await authorizeTask(services, caller, input, "decide");
  const { feedback, ...decision } = parse(decisionInput, input.body);
  const run = await getRun(services, access, input.run);
  const made = { ...decision, feedback: feedback ?? "", by: caller.user.login };
  return showDecision(await decideFix(services, run.id, made));
}

export async function getStandingApproval(services: Services, caller: Caller, input: NumberedRef) {
  const { pull } = await authorizePull(services, caller, input, "read");
  return { approved_by: byLogin(pull.fixesApprovedBy) };
}

/** Anyone who may decide a patch may withdraw it. Where there is none, nothing happens. */
export async function withdrawApproval(services: Services, caller: Caller, input: NumberedRef): Promise<void> {
  const { pull } = await authorizePull(services, caller, input, "decide");
  await withPullLocked(services.db, pull.id, (tx, locked) => withdrawStandingApproval(tx, locked, caller.user.login));
}

/** `withdrawApproval`, for the pull request of the task that `input` names. */
export async function withdrawApprovalOfTask(services: Services, caller: Caller, input: NumberedRef): Promise<void> {
  const { pull } = await authorizeTask(services, caller, input, "decide");
  if (pull) await withdrawApproval(services, caller, { ...input, number: pull.number });
}
