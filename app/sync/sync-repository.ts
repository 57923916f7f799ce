import { databaseTime } from "../../infra/db/database.ts";
import { listOpenPulls } from "../../infra/db/pulls.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { isRemoteOutage } from "../../infra/git/remote.ts";
import { applyChange, type PullChange } from "../pulls/apply-change.ts";
import { changePull } from "../pulls/change-pull.ts";
import { gitRemote } from "../pulls/git-pulls.ts";
import { baseHasNewRules, fetchMergeBase } from "../pulls/merge-base.ts";
import { withRemoteErrors } from "../pulls/remote-errors.ts";
import type { Services } from "../services.ts";
import { catchUp } from "./catch-up.ts";

/** Brings a repository's open pull requests up to date with its remote. */
export async function syncRepository(services: Services, repository: Repository): Promise<void> {
  if (repository.forge !== "git") return catchUp(services, repository);
  const { db } = services;
  const remote = gitRemote(services, repository);
  const source = { id: repository.id, remote: async () => remote };
  const open = await listOpenPulls(db, repository.id);
  const observedAt = await databaseTime(db);

  async function changeOf(pull: Pull, branches: Map<string, string>): Promise<PullChange | null> {
    const [headSha, baseSha] = [branches.get(pull.headRef), branches.get(pull.baseRef)];
    // A remote with no branch at all is being restored, and closing everything would be hard to undo.
    if (!headSha || !baseSha) return branches.size > 0 ? { state: "closed" } : null;
    if (headSha === pull.headSha && baseSha === pull.baseSha) return null;
    const mergeBase = await fetchMergeBase(services, source, { headSha, baseSha });
    // A last push may have come just before the merge. A branch that was only reset to its base stays open.
    if (mergeBase === headSha && !(await wasInBase(pull, headSha))) return { state: "closed" };
    const tips = { headSha, baseSha, mergeBase };
    return { ...tips, hasNewRules: await baseHasNewRules(services, pull, tips) };
  }

  /** Git exits with 128 for a base that this mirror never had, and that a forced push has since replaced. */
  async function wasInBase({ baseSha }: Pull, sha: string): Promise<boolean> {
    const mirror = mirrorOf(services.config.home, repository.id);
    return (await mirror.git(["merge-base", baseSha, sha], { okCodes: [1, 128] })) === sha;
  }

  await withRemoteErrors(services, repository, async () => {
    const branches = await remote.branches();
    const failures: unknown[] = [];
    for (const seen of open) {
      const change = await changeOf(seen, branches).catch((error) => {
        // One commit that cannot be read must not hold up the other pull requests.
        if (isRemoteOutage(error)) throw error;
        failures.push(error);
      });
      if (!change) continue;
      await changePull(services, seen.id, async (tx, current) => {
        if (current.observedAt > observedAt || current.baseRef !== seen.baseRef) return false;
        return applyChange(tx, current, { ...change, observedAt });
      });
    }
    if (failures.length > 0) throw failures[0];
    // Throws while the mirror is still damaged, so that the repository's `problem` is not cleared.
    await mirrorOf(services.config.home, repository.id).retryHealing();
  });
}
