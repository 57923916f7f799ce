import { findBlocker, hasBranchMoved } from "../../domain/fix/queue.ts";
import { listActiveFixes } from "../../infra/db/fixes.ts";
import type { Services } from "../services.ts";
import { nudgeRun } from "./notify.ts";

/**
 * Signals the fixes that need wait no longer: their turn has come, their patch is decided, or its branch has moved.
 * Without a repository, it looks at all of them.
 */
export async function wakeFixes(services: Services, repositoryId?: string): Promise<void> {
  const active = await listActiveFixes(services.db, repositoryId);
  for (const fix of active) {
    const { state, decision, workflowId } = fix.run;
    const neighbours = active.filter(({ task }) => task.repositoryId === fix.task.repositoryId);
    const isDue =
      state === "queued" ? !findBlocker(fix, neighbours) : state === "waiting" && (decision || hasBranchMoved(fix));
    if (isDue) await nudgeRun(services, workflowId);
  }
}
