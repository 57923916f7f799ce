import { preMergeChecks, preMergeResults } from "../../../domain/config/pre-merge.ts";
import { reproducedFirst } from "../../../domain/evidence/types.ts";
import { renderComment } from "../../../domain/findings/render.ts";
import type { Finding } from "../../../domain/findings/types.ts";
import { mergeWalkthroughs } from "../../../domain/findings/walkthrough.ts";
import { pullUrl } from "../../../domain/links.ts";
import type { AssembledReview } from "../../../domain/review/assemble.ts";
import { fileLists, unreadPaths, withFixedElsewhere } from "../../../domain/review/coverage.ts";
import { withDollarAdvice } from "../../../domain/review/dollar-advice.ts";
import { evidenceIn, fixedRemark, type ReviewEvidence, rerunNotes } from "../../../domain/review/evidence.ts";
import { issueResults } from "../../../domain/review/linked-issues.ts";
import type { Outcomes } from "../../../domain/review/outcome.ts";
import { planReview } from "../../../domain/review/plan.ts";
import { type Reconciled, reconcile } from "../../../domain/review/reconcile.ts";
import { remarksOf } from "../../../domain/review/remarks.ts";
import type { ReviewResult } from "../../../domain/review/result.ts";
import { cleanSummary, DIFF_ONLY, reviewBody, shortcutText } from "../../../domain/review/review-body.ts";
import { guidanceSummary } from "../../../domain/review/rules.ts";
import type { Snapshot } from "../../../domain/review/snapshot.ts";
import { verdictOn } from "../../../domain/review/summary-and-check.ts";
import { blocks, findGap } from "../../../domain/review/verdict.ts";
import { paragraphs, shortSha } from "../../../domain/wording.ts";
import { dropOverride, findCheck } from "../../../infra/db/checks.ts";
import type { Db } from "../../../infra/db/database.ts";
import { recordPullEvent } from "../../../infra/db/events.ts";
import { listFindings, saveFindings } from "../../../infra/db/findings.ts";
import { addReply, addReview, setThreadResolved } from "../../../infra/db/postings.ts";
import { saveFilesAndListRelated } from "../../../infra/db/pull-files.ts";
import { updatePull } from "../../../infra/db/pulls.ts";
import { findResult, saveResult } from "../../../infra/db/run-data.ts";
import { type RunContext, updateActiveRun } from "../../../infra/db/runs.ts";
import { recordOverrideEnd } from "../../pulls/override.ts";
import { saveSummaryAndCheck } from "../../pulls/summary-and-check.ts";

interface FinishedReview extends Pick<ReviewResult, "leftToday"> {
  snapshot: Snapshot;
  outcomes: Outcomes;
  assembled: AssembledReview;
  publicUrl: string | null;
}

/** Stores a review's findings, body, comments, replies, summary and check. */
export async function recordReview(tx: Db, context: RunContext, review: FinishedReview): Promise<void> {
  const { repository, pull, run } = context;
  const { snapshot, assembled, publicUrl } = review;
  const earlier = await listFindings(tx, pull.id);
  const evidence = evidenceIn(review.outcomes, planReview(snapshot, run.config, earlier));
  const findings = await findingsAfter(earlier, context, review, evidence);
  const result = await resultOf(tx, context, review, findings, evidence);
  const found = findGap(assembled.coverage, assembled.answer.malformed, assembled.failures);
  const gap = found && withDollarAdvice(found, assembled.coverage, run.config);
  const shortcut = snapshot.shortcut ?? (run.config.runtime === "static" ? "static" : null);
  const summary = paragraphs(shortcutText(shortcut, pull.reviewedSha), result.isDiffOnly && DIFF_ONLY, result.overview);
  const url = pullUrl(publicUrl, repository, pull.number);
  const override = (await findCheck(tx, pull.id, run.headSha))?.override;
  // A verdict that is carried over, as after a reopening, is the very one that was overridden.
  const endsOverride = override && !gap && shortcut !== "carried over" && new Date(override.at) < run.createdAt;
  if (endsOverride) result.notes.push(`This review ended ${override.by}'s override of the check.`);

  const commentIds = await addReview(tx, {
    pullId: pull.id,
    runId: run.id,
    agent: run.config.agent,
    commitSha: run.headSha,
    body: reviewBody(
      { summary, gap, url, result, findings: findings.all, sha: run.headSha, payer: run.config.payer },
      findings,
    ),
    verdict: verdictOn({ gap, result, findings: findings.all }),
    inline: findings.added
      .filter(({ inline }) => inline)
      .sort(reproducedFirst)
      .map((finding) => ({ finding, body: renderComment(finding, url, { blockOn: result.blockOn }) })),
  });
  for (const { id, commentId } of findings.fixed) {
    const after = { state: "fixed", finding: id, commit: run.headSha };
    await recordPullEvent(tx, pull, { actor: null, action: "finding.fixed", before: { state: "open" }, after });
    const body = [`Fixed in ${shortSha(run.headSha)}.`, fixedRemark(id, evidence) ?? []].flat().join(" ");
    if (commentId) await setThreadResolved(tx, commentId, { body, resolved: true });
  }
  // Their threads still say that they do not block.
  const restated = new Set(result.blockOn === "reproduced" ? findings.restated.map(({ id }) => id) : []);
  for (const finding of findings.all.filter((each) => restated.has(each.id) && blocks(each, result.blockOn))) {
    const body = renderComment(finding, url, { blockOn: result.blockOn, isPlain: true });
    if (finding.commentId) await addReply(tx, finding.commentId, { body });
  }
  await saveFindings(
    tx,
    pull.id,
    findings.all.map((finding) => ({
      ...finding,
      commentId: commentIds.get(finding.id) ?? finding.commentId,
      ...(findings.fixed.includes(finding) && { fixedIn: run.headSha }),
    })),
  );
  await saveResult(tx, run.id, result);
  // After a gap the next review reads everything, so that what was missed cannot slip by as unchanged.
  await updatePull(tx, pull.id, {
    reviewedSha: run.headSha,
    completeRunId: gap ? null : run.id,
    hasJudgedText: result.preMerge.length > 0,
  });
  await updateActiveRun(tx, run.id, { state: gap ? "failed" : "ready", failure: gap, summary });
  await saveSummaryAndCheck(tx, run.id, publicUrl);
  if (!endsOverride) return;
  await dropOverride(tx, pull.id, run.headSha);
  await recordOverrideEnd(tx, pull, override, "a later review reached a verdict");
}

function findingsAfter(
  earlier: Finding[],
  { run }: RunContext,
  { snapshot, outcomes, assembled }: FinishedReview,
  evidence: ReviewEvidence,
): Promise<Reconciled> {
  const isEmpty = snapshot.shortcut === "no change";
  const verification = outcomes.get("verify");
  const judgements = verification && "judgements" in verification ? verification.judgements : [];
  const changed = new Set(snapshot.fingerprints.map(([path]) => path));
  const analyzed = new Set(snapshot.diffs.map(({ path }) => path));
  return reconcile(earlier, {
    answer: isEmpty ? { ...assembled.answer, fixed: earlier.map(({ id }) => id) } : assembled.answer,
    diffs: assembled.diffs,
    judgements: run.config.verify ? judgements : null,
    evidence,
    profile: snapshot.config.profile,
    unread: unreadPaths(assembled.coverage),
    isAnalyzed: (finding) =>
      !changed.has(finding.path) || (assembled.isAnalyzed(finding) && analyzed.has(finding.path)),
  });
}

async function resultOf(
  tx: Db,
  { pull, run }: RunContext,
  review: FinishedReview,
  { all, refuted, fixed, demoted }: Reconciled,
  evidence: ReviewEvidence,
): Promise<ReviewResult> {
  const { snapshot, assembled, leftToday } = review;
  const { summary, walkthrough, checks = [], remarks = [], shortfalls } = assembled.answer;
  const hasModel = run.config.runtime !== "static";
  const issues = hasModel ? (snapshot.intent?.issues ?? []) : [];
  const buildsOnEarlier = snapshot.unchanged.length > 0 || snapshot.shortcut === "carried over";
  const lastComplete = pull.completeRunId ? await findResult(tx, pull.completeRunId) : null;
  const earlier = buildsOnEarlier ? lastComplete : null;
  const unchanged = new Set(snapshot.unchanged);
  const kept = earlier && {
    ...earlier.walkthrough,
    areas: earlier.walkthrough.areas.filter(({ files }) => files.some((path) => unchanged.has(path))),
  };
  return {
    coverage: withFixedElsewhere(assembled.coverage, lastComplete?.coverage ?? [], fixed),
    ...fileLists(assembled.coverage),
    isDiffOnly: assembled.answer.isDiffOnly || earlier?.isDiffOnly,
    overview: snapshot.shortcut ? earlier?.overview : cleanSummary(summary),
    walkthrough: mergeWalkthroughs([walkthrough, kept].flatMap((part) => part ?? [])),
    preMerge: snapshot.shortcut ? (earlier?.preMerge ?? []) : preMergeResults(preMergeChecks(snapshot.config), checks),
    refuted,
    remarks: remarksOf(snapshot, { given: remarks, demoted, earlier: earlier?.remarks ?? [], findings: all }),
    issues: snapshot.shortcut ? earlier?.issues : issueResults(issues, shortfalls),
    guidance: guidanceSummary(snapshot, hasModel),
    related: await saveFilesAndListRelated(
      tx,
      pull,
      snapshot.diffs.map(({ path }) => path),
    ),
    notes: [...assembled.notes, ...rerunNotes(all, evidence)],
    blockOn: run.config.blockOn,
    environment: evidence.environment,
    leftToday,
  };
}
