import { and, eq } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { plainText } from "../../domain/markdown/text.ts";
import { dismissalText } from "../../domain/review/summary-and-check.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { setLearning } from "../../infra/db/learnings.ts";
import { setThreadResolved } from "../../infra/db/postings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import { findings, type Pull } from "../../infra/db/schema/pulls.ts";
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

/** Dismisses or reopens a finding, and updates the summary and the check to match. */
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
  const { state, by } = change;
  const finding = await getFinding(tx, pull, findingId);
  if (finding.state === state) return finding;
  if (finding.state === "fixed") throw new Problem(409, "already_fixed", `${finding.id} is already fixed.`);

  const isDismissed = state === "dismissed";
  await tx
    .update(findings)
    .set({ state, dismissedBy: isDismissed ? by : null, dismissalReason: isDismissed ? change.reason : null })
    .where(and(eq(findings.pullId, pull.id), eq(findings.number, Number(finding.id.slice(1)))));
  await setLearning(tx, pull, finding, { text: isDismissed ? change.reason : null, by });
  const body = isDismissed ? dismissalText(change) : plainText(`Reopened by ${by}.`);
  if (finding.commentId) await setThreadResolved(tx, finding.commentId, { body, resolved: isDismissed });
  await refreshSummaryAndChecks(tx, pull, publicUrl);
  return { ...finding, state };
}
