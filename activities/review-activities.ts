import { createAuditSteps } from "./audit/audit-steps.ts";
import { createLaunchJail } from "./jail/launch-jail.ts";
import { createSettleUsage } from "./jail/settle-usage.ts";
import { createPostResult } from "./review/post-result.ts";
import { createSnapshotRules } from "./review/snapshot-rules.ts";
import type { Dependencies } from "./support/dependencies.ts";

export function createReviewActivities(deps: Dependencies) {
  return {
    ...createAuditSteps(deps),
    snapshotRules: createSnapshotRules(deps),
    launchJail: createLaunchJail(deps),
    settleUsage: createSettleUsage(deps),
    postResult: createPostResult(deps),
  };
}
