import { Problem } from "../../domain/errors.ts";
import { withLaterDismissal } from "../../domain/findings/dismissals.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { problemOf } from "../../domain/pull/intent.ts";
import { pullClosed } from "../../domain/pull/policy.ts";
import { dismissalText, reopeningText } from "../../domain/review/summary-and-check.ts";
import type { Db } from "../../infra/db/database.ts";
import { recordPullEvent } from "../../infra/db/events.ts";
import { listFindings, saveDismissals } from "../../infra/db/findings.ts";
import { setLearning } from "../../infra/db/learnings.ts";
import { setThreadResolved } from "../../infra/db/postings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Services } from "../services.ts";
import { changePull } from "./change-pull.ts";
import { refreshSummaryAndChecks } from "./summary-and-check.ts";

export interface StateChange {
  state: "open" | "dismissed";
  /** The words of `by`, a person with write access, and never ours: later reviews are given them. */
  reason: string | null;
  by: string;
}

/** Throws a 404 if the pull request has no such finding. */
export async function getFinding(db: Db, pull: Pull, findingId: string): Promise<Finding> {
  const finding = (await listFindings(db, pull.id)).find(({ id }) => id === findingId.toUpperCase());
  if (!finding) throw new Problem(404, "finding_not_found", `Pull request #${pull.number} has no such finding.`);
  return finding;
}

/** Dismisses or reopens a finding, and updates the summary and the check to match. A second reason joins the first. */
export function setFindingState(
  services: Services,
  target: PullTarget,
  findingId: string,
  change: StateChange,
): Promise<Finding> {
  return changePull(services, target.pull.id, (tx, pull) =>
    saveFindingState(tx, pull, findingId, change, services.config.publicUrl),
  );
}

/** Call it in `changePull`. */
export async function saveFindingState(
  tx: Db,
  pull: Pull,
  findingId: string,
  change: StateChange,
  publicUrl: string | null,
): Promise<Finding> {
  const { state, by, reason } = change;
  const finding = await getFinding(tx, pull, findingId);
  if (pull.state === "closed") throw problemOf(pullClosed(pull));
  if (finding.state === "fixed") throw new Problem(409, "already_fixed", `${finding.id} is already fixed.`);
  const isDismissed = state === "dismissed";
  const earlier = finding.dismissals ?? [];
  const first = isDismissed ? [{ by, reason }] : [];
  const notes = finding.state !== state ? first : isDismissed && withLaterDismissal(earlier, { by, reason });
  if (!notes) return finding;

  await saveDismissals(tx, pull.id, finding.id, notes);
  const [taught, lesson] = [earlier, notes].map((list) => list.find((note) => note.reason));
  if (lesson !== taught) await setLearning(tx, pull, finding, { text: lesson?.reason ?? null, by: lesson?.by ?? by });
  await recordPullEvent(tx, pull, {
    actor: by,
    action: isDismissed ? "finding.dismissed" : "finding.reopened",
    before: { state: finding.state },
    after: { state, finding: finding.id, reason },
  });
  const body = isDismissed ? dismissalText(change) : reopeningText(change);
  if (finding.commentId) await setThreadResolved(tx, finding.commentId, { body, resolved: isDismissed });
  await refreshSummaryAndChecks(tx, pull, publicUrl);
  return getFinding(tx, pull, findingId);
}
