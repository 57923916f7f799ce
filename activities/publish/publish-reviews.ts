import { and, eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { FileDiff } from "../../domain/diff/types.ts";
import { lineOn } from "../../domain/findings/anchor.ts";
import { renderComment, renderFindingList } from "../../domain/findings/render.ts";
import { suggestedCode } from "../../domain/findings/suggestion.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { pullUrl } from "../../domain/links.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { paragraphs } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import { only } from "../../infra/db/only.ts";
import { withPullLocked } from "../../infra/db/pulls.ts";
import { findSnapshot } from "../../infra/db/run-data.ts";
import { type Comment, comments, reviews } from "../../infra/db/schema/postings.ts";
import { findings } from "../../infra/db/schema/pulls.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { InlineComment, PostedReview, ReviewPost } from "../../infra/forges/types.ts";
import type { Publishing } from "./publishing.ts";

type Review = typeof reviews.$inferSelect;

/** A forge may answer 500 to one review for ever. Past this age that counts as a refusal, so that the check concludes. */
const PATIENCE_MS = 20 * 60_000;

/** A refused review stays refused until the next catch-up, and does not hold up a later one. */
export async function publishReviews(publishing: Publishing): Promise<void> {
  const { db, forge, pull } = publishing;
  const unposted = await db
    .select()
    .from(reviews)
    .where(and(eq(reviews.pullId, pull.id), isNull(reviews.forgeId)))
    .orderBy(reviews.position);
  let refusal: string | null = null;
  for (const review of unposted) {
    refusal = review.refusal ?? refusal;
    if (review.refusal) continue;
    const post = await postOf(publishing, review);
    try {
      const posted = await forge.ensureReview(pull.number, post);
      await withPullLocked(db, pull.id, (tx) => recordPosted(tx, review, post, posted));
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      const isOverdue = error.kind === "unavailable" && review.createdAt.getTime() + PATIENCE_MS < Date.now();
      if (error.isRetryable && !isOverdue) throw error;
      refusal = error.message;
      await db.update(reviews).set({ refusal }).where(eq(reviews.id, review.id));
    }
  }
  if (refusal) throw new ForgeError("rejected", refusal);
}

async function postOf({ db, forge, repository, pull, publicUrl }: Publishing, review: Review): Promise<ReviewPost> {
  const url = pullUrl(publicUrl, repository, pull.number);
  const fit = (text: string) => fitMarkdown(text, forge.abilities.bodyLimit, url);
  const all = await listFindings(db, pull.id);
  const diffs = (await findSnapshot(db, review.runId))?.diffs ?? [];
  const rows = await db.select().from(comments).where(eq(comments.reviewId, review.id)).orderBy(comments.position);
  const isIt = eq(reviews.id, review.id);

  function plainBodyOf(comment: Comment, finding: Finding | undefined): string {
    if (!finding || finding.suggestion === null) return comment.body;
    return fit(paragraphs(renderComment({ ...finding, suggestion: null }, url), suggestedCode(finding.suggestion)));
  }

  return {
    key: review.id,
    commitSha: review.commitSha,
    comments: rows.map((comment) => {
      const finding = all.find(({ commentId }) => commentId === comment.id);
      return { ...anchorOf(comment, finding, diffs), body: comment.body, plainBody: plainBodyOf(comment, finding) };
    }),
    body(rejected) {
      const moved = all.filter(({ commentId }) => commentId && rejected.includes(commentId));
      if (moved.length === 0) return review.body;
      return fit(
        paragraphs(review.body, "**Findings that the forge would not take inline**", renderFindingList(moved)),
      );
    },
    async claim(id) {
      const pendingId = sql`coalesce(${reviews.pendingId}, ${id})`;
      return only(await db.update(reviews).set({ pendingId }).where(isIt).returning()).pendingId ?? id;
    },
    async unclaim(id) {
      await db
        .update(reviews)
        .set({ pendingId: null })
        .where(and(isIt, eq(reviews.pendingId, id)));
    },
  };
}

function anchorOf(
  comment: Comment,
  finding: Finding | undefined,
  diffs: FileDiff[],
): Omit<InlineComment, "body" | "plainBody"> {
  const { id: key, path, side, line, startLine } = comment;
  const anchored = finding?.excerpt.find((each) => lineOn(side, each) === line);
  const contextOldLine = anchored?.kind === "context" ? anchored.oldLine : null;
  const oldPath = diffs.find((diff) => diff.path === path)?.oldPath ?? null;
  return { key, path, oldPath, side, line, startLine, contextOldLine };
}

async function recordPosted(tx: Db, review: Review, post: ReviewPost, { id, threads }: PostedReview): Promise<void> {
  const rejected = post.comments.map(({ key }) => key).filter((key) => !threads[key]);
  await tx
    .update(reviews)
    .set({ forgeId: id, body: post.body(rejected) })
    .where(eq(reviews.id, review.id));
  for (const { key } of post.comments)
    if (threads[key]) await tx.update(comments).set({ threadId: threads[key] }).where(eq(comments.id, key));
  if (rejected.length === 0) return;
  await tx
    .update(findings)
    .set({ commentId: null, content: sql`jsonb_set(${findings.content}, '{inline}', 'false')` })
    .where(and(eq(findings.pullId, review.pullId), inArray(findings.commentId, rejected)));
  await tx
    .delete(comments)
    .where(
      and(
        eq(comments.pullId, review.pullId),
        or(inArray(comments.id, rejected), inArray(comments.inReplyTo, rejected)),
      ),
    );
}
