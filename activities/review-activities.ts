import { createAuditSteps } from "./audit/audit-steps.ts";
import type { Dependencies } from "./dependencies.ts";
import { createLaunchJail } from "./launch-jail.ts";
import { createPostResult } from "./post-result.ts";
import { createSettleUsage } from "./settle-usage.ts";
import { createSnapshotRules } from "./snapshot-rules.ts";

export function createReviewActivities(deps: Dependencies) {
  return {
    ...createAuditSteps(deps),
    snapshotRules: createSnapshotRules(deps),
    launchJail: createLaunchJail(deps),
    settleUsage: createSettleUsage(deps),
    postResult: createPostResult(deps),
  };
}
