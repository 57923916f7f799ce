import { isDeepStrictEqual } from "node:util";
import { commitCheck } from "../../app/pulls/commit-check.ts";
import { denialOfIntent } from "../../app/pulls/intents.ts";
import { isPermanent } from "../../app/sync/forge-errors.ts";
import { type Check, completedCheck, pendingCheck } from "../../domain/check.ts";
import { pullUrl } from "../../domain/links.ts";
import { listChecks, savePublishedCheck } from "../../infra/db/checks.ts";
import type { Publishing } from "./publishing.ts";

const RENAMED = completedCheck("cancelled", "The mode was changed", "The result is in the check of the other name.");

export async function publishChecks(publishing: Publishing): Promise<void> {
  const { db, forge, repository, pull } = publishing;
  // The head counts even with no check of its own, since it holds back another pull request's pass.
  const published = new Map<string, Check | null>([[pull.headSha, null]]);
  for (const row of await listChecks(db, pull.id)) published.set(row.sha, row.published);
  const mayHaveMoved = forge.checksInPipelines === true && repository.enabled && pull.state === "open";
  for (const [sha, last] of published) await publishCheck(publishing, sha, last, mayHaveMoved && sha === pull.headSha);
}

/** Reads again after each write: a pull request with the same head may have published a newer check meanwhile. */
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
  const offersFix = isHead && (await denialOfIntent(db, { repository, pull }, { kind: "fix" })) === null;
  const detailsUrl = pullUrl(publicUrl, repository, pull.number) ?? publicUrl;
  const write = (check: Check) => forge.ensureCheck({ sha, check, pullNumber: pull.number, detailsUrl, offersFix });
  try {
    const isLeftRunning = forge.hasCheckRuns && last && last.name !== check.name && last.status !== "completed";
    if (isLeftRunning) await write({ ...RENAMED, name: last.name });
    await savePublishedCheck(db, pull, sha, null);
    await write(check);
  } catch (error) {
    // A commit that was pushed away may be gone. It may also come back, so its check stays unpublished.
    if (isHead || !isPermanent(error)) throw error;
    return;
  }
  await savePublishedCheck(db, pull, sha, check);
  await publishCheck(publishing, sha, check);
}
