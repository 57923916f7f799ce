import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Finding } from "../../domain/findings/types.ts";
import type { Db } from "./database.ts";
import { only } from "./only.ts";
import { type Comment, comments, reviews } from "./schema/postings.ts";

export interface ReviewPosting {
  pullId: string;
  runId: string;
  agent: string;
  commitSha: string;
  body: string;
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

/** Marks a thread resolved or not, with a reply that says why. */
export async function answerThread(
  db: Db,
  commentId: string,
  answer: { body: string; resolved: boolean },
): Promise<void> {
  const { resolved, body } = answer;
  await db.update(comments).set({ resolved }).where(eq(comments.id, commentId));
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
