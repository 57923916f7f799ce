import { and, eq, isNull } from "drizzle-orm";
import type { Db } from "../../infra/db/database.ts";
import { type Pull, pulls, savedChanges } from "../../infra/db/schema/pulls.ts";
import { listKept } from "../../infra/git/kept-refs.ts";
import type { Mirror } from "../../infra/git/mirror.ts";
import type { Remote } from "../../infra/git/remote.ts";
import { KeyedQueue } from "../../infra/system/keyed-queue.ts";

const MAX_SAVED_CHANGE_BYTES = 8 * 1024 * 1024;

type Change = Pick<Pull, "id" | "headSha" | "mergeBase">;

const saves = new KeyedQueue();
const isOf = ({ id, headSha }: Change) => and(eq(savedChanges.pullId, id), eq(savedChanges.headSha, headSha));

/** Saves the commits between the merge base and the head, in place of an earlier head's. The mirror must hold them. */
export function saveChange(db: Db, mirror: Mirror, pull: Change): Promise<void> {
  const { id: pullId, headSha, mergeBase } = pull;
  return saves.run(pullId, async () => {
    // An earlier merge base may be on a branch that is about to be deleted, as under a stacked pull request.
    if (!mergeBase || (await db.$count(savedChanges, and(isOf(pull), eq(savedChanges.mergeBase, mergeBase)))) > 0)
      return;
    const set = { headSha, mergeBase, pack: await thinPack(mirror, mergeBase, headSha) };
    await db
      .insert(savedChanges)
      .values({ pullId, ...set })
      .onConflictDoUpdate({ target: savedChanges.pullId, set });
  });
}

/** A closed pull request's branch is soon deleted, whether or not anyone has opened its page. */
export async function saveClosedChanges(db: Db, mirror: Mirror, repositoryId: string): Promise<void> {
  const unsaved = await db
    .select({ id: pulls.id, headSha: pulls.headSha, mergeBase: pulls.mergeBase })
    .from(pulls)
    .leftJoin(
      savedChanges,
      and(
        eq(savedChanges.pullId, pulls.id),
        eq(savedChanges.headSha, pulls.headSha),
        eq(savedChanges.mergeBase, pulls.mergeBase),
      ),
    )
    .where(and(eq(pulls.repositoryId, repositoryId), eq(pulls.state, "closed"), isNull(savedChanges.pullId)));
  const kept = new Set(await listKept(mirror.folder));
  for (const pull of unsaved) if (kept.has(pull.headSha)) await saveChange(db, mirror, pull);
}

/** Puts the head back into the mirror. False if it was not saved. */
export async function restoreChange(db: Db, mirror: Mirror, pull: Change, remote: () => Promise<Remote>) {
  const [saved] = await db.select().from(savedChanges).where(isOf(pull));
  if (!saved?.pack) return false;
  await mirror.ensureCommits([saved.mergeBase], remote);
  await mirror.git(["index-pack", "--stdin", "--fix-thin"], { input: saved.pack });
  await mirror.keep([saved.headSha]);
  return true;
}

function thinPack(mirror: Mirror, from: string, to: string): Promise<Buffer | null> {
  const args = ["pack-objects", "--quiet", "--revs", "--thin", "--stdout"];
  return mirror.bytesUpTo(MAX_SAVED_CHANGE_BYTES, args, { input: `${to}\n^${from}\n` });
}
