import { type Check, completedCheck } from "../../domain/check.ts";
import { Problem } from "../../domain/errors.ts";
import { shownCheck } from "../../domain/pull/shown-check.ts";
import { databaseTime } from "../../infra/db/database.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import type { Services } from "../services.ts";
import { changePull } from "./change-pull.ts";

const UNREVIEWED = completedCheck("action_required", "Not reviewed", "Someone with write access can request a review.");
const HEAD_MOVED =
  "Nothing was overridden: the head or the base may have changed since this was written. Look at it, then ask again.";

/** Passes the check on the present head. The override lasts until the base changes or a review that began after it has a verdict. */
export async function overrideCheck(
  services: Services,
  target: PullTarget,
  { by, reason, askedAt, sha }: { by: string; reason: string; askedAt?: Date; sha?: string },
): Promise<Check> {
  const rows = await changePull(services, target.pull.id, async (tx, pull) => {
    if (pull.state === "closed")
      throw new Problem(409, "pull_closed", `Pull request #${pull.number} is closed. Reopen it first.`);
    if ((askedAt && pull.headSeenAt > askedAt) || (sha && sha !== pull.headSha))
      throw new Problem(409, "head_moved", HEAD_MOVED);
    const override = { by, reason, at: (await databaseTime(tx)).toISOString() };
    return tx
      .insert(checks)
      .values({ pullId: pull.id, sha: pull.headSha, check: UNREVIEWED, override })
      .onConflictDoUpdate({ target: [checks.pullId, checks.sha], set: { override } })
      .returning();
  });
  services.log.info({ pullId: target.pull.id, by }, "A check was overridden");
  return shownCheck(rows, target.repository.settings?.mode ?? "gate") ?? UNREVIEWED;
}
