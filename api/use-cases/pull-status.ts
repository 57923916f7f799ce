import { LRUCache } from "lru-cache";
import { headChecks } from "../../app/pulls/commit-check.ts";
import { gitRemote } from "../../app/pulls/git-pulls.ts";
import type { Services } from "../../app/services.ts";
import { likelyBase } from "../../domain/pull/likely-base.ts";
import { whyUnreviewed } from "../../domain/pull/policy.ts";
import { isActive } from "../../domain/run.ts";
import { findCheck } from "../../infra/db/checks.ts";
import { listPullRuns } from "../../infra/db/runs.ts";
import { type Remote, RemoteError } from "../../infra/git/remote.ts";
import { authorizePull, authorizeRepository, type Caller, type NumberedRef, type RepositoryRef } from "../access.ts";
import { withDiskWait } from "./pulls.ts";
import { readTimeline } from "./timeline.ts";

/** For a pull request's page: its own check, the fixes under way, and its timeline. */
export async function getPullStatus(services: Services, caller: Caller, input: NumberedRef) {
  const { repository, pull } = await authorizePull(services, caller, input, "read");
  const [[checks], { runs, entries }] = await Promise.all([
    headChecks(services.db, repository, [pull]),
    readTimeline(services, pull),
  ]);
  const { own, shown, override = null } = checks ?? {};
  const settings = repository.enabled ? repository.settings : null;
  const isOutranked = shown && shown.from !== pull.number && shown.check.conclusion !== own?.conclusion;
  return {
    check: await withDiskWait(services, own),
    override,
    whyUnreviewed: own ? null : whyUnreviewed(settings, pull, await listPullRuns(services.db, pull.id)),
    /** What the head commit shows instead, because another pull request shares it. */
    shared: isOutranked ? shown : null,
    activeFixes: runs.filter(({ fix, state }) => fix && isActive(state)),
    timeline: entries,
  };
}

export type PullStatus = Awaited<ReturnType<typeof getPullStatus>>;

/** The override that a review would end, for someone who may ask for one. */
export async function findOverrideAtStake(services: Services, caller: Caller, input: NumberedRef) {
  const { pull } = await authorizePull(services, caller, input, "ask");
  return pull.state === "open" ? (await findCheck(services.db, pull.id, pull.headSha))?.override : null;
}

/** A form does not wait long for the remote, and an open page does not ask it at each update. */
const BASE_WAIT_MS = 3000;
const bases = new LRUCache<string, string, Remote>({
  max: 1000,
  ttl: 60_000,
  ignoreFetchAbort: true,
  async fetchMethod(_, stale, { context: remote }) {
    try {
      const [branches, head] = await Promise.all([remote.branches(), remote.defaultBranch()]);
      return likelyBase([...branches.keys()], head);
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      return stale ?? "";
    }
  },
});

/** The branch that a new pull request most likely goes into. Empty if there is no telling. */
export async function suggestBase(services: Services, caller: Caller, input: RepositoryRef): Promise<string> {
  const { repository } = await authorizeRepository(services, caller, input, "read");
  if (repository.forge !== "git") return "";
  return (await bases.fetch(repository.id, { context: gitRemote(services, repository, BASE_WAIT_MS) })) ?? "";
}
