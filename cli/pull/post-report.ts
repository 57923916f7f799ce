import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../domain/errors.ts";
import { byImportance } from "../../domain/findings/place.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { Report } from "../../domain/report.ts";
import { shortSha } from "../../domain/wording.ts";
import { anchorOf } from "../../infra/forges/comment-body.ts";
import { isForgeError } from "../../infra/forges/errors.ts";
import type { ForgePull, TokenForge } from "../../infra/forges/types.ts";
import { failureText, reviewText, summaryText, threadText } from "./comments.ts";
import { type EarlierFinding, type EarlierReview, earlierReview, KEY_PREFIX } from "./earlier-findings.ts";

export interface Posting {
  forge: TokenForge;
  pull: ForgePull;
  /** As read before the review. */
  earlier: EarlierReview;
  /** The old path of each renamed file. */
  oldPaths: Map<string, string>;
}

/** Finds out, without writing anything, what would keep a result from being posted. */
export async function checkCanPost(forge: TokenForge, number: number): Promise<void> {
  await checkNoDraft(forge, number);
  await forge.sendEmptyComment(number).catch((error) => isForgeError(error, "rejected") || Promise.reject(error));
}

/** Starts a thread for each new finding, brings the earlier ones up to date, and writes the summary last. */
export async function postReport(posting: Posting, report: Report): Promise<void> {
  const { forge, pull, earlier } = posting;
  await checkStillCurrent(posting);
  const writeSummary = (text: string) => forge.ensureComment(pull.number, `${KEY_PREFIX}summary`, text);
  const { details } = report;
  if (!details) return writeSummary(failureText(report, earlier, pull.headSha));
  const earlierById = new Map(earlier.findings.map((each) => [each.finding.id, each]));
  const added = report.findings.filter(({ id, inline }) => inline && !earlierById.has(id));
  const rejected = await startThreads(posting, report, added);
  for (const finding of report.findings) {
    const known = earlierById.get(finding.id);
    if (known) await updateThread(posting, report, known, finding);
  }
  const findings = report.findings.map((each) => (rejected.includes(each) ? { ...each, inline: false } : each));
  await writeSummary(summaryText({ ...report, details, findings }, pull.headSha));
}

async function checkNoDraft(forge: TokenForge, number: number): Promise<void> {
  if (await forge.hasDraftReview?.(number))
    throw new UserError(
      "Your account has a pending review there, which posting would discard. Submit or delete it first.",
    );
}

async function checkStillCurrent({ forge, pull, earlier }: Posting): Promise<void> {
  const now = await forge.getPull(pull.number);
  if (now.state !== "open") throw new UserError("The pull request was closed during the review.");
  if (now.headSha !== pull.headSha)
    throw new UserError(`The head moved to ${shortSha(now.headSha)} during the review. Review it again.`);
  if (now.baseRef !== pull.baseRef) throw new UserError("The base was changed during the review. Review it again.");
  // Or else this run would repeat the other's findings.
  if (earlierReview(await forge.listOwnComments(pull.number)).findings.length > earlier.findings.length)
    throw new UserError("Another run has posted findings during the review. Review it again to add to them.");
  await checkNoDraft(forge, pull.number);
}

/** Returns the findings whose anchors the forge rejected. */
async function startThreads({ forge, pull, oldPaths }: Posting, report: Report, added: Finding[]): Promise<Finding[]> {
  if (added.length === 0) return [];
  const keyOf = ({ id }: Finding) => KEY_PREFIX + id;
  const { threads } = await forge.ensureReview(pull.number, {
    key: KEY_PREFIX + randomUUID().replaceAll("-", ""),
    commitSha: pull.headSha,
    comments: added.toSorted(byImportance).map((finding) => ({
      ...anchorOf(finding, finding.excerpt, oldPaths.get(finding.path) ?? null),
      key: keyOf(finding),
      body: threadText(finding, report, false),
      plainBody: threadText(finding, report, true),
    })),
    body: (rejected) => reviewText(added.length - rejected.length, pull.headSha),
    // No other writer has this key.
    claim: async (id) => id,
    unclaim: async () => {},
  });
  return added.filter((finding) => !threads[keyOf(finding)]);
}

/** A line that only moved needs no edit. An edit shows a suggestion as code, since the thread's lines may not be its own. */
async function updateThread(
  { forge, pull }: Posting,
  report: Report,
  { posted, thread }: EarlierFinding,
  now: Finding,
) {
  const shown = (each: Finding) => [each.id, each.state, each.severity, each.title, each.body, each.isOpinion];
  if (!thread || isDeepStrictEqual(shown(posted), shown(now))) return;
  await thread.edit(threadText(now, report, true));
  if (now.state === posted.state) return;
  // Resolving needs more rights than commenting does, and the text already says that it is fixed.
  await forge
    .ensureResolved(pull.number, thread.id, true)
    .catch((error) => isForgeError(error, "permission") || Promise.reject(error));
}
