import { renderComment, renderFindingList } from "../../domain/findings/render.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { pullUrl } from "../../domain/links.ts";
import { fitMarkdown } from "../../domain/markdown/fit.ts";
import { paragraphs } from "../../domain/wording.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import {
  clearPendingId,
  ensurePendingId,
  findBlockOn,
  listComments,
  listUnpostedReviews,
  removeInlineComments,
  updateComment,
  updateReview,
} from "../../infra/db/postings.ts";
import { withPullLocked } from "../../infra/db/pulls.ts";
import { findSnapshot } from "../../infra/db/run-data.ts";
import type { Comment, Review } from "../../infra/db/schema/postings.ts";
import { anchorOf } from "../../infra/forges/comment-body.ts";
import { ForgeError } from "../../infra/forges/errors.ts";
import type { PostedReview, ReviewPost } from "../../infra/forges/types.ts";
import type { Publishing } from "./publishing.ts";

/** A forge may answer 500 to one review for ever. Past this age that counts as a refusal, so that the check concludes. */
const MAX_UNAVAILABLE_MS = 20 * 60_000;

/** A refused review stays refused until the next catch-up, and does not hold up a later one. */
export async function publishReviews(publishing: Publishing): Promise<void> {
  const { db, forge, pull } = publishing;
  let refusal: string | null = null;
  for (const review of await listUnpostedReviews(db, pull.id)) {
    refusal = review.refusal ?? refusal;
    if (review.refusal) continue;
    const post = await postOf(publishing, review);
    try {
      const posted = await forge.ensureReview(pull.number, post);
      await withPullLocked(db, pull.id, (tx) => recordPosted(tx, review, post, posted));
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      const isOverdue = error.kind === "unavailable" && review.createdAt.getTime() + MAX_UNAVAILABLE_MS < Date.now();
      if (error.isRetryable && !isOverdue) throw error;
      refusal = error.message;
      await updateReview(db, review.id, { refusal });
    }
  }
  if (refusal) throw new ForgeError("rejected", refusal);
}

async function postOf({ db, forge, repository, pull, publicUrl }: Publishing, review: Review): Promise<ReviewPost> {
  const url = pullUrl(publicUrl, repository, pull.number);
  const blockOn = await findBlockOn(db, pull.id);
  const all = await listFindings(db, pull.id);
  const diffs = (await findSnapshot(db, review.runId))?.diffs ?? [];
  const rows = (await listComments(db, pull.id)).filter(({ reviewId }) => reviewId === review.id);

  function plainBodyOf(comment: Comment, finding: Finding | undefined): string {
    if (!finding || finding.suggestion === null) return comment.body;
    return renderComment(finding, url, { blockOn, isPlain: true });
  }

  return {
    key: review.id,
    commitSha: review.commitSha,
    comments: rows.map((comment) => {
      const finding = all.find(({ commentId }) => commentId === comment.id);
      const oldPath = diffs.find(({ path }) => path === comment.path)?.oldPath ?? null;
      const anchor = anchorOf(comment, finding?.excerpt ?? [], oldPath);
      return { ...anchor, key: comment.id, body: comment.body, plainBody: plainBodyOf(comment, finding) };
    }),
    body(rejected) {
      const moved = all.filter(({ commentId }) => commentId && rejected.includes(commentId));
      if (moved.length === 0) return review.body;
      const lead = paragraphs(review.body, "**Findings that the forge would not take inline**");
      const list = renderFindingList(moved, blockOn, forge.bodyLimit - lead.length - 2);
      return fitMarkdown(paragraphs(lead, list), forge.bodyLimit, url);
    },
    claim: (id) => ensurePendingId(db, review.id, id),
    unclaim: (id) => clearPendingId(db, review.id, id),
  };
}

async function recordPosted(tx: Db, review: Review, post: ReviewPost, { id, threads }: PostedReview): Promise<void> {
  const rejected = post.comments.map(({ key }) => key).filter((key) => !threads[key]);
  await updateReview(tx, review.id, { forgeId: id, body: post.body(rejected) });
  for (const { key } of post.comments) if (threads[key]) await updateComment(tx, key, { threadId: threads[key] });
  if (rejected.length > 0) await removeInlineComments(tx, review.pullId, rejected);
}
