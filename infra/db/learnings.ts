import { and, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { Problem } from "../../domain/errors.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { ANY_FILE, chooseLessons, type Lesson, MAX_REMEMBERED_CHARACTERS } from "../../domain/lessons.ts";
import type { Db } from "./database.ts";
import { recordPullEvent } from "./events.ts";
import { before, type PageRequest, pageOf } from "./lists/page.ts";
import { getPullTarget } from "./pulls.ts";
import { learnings, type Pull, pulls } from "./schema/pulls.ts";
import { repositories } from "./schema/repositories.ts";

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

/** Stores a person's words for every later review. Refused once they would not all fit a prompt. An `id` counts once. */
export function addRemembered(db: Db, pull: Pull, learning: { id: string; text: string; by: string }): Promise<void> {
  const { id: pullId, repositoryId } = pull;
  const { each, all } = MAX_REMEMBERED_CHARACTERS;
  const refusal = (why: string) => new Problem(422, "too_long", `Nothing was remembered: ${why}`);
  return db.transaction(async (tx) => {
    await tx.select().from(repositories).where(eq(repositories.id, repositoryId)).for("no key update");
    const known = await listRemembered(tx, repositoryId);
    if (known.some(({ id, text }) => id === learning.id || text === learning.text)) return;
    if (learning.text.length > each)
      throw refusal(
        `a learning takes at most ${each.toLocaleString("en-US")} characters. Put longer rules in REVIEW.md.`,
      );
    if (known.reduce((sum, { text }) => sum + text.length, learning.text.length) > all)
      throw refusal(
        `this repository's ${all.toLocaleString("en-US")} characters are used up. An admin can delete some learnings, or move them to REVIEW.md.`,
      );
    await tx.insert(learnings).values({ ...learning, repositoryId, pullId });
  });
}

function listRemembered(db: Db, repositoryId: string) {
  return db
    .select()
    .from(learnings)
    .where(and(eq(learnings.repositoryId, repositoryId), isNull(learnings.path)))
    .orderBy(learnings.position);
}

/** All that was remembered, and the reasons for dismissals that are nearest to the files. */
export async function lessonsFor(db: Db, repositoryId: string, paths: string[]): Promise<Lesson[]> {
  const newest = await db
    .select({ path: sql<string>`${learnings.path}`, text: learnings.text })
    .from(learnings)
    .where(and(eq(learnings.repositoryId, repositoryId), isNotNull(learnings.path)))
    .orderBy(desc(learnings.position))
    .limit(NEWEST_CONSIDERED);
  const remembered = await listRemembered(db, repositoryId);
  return [
    ...remembered.map(({ text }) => ({ text, near: ANY_FILE, isSameFile: true })),
    ...chooseLessons(newest, paths),
  ];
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
export function removeLearning(db: Db, repositoryId: string, id: string, actor: string): Promise<boolean> {
  return db.transaction(async (tx) => {
    const isIt = and(eq(learnings.repositoryId, repositoryId), eq(learnings.id, id));
    const [removed] = await tx.delete(learnings).where(isIt).returning();
    if (!removed) return false;
    const { pullId, text, path, by, findingNumber } = removed;
    const was = { text, path, by, finding: findingNumber === null ? null : `F${findingNumber}` };
    await recordPullEvent(tx, (await getPullTarget(tx, pullId)).pull, {
      actor,
      action: "learning.deleted",
      before: was,
    });
    return true;
  });
}
