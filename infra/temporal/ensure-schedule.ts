import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleOptions,
  type ScheduleOptionsStartWorkflowAction,
} from "@temporalio/client";
import type { Workflow } from "@temporalio/common";

type Schedule<W extends Workflow> = Pick<
  ScheduleOptions<ScheduleOptionsStartWorkflowAction<W>>,
  "spec" | "action" | "policies"
>;

/** Creates or updates a Schedule. One that an operator has paused stays paused. */
export async function ensureSchedule<W extends Workflow>(
  temporal: Client,
  scheduleId: string,
  schedule: Schedule<W>,
): Promise<void> {
  try {
    await temporal.schedule.create({ scheduleId, ...schedule });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await temporal.schedule.getHandle(scheduleId).update(({ state }) => ({ ...schedule, state }));
  }
}
