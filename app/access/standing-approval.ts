import { and, eq } from "drizzle-orm";
import type { Db } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import { updatePull } from "../../infra/db/pulls.ts";
import type { User } from "../../infra/db/schema/accounts.ts";
import { type Pull, pulls } from "../../infra/db/schema/pulls.ts";

/**
 * Ends the approval of all of a pull request's later fixes, if it has one. Call it under the pull request's lock.
 * A null `actor` is Assay, which found that the approver has lost write access.
 */
export async function withdrawStandingApproval(tx: Db, pull: Pull, actor: string | null): Promise<void> {
  if (pull.fixesApprovedBy === null) return;
  await updatePull(tx, pull.id, { fixesApprovedBy: null });
  await recordWithdrawal(tx, pull, actor, pull.fixesApprovedBy);
}

/** Ends someone's approvals of later fixes, in one repository or in all. Returns how many there were. */
export async function withdrawApprovalsOf(
  tx: Db,
  actor: string,
  { login }: User,
  repositoryId?: string,
): Promise<number> {
  const theirs = and(eq(pulls.fixesApprovedBy, login), repositoryId ? eq(pulls.repositoryId, repositoryId) : undefined);
  const withdrawn = await tx.update(pulls).set({ fixesApprovedBy: null }).where(theirs).returning();
  for (const pull of withdrawn) await recordWithdrawal(tx, pull, actor, login);
  return withdrawn.length;
}

function recordWithdrawal(tx: Db, pull: Pull, actor: string | null, approver: string): Promise<void> {
  return recordPullEvent(tx, pull, { actor, action: "standing_approval.withdrawn", before: { approved_by: approver } });
}
