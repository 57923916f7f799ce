import type { Usage } from "../domain/spend/budget.ts";
import { closeGrant } from "../infra/db/journal.ts";
import type { Dependencies } from "./dependencies.ts";

export function createSettleUsage({ db }: Dependencies) {
  /** Closes a grant and returns what its journal holds. A booking that was never settled stays charged. */
  return function settleUsage(runId: string, grantId: string): Promise<Usage> {
    return closeGrant(db, grantId, runId);
  };
}
