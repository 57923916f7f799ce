import { requestFix } from "../../app/pulls/requests.ts";
import type { Services } from "../../app/services.ts";
import { syncPull } from "../../app/sync/sync-pull.ts";
import { Problem } from "../../domain/errors.ts";
import type { FixOrder } from "../../domain/fix/order.ts";
import { isRepeatOf } from "../../domain/fix/queue.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { listFixRuns } from "../../infra/db/fixes.ts";
import { listTaskRuns } from "../../infra/db/runs.ts";
import { authorizePull, authorizeTask, type Caller, getRun, type NumberedRef } from "../access.ts";

type RunRef = NumberedRef & { run: number };

/** The latest run on the pull request that this fix would repeat. */
export async function findRepeatedFix(
  services: Services,
  caller: Caller,
  input: NumberedRef & Pick<FixOrder, "findings" | "instructions">,
) {
  const { pull } = await authorizePull(services, caller, input, "ask");
  const same = (await listFixRuns(services.db, pull.id)).findLast(({ run }) => isRepeatOf(run, input));
  return same && { task: same.task.number, state: same.run.state, by: same.run.requestedBy };
}

/** The findings that a run was asked to fix. Someone with only a share may not read them. */
export async function listRunFindings(services: Services, caller: Caller, input: RunRef) {
  const access = await authorizeTask(services, caller, input, "read");
  const { fix } = await getRun(services, access, input.run);
  if (!access.permission || !access.pull || !fix?.findings.length) return [];
  return (await listFindings(services.db, access.pull.id)).filter(({ id }) => fix.findings.includes(id));
}

/** Asks again for what a task's latest run did not deliver, with the feedback that it got. */
export async function retryFix(services: Services, caller: Caller, input: RunRef): Promise<void> {
  const access = await authorizeTask(services, caller, input, "ask");
  const { id, fix, state, decision } = await getRun(services, access, input.run);
  const { task, pull } = access;
  const isLatest = (await listTaskRuns(services.db, task.id)).at(-1)?.id === id;
  if (!fix || !pull || !isLatest || (state !== "failed" && state !== "cancelled"))
    throw new Problem(409, "nothing_to_retry", "Only a fix's latest run can be tried again, if it delivered nothing.");
  const instructions = (decision?.approved === false && decision.feedback) || fix.instructions;
  const order = { taskId: task.id, instructions, comments: fix.comments };
  await requestFix(services, await syncPull(services, { ...access, pull }), caller.user.login, order);
}
