import { randomUUID } from "node:crypto";
import { and, desc, eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { Verdict } from "../../domain/check.ts";
import type { BlockOn } from "../../domain/evidence/types.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { Db } from "./database.ts";
import { only } from "./database.ts";
import { type Comment, comments, type Review, reviews, summaries } from "./schema/postings.ts";
import { findings } from "./schema/pulls.ts";
import { runs } from "./schema/tasks.ts";

export interface ReviewPosting {
  pullId: string;
  runId: string;
  agent: string;
  commitSha: string;
  body: string;
  verdict: Verdict;
  inline: { finding: Finding; body: string }[];
}

/** Returns the id of each finding's comment, by the finding's id. */
export async function addReview(db: Db, { inline, ...review }: ReviewPosting): Promise<Map<string, string>> {
  const { pullId, commitSha, agent } = review;
  const { reviewId } = only(await db.insert(reviews).values(review).returning({ reviewId: reviews.id }));
  const ids = new Map(inline.map(({ finding }) => [finding.id, randomUUID()]));
  const rows = inline.map(({ finding: { id, path, line, startLine, side }, body }) => {
    return { id: ids.get(id), pullId, reviewId, agent, commitSha, path, line, startLine, side, body };
  });
  if (rows.length > 0) await db.insert(comments).values(rows);
  return ids;
}

/** The `block_on` of the last posted review, by which the pull request's findings are judged. */
export async function findBlockOn(db: Db, pullId: string): Promise<BlockOn | undefined> {
  const [last] = await db
    .select({ config: runs.config })
    .from(reviews)
    .innerJoin(runs, eq(runs.id, reviews.runId))
    .where(eq(reviews.pullId, pullId))
    .orderBy(desc(reviews.position))
    .limit(1);
  return last?.config.blockOn;
}

/** Marks a thread resolved or not, with a reply that says why. */
export async function setThreadResolved(
  db: Db,
  commentId: string,
  answer: { body: string; resolved: boolean },
): Promise<void> {
  const { resolved, body } = answer;
  await updateComment(db, commentId, { resolved });
  await addReply(db, commentId, { body });
}

/** Under the thread's own author, unless `agent` names another. */
export async function addReply(db: Db, commentId: string, reply: { body: string; agent?: string }): Promise<Comment> {
  const { pullId, agent, commitSha, path, line, startLine, side } = only(
    await db.select().from(comments).where(eq(comments.id, commentId)),
  );
  const row = { pullId, agent, commitSha, path, line, startLine, side, inReplyTo: commentId, ...reply };
  return only(await db.insert(comments).values(row).returning());
}

/** In the order written. */
export function listComments(db: Db, pullId: string): Promise<Comment[]> {
  return db.select().from(comments).where(eq(comments.pullId, pullId)).orderBy(comments.position);
}

export async function updateComment(db: Db, id: string, values: Partial<Comment>): Promise<void> {
  await db.update(comments).set(values).where(eq(comments.id, id));
}

/** Deletes inline comments with their replies, and marks their findings as being in the review's body. */
export async function removeInlineComments(db: Db, pullId: string, ids: string[]): Promise<void> {
  await db
    .update(findings)
    .set({ commentId: null, content: sql`jsonb_set(${findings.content}, '{inline}', 'false')` })
    .where(and(eq(findings.pullId, pullId), inArray(findings.commentId, ids)));
  await db
    .delete(comments)
    .where(and(eq(comments.pullId, pullId), or(inArray(comments.id, ids), inArray(comments.inReplyTo, ids))));
}

/** Oldest first. */
export function listUnpostedReviews(db: Db, pullId: string): Promise<Review[]> {
  return db
    .select()
    .from(reviews)
    .where(and(eq(reviews.pullId, pullId), isNull(reviews.forgeId)))
    .orderBy(reviews.position);
}

export async function updateReview(db: Db, id: string, values: Partial<Review>): Promise<void> {
  await db.update(reviews).set(values).where(eq(reviews.id, id));
}

/** Stores the forge's id of a pending review unless one is stored, and returns the one that is. */
export async function ensurePendingId(db: Db, reviewId: string, id: string): Promise<string> {
  const pendingId = sql`coalesce(${reviews.pendingId}, ${id})`;
  return only(await db.update(reviews).set({ pendingId }).where(eq(reviews.id, reviewId)).returning()).pendingId ?? id;
}

export async function clearPendingId(db: Db, reviewId: string, id: string): Promise<void> {
  await db
    .update(reviews)
    .set({ pendingId: null })
    .where(and(eq(reviews.id, reviewId), eq(reviews.pendingId, id)));
}

export async function savePublishedSummary(db: Db, pullId: string, publishedBody: string | null): Promise<void> {
  await db.update(summaries).set({ publishedBody }).where(eq(summaries.pullId, pullId));
}
