import type { Services } from "../../app/services.ts";
import { isActive } from "../../domain/review/run.ts";
import { transcriptOfTask } from "../../infra/db/lists/tasks.ts";
import { type Caller, type NumberedRef, taskFor } from "../access.ts";
import { showTasks } from "../views/tasks.ts";

const ENTRIES_AT_ONCE = 100;

/** A task as it stands, and the next part of its transcript. Each look checks access anew. */
export async function lookAtTask(services: Services, caller: Caller, input: NumberedRef & { after: number }) {
  const access = await taskFor(services, caller, input, "read");
  // The state is read first, so that a task that shows as ended has no entries still to come.
  const [task] = await showTasks(services.db, caller, [access]);
  const page = await transcriptOfTask(services.db, access.task.id, { limit: ENTRIES_AT_ONCE, cursor: input.after });
  const hasMore = page.next !== null;
  return { task, entries: page.items, hasMore, hasEnded: !hasMore && !(task && isActive(task.state)) };
}
