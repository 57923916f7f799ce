import { and, desc, eq } from "drizzle-orm";
import type { Finding } from "../../domain/findings/types.ts";
import { chooseLessons, type Lesson } from "../../domain/lessons.ts";
import type { Db } from "./database.ts";
import { before, type PageRequest, pageOf } from "./lists/page.ts";
import { learnings, type Pull, pulls } from "./schema/pulls.ts";

const NEWEST_CONSIDERED = 2000;

/** `text` must be the very words of a person with write access. Null leaves the finding without a learning. */
export async function setLearning(
  db: Db,
  { id: pullId, repositoryId }: Pull,
  { id, path }: Finding,
  { text, by }: { text: string | null; by: string },
): Promise<void> {
  const findingNumber = Number(id.slice(1));
  await db.delete(learnings).where(and(eq(learnings.pullId, pullId), eq(learnings.findingNumber, findingNumber)));
  if (text) await db.insert(learnings).values({ repositoryId, pullId, findingNumber, path, text, by });
}

export async function lessonsFor(db: Db, repositoryId: string, paths: string[]): Promise<Lesson[]> {
  const newest = await db
    .select({ path: learnings.path, text: learnings.text })
    .from(learnings)
    .where(eq(learnings.repositoryId, repositoryId))
    .orderBy(desc(learnings.position))
    .limit(NEWEST_CONSIDERED);
  return chooseLessons(newest, paths);
}

export function pageOfLearnings(db: Db, repositoryId: string, page: PageRequest<number>) {
  const query = db
    .select({ learning: learnings, pullNumber: pulls.number })
    .from(learnings)
    .innerJoin(pulls, eq(pulls.id, learnings.pullId))
    .where(and(eq(learnings.repositoryId, repositoryId), before(learnings.position, page)))
    .orderBy(desc(learnings.position));
  return pageOf(query, page, (row) => row.learning.position);
}

/** False if the repository has no such learning. */
export async function removeLearning(db: Db, repositoryId: string, id: string): Promise<boolean> {
  const isIt = and(eq(learnings.repositoryId, repositoryId), eq(learnings.id, id));
  return (await db.delete(learnings).where(isIt).returning()).length > 0;
}
