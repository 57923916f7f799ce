import type { Db } from "../../infra/db/database.ts";
import { type RunContext, updateActiveRun, withRunLocked } from "../../infra/db/runs.ts";
import type { Forge } from "../../infra/forges/types.ts";
import type { Mirror } from "../../infra/git/mirror.ts";

/**
 * Stores the commit that delivers the fix, and returns it once it is in the mirror. Null if the run has ended.
 * A signed copy of `unsigned` differs at each attempt, so the first one that was stored is the only one ever pushed.
 */
export async function claimFixCommit(
  db: Db,
  forge: Forge,
  mirror: Mirror,
  { pull, run }: RunContext,
  unsigned: string,
): Promise<string | null> {
  const made = run.commitSha ?? (await forge.signCommit?.(mirror, unsigned, [pull.baseRef, pull.headRef])) ?? unsigned;
  const claimed = await withRunLocked(db, run.id, async (tx, locked) => {
    const commitSha = locked.run.commitSha ?? made;
    return (await updateActiveRun(tx, run.id, { commitSha })) ? commitSha : null;
  });
  if (claimed && claimed !== unsigned) await mirror.ensureCommits([claimed], () => forge.remote("read"));
  return claimed;
}
