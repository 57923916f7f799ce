import { isDeepStrictEqual } from "node:util";
import { and, eq, inArray, sql } from "drizzle-orm";
import { commitCheck } from "../../app/pulls/commit-check.ts";
import { denialOfIntent } from "../../app/pulls/intents.ts";
import { isPermanent } from "../../app/sync/forge-errors.ts";
import { type Check, completedCheck, pendingCheck } from "../../domain/check.ts";
import { pullUrl } from "../../domain/links.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import type { Publishing } from "./publishing.ts";

const RENAMED = completedCheck("cancelled", "The mode was changed", "The result is in the check of the other name.");

export async function publishChecks(publishing: Publishing): Promise<void> {
  const { db, forge, repository, pull } = publishing;
  const rows = await db.select().from(checks).where(eq(checks.pullId, pull.id));
  // The head counts even with no word on it, since it holds back another pull request's pass.
  const published = new Map<string, Check | null>([[pull.headSha, null]]);
  for (const row of rows) published.set(row.sha, row.published);
  const mayHaveMoved = forge.checksInPipelines === true && repository.enabled && pull.state === "open";
  for (const [sha, last] of published) await publishCheck(publishing, sha, last, mayHaveMoved && sha === pull.headSha);
}

/** Reads again after each write: a pull request with the same head may have published a newer word meanwhile. */
async function publishCheck(
  publishing: Publishing,
  sha: string,
  last: Check | null,
  evenIfSame = false,
): Promise<void> {
  const { db, forge, repository, pull, publicUrl } = publishing;
  const shown = await commitCheck(db, repository, sha);
  // A queued run shows as under way, which saves a write.
  const check =
    shown && isDeepStrictEqual(shown.output, pendingCheck("queued").output)
      ? { ...pendingCheck("in_progress"), name: shown.name }
      : shown;
  if (!check || (isDeepStrictEqual(check, last) && !evenIfSame)) return;
  const isHead = sha === pull.headSha;
  const offersFix = isHead && (await canFix(publishing));
  const detailsUrl = pullUrl(publicUrl, repository, pull.number) ?? publicUrl;
  const write = (check: Check) => forge.ensureCheck({ sha, check, pullNumber: pull.number, detailsUrl, offersFix });
  try {
    const isLeftRunning = forge.hasCheckRuns && last && last.name !== check.name && last.status !== "completed";
    if (isLeftRunning) await write({ ...RENAMED, name: last.name });
    await record(publishing, sha, null);
    await write(check);
  } catch (error) {
    // A commit that was pushed away may be gone. It may also come back, so its check stays unpublished.
    if (isHead || !isPermanent(error)) throw error;
    return;
  }
  await record(publishing, sha, check);
  await publishCheck(publishing, sha, check);
}

async function canFix({ db, repository, pull }: Publishing): Promise<boolean> {
  return (await denialOfIntent(db, { repository, pull }, { kind: "fix" })) === null;
}

/** Null while a write is under way, whose outcome may stay unknown. */
async function record({ db, repository, pull }: Publishing, sha: string, published: Check | null): Promise<void> {
  await db
    .update(checks)
    .set({ published })
    .where(and(eq(checks.pullId, pull.id), eq(checks.sha, sha)));
  if (!published) return;
  const ofRepository = db.select({ id: pulls.id }).from(pulls).where(eq(pulls.repositoryId, repository.id));
  const isOverwritten = sql`${checks.published} <> ${JSON.stringify(published)}::jsonb`;
  await db
    .update(checks)
    .set({ published: null })
    .where(and(eq(checks.sha, sha), inArray(checks.pullId, ofRepository), isOverwritten));
}
