import { and, count, desc, eq, inArray, lt } from "drizzle-orm";
import type { RelatedPull } from "../../domain/review/result.ts";
import type { Db } from "./database.ts";
import { type Pull, pullFiles, pulls } from "./schema/pulls.ts";

const MAX_FILES = 500;
/** An index entry has a size limit. */
const MAX_PATH = 500;
const MAX_RELATED = 5;

/** Remembers the files of a pull request, and returns the earlier ones that share the most with it. */
export async function saveFilesAndListRelated(
  db: Db,
  { id: pullId, repositoryId, number }: Pull,
  changed: string[],
): Promise<RelatedPull[]> {
  const paths = [...new Set(changed)].filter((path) => path.length <= MAX_PATH).slice(0, MAX_FILES);
  await db.delete(pullFiles).where(eq(pullFiles.pullId, pullId));
  if (paths.length === 0) return [];
  await db.insert(pullFiles).values(paths.map((path) => ({ pullId, repositoryId, path })));
  return db
    .select({ number: pulls.number, title: pulls.title, sharedFiles: count() })
    .from(pullFiles)
    .innerJoin(pulls, eq(pulls.id, pullFiles.pullId))
    .where(and(eq(pullFiles.repositoryId, repositoryId), inArray(pullFiles.path, paths), lt(pulls.number, number)))
    .groupBy(pulls.id)
    .orderBy(desc(count()), desc(pulls.number))
    .limit(MAX_RELATED);
}
