import type { Usage } from "../../domain/spend/budget.ts";
import { closeGrant } from "../../infra/db/journal.ts";
import type { Dependencies } from "../support/dependencies.ts";

export function createSettleUsage({ db, spendGuard }: Dependencies) {
  /** Closes a grant and returns what its journal holds. A booking that was never settled stays charged. */
  return async function settleUsage(runId: string, grantId: string): Promise<Usage> {
    const usage = await closeGrant(db, grantId, runId);
    await spendGuard?.settle(runId, grantId, usage);
    return usage;
  };
}
