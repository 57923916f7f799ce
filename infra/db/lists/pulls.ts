import { and, desc, eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { comments, reviews, summaries } from "../schema/postings.ts";
import { type Pull, pulls } from "../schema/pulls.ts";
import { after, before, type PageRequest, pageOf } from "./page.ts";

export function pageOfPulls(db: Db, repositoryId: string, page: PageRequest<number> & { state?: Pull["state"] }) {
  const inState = page.state && eq(pulls.state, page.state);
  const query = db
    .select()
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repositoryId), inState, before(pulls.number, page)))
    .orderBy(desc(pulls.number));
  return pageOf(query, page, (pull) => pull.number);
}

export function pageOfReviews(db: Db, pullId: string, page: PageRequest<number>) {
  const wanted = and(eq(reviews.pullId, pullId), after(reviews.position, page));
  return pageOf(db.select().from(reviews).where(wanted).orderBy(reviews.position), page, (row) => row.position);
}

export function pageOfComments(db: Db, pullId: string, page: PageRequest<number>) {
  const wanted = and(eq(comments.pullId, pullId), after(comments.position, page));
  return pageOf(db.select().from(comments).where(wanted).orderBy(comments.position), page, (row) => row.position);
}

export async function findSummary(db: Db, pullId: string) {
  const [summary] = await db.select().from(summaries).where(eq(summaries.pullId, pullId));
  return summary;
}
