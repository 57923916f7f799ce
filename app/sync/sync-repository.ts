import { isEmpty } from "../../domain/pull/policy.ts";
import { databaseTime } from "../../infra/db/database.ts";
import { listOpenPulls } from "../../infra/db/pulls.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { findMergedHead } from "../../infra/git/merged-head.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { isRemoteOutage, RemoteError } from "../../infra/git/remote.ts";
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
  return syncGitPulls(services, repository, await listOpenPulls(services.db, repository.id));
}

/** Brings some open pull requests of a plain git repository up to date. */
export async function syncGitPulls(services: Services, repository: Repository, open: Pull[]): Promise<void> {
  const { db } = services;
  const mirror = () => mirrorOf(services.config.home, repository.id);
  const remote = gitRemote(services, repository);
  const source = { id: repository.id, remote: async () => remote };
  const observedAt = await databaseTime(db);

  async function changeOf(pull: Pull, branches: Map<string, string>): Promise<PullChange | null> {
    const [headSha, baseSha] = [branches.get(pull.headRef), branches.get(pull.baseRef)];
    // A remote with no branch at all is being restored, and closing everything would be hard to undo.
    if (!baseSha) return branches.size > 0 ? { state: "closed" } : null;
    if (headSha === pull.headSha && baseSha === pull.baseSha) return null;
    if (!headSha) {
      // A commit that is gone with its branch must not keep the pull request open.
      const merge = await findMerge(pull, undefined, baseSha).catch((error) => {
        if (isRemoteOutage(error) || !(error instanceof RemoteError)) throw error;
      });
      return merge ?? { state: "closed" };
    }
    const merge = await findMerge(pull, headSha, baseSha);
    if (merge) return merge;
    const tips = { headSha, baseSha, mergeBase: await fetchMergeBase(services, source, { headSha, baseSha }) };
    return { ...tips, hasNewRules: await baseHasNewRules(services, pull, tips) };
  }

  /** Null unless the base has gained the branch. One that was only reset to its base stays open. A deleted one has no `branchSha`. */
  async function findMerge(pull: Pull, branchSha: string | undefined, baseSha: string): Promise<PullChange | null> {
    const tip = branchSha ?? pull.headSha;
    if ((await fetchMergeBase(services, source, { headSha: tip, baseSha })) !== tip) return null;
    if ((await commonCommit(pull.baseSha, tip)) === tip) return null;
    // A last push may have come just before the merge, and the branch may since have been deleted or moved up to its base.
    const isMergedToo = !isEmpty(pull) && (await commonCommit(pull.headSha, tip)) === pull.headSha;
    // What a branch that still exists does not hold is another's, which was stacked on it.
    const headSha = (isMergedToo && (await findMergedHead(mirror(), pull.headSha, branchSha ?? baseSha))) || tip;
    // Against the present base its diff would be empty.
    const mergeBase = (await commonCommit(pull.baseSha, headSha)) || pull.mergeBase;
    return { state: "closed", merged: true, headSha, mergeBase };
  }

  /** Git exits with 128 for a commit that this mirror never had, and that a forced push has since replaced. */
  function commonCommit(old: string, sha: string): Promise<string> {
    return mirror().git(["merge-base", old, sha], { okCodes: [1, 128] });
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
    await mirror().retryHealing();
  });
}
