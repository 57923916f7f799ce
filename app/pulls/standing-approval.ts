import type { Db } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";

/**
 * Ends the approval of all of a pull request's later fixes, if it has one. Call it under the pull request's lock.
 * A null `actor` is Assay, which found that the approver has lost write access.
 */
export async function withdrawStandingApproval(tx: Db, pull: Pull, actor: string | null): Promise<void> {
  if (pull.fixesApprovedBy === null) return;
  await updatePull(tx, pull.id, { fixesApprovedBy: null });
  const before = { approved_by: pull.fixesApprovedBy };
  await recordPullEvent(tx, pull, { actor, action: "standing_approval.withdrawn", before });
}
