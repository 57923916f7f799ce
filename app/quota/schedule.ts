import { ensureSchedule } from "../../infra/temporal/ensure-schedule.ts";
import { dailyResetWorkflow } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { idOf, type Scope } from "./workflow.ts";

export async function ensureResetSchedule({ temporal, config }: Services, scope: Scope, zone: string): Promise<void> {
  const scheduleId = idOf(scope, "daily-reset");
  // The settings take a zone in any case, and Temporal does not.
  const timezone = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  await ensureSchedule(temporal, scheduleId, {
    // Where daylight saving skips midnight, the day begins at 01:00. On other days that firing changes nothing.
    spec: { calendars: [{ hour: [0, 1] }], timezone },
    action: {
      type: "startWorkflow",
      workflowType: dailyResetWorkflow,
      workflowId: scheduleId,
      taskQueue: config.taskQueue,
      args: [{ repositoryId: scope?.id ?? null, quotaId: idOf(scope, "quota") }],
    },
    policies: { catchupWindow: "25 hours", overlap: "BUFFER_ONE" },
  });
}
