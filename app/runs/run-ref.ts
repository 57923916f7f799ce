import type { RunRef } from "../../domain/review/run.ts";
import { jailQueueOf } from "../../infra/config/config.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import type { Services } from "../services.ts";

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
