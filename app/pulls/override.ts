import { type Check, completedCheck, type Override } from "../../domain/check.ts";
import { Problem } from "../../domain/errors.ts";
import { problemOf } from "../../domain/pull/intent.ts";
import { pullClosed } from "../../domain/pull/policy.ts";
import { shownCheck } from "../../domain/pull/shown-check.ts";
import { type Db, databaseTime } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Services } from "../services.ts";
import { changePull } from "./change-pull.ts";

const UNREVIEWED = completedCheck("action_required", "Not reviewed", "Someone with write access can request a review.");
const HEAD_MOVED =
  "Nothing was overridden: the head or the base may have changed since this was written. Look at it, then ask again.";

/** Passes the check on the present head. It lasts until the head or the base changes, or a later review reaches a verdict of its own. */
export async function overrideCheck(
  services: Services,
  target: PullTarget,
  { by, reason, askedAt, sha }: { by: string; reason: string; askedAt?: Date; sha?: string },
): Promise<Check> {
  const rows = await changePull(services, target.pull.id, async (tx, pull) => {
    if (pull.state === "closed") throw problemOf(pullClosed(pull));
    if ((askedAt && pull.headSeenAt > askedAt) || (sha && sha !== pull.headSha))
      throw new Problem(409, "head_moved", HEAD_MOVED);
    const override = { by, reason, at: (await databaseTime(tx)).toISOString() };
    await recordPullEvent(tx, pull, { actor: by, action: "check.overridden", after: { commit: pull.headSha, reason } });
    return tx
      .insert(checks)
      .values({ pullId: pull.id, sha: pull.headSha, check: UNREVIEWED, override })
      .onConflictDoUpdate({ target: [checks.pullId, checks.sha], set: { override } })
      .returning();
  });
  services.log.info({ pullId: target.pull.id, by }, "A check was overridden");
  return shownCheck(rows, target.repository.settings?.mode ?? "gate") ?? UNREVIEWED;
}

/** Call it in the transaction that ends an override on the head. `why` completes "It ended because …". */
export function recordOverrideEnd(tx: Db, pull: Pull, { by, reason }: Override, why: string): Promise<void> {
  const before = { commit: pull.headSha, by, reason };
  return recordPullEvent(tx, pull, { actor: null, action: "check.override_ended", before, after: { why } });
}
