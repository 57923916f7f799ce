import { WorkflowNotFoundError } from "@temporalio/client";
import { expireGroups } from "../../app/access/identities.ts";
import { resendPullSignals } from "../../app/pulls/change-pull.ts";
import { withSlowWarning } from "../../app/pulls/remote-errors.ts";
import { wakeFixes } from "../../app/pulls/wake-fixes.ts";
import { announceLimits } from "../../app/quota/announce.ts";
import { finishRemovals } from "../../app/removal/finish.ts";
import { reconcileAudits } from "../../app/runs/reconcile-audit.ts";
import type { Services } from "../../app/services.ts";
import { syncRepository } from "../../app/sync/sync-repository.ts";
import { daysAgo } from "../../infra/config/config.ts";
import { listGitRepositoriesWithOpenPulls } from "../../infra/db/pulls.ts";
import { pruneRuns } from "../../infra/db/retention.ts";
import { listActiveRuns } from "../../infra/db/runs.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { foldRuns } from "../../infra/db/statistics.ts";
import { SweepLanes } from "./lanes.ts";

const SYNCS_AT_ONCE = 4;

export function createSweepSteps(services: Services) {
  const { db, log } = services;
  const lanes = new SweepLanes();

  /** One remote that is down must not keep the others from being read. */
  async function syncRepositories(): Promise<void> {
    const due = await listGitRepositoriesWithOpenPulls(db);
    const sync = (repository: Repository) =>
      withSlowWarning(services, repository, syncRepository(services, repository)).catch((err) =>
        log.warn({ err, repository: repository.slug }, "A repository could not be synced"),
      );
    // A whole host may be down, so those that have a problem get lanes of their own, and nothing waits for them.
    void lanes.run(
      due.filter(({ problem }) => problem !== null),
      SYNCS_AT_ONCE,
      sync,
    );
    await lanes.run(
      due.filter(({ problem }) => problem === null),
      SYNCS_AT_ONCE,
      sync,
    );
  }

  /** For when a process died, or Temporal was down, between a change and its signal. */
  async function resendSignals(): Promise<void> {
    await finishRemovals(services);
    await announceLimits(services);
    await resendPullSignals(services);
    await wakeFixes(services);
    await reconcileAudits(services);
  }

  /** Runs whose workflows are gone: they were terminated, or the database was restored without Temporal's. */
  async function listAbandonedRuns(): Promise<string[]> {
    const startedBy = new Date(Date.now() - services.config.durations.hourMs / 6);
    const abandoned: string[] = [];
    for (const { id, workflowId, reason } of await listActiveRuns(db, startedBy)) {
      // An audit's workflow may not have started yet. `reconcileAudits` can tell.
      if (reason === "audit") continue;
      const isRunning = await services.temporal.workflow
        .getHandle(workflowId)
        .describe()
        .then(
          ({ status }) => status.name === "RUNNING",
          (error) => !(error instanceof WorkflowNotFoundError),
        );
      if (!isRunning) abandoned.push(id);
    }
    return abandoned;
  }

  async function removeOldData(): Promise<void> {
    const { durations, retention } = services.config;
    await expireGroups(db);
    await foldRuns(db, new Date(Date.now() - durations.hourMs));
    await pruneRuns(db, daysAgo(retention.transcriptDays));
  }

  return { listAbandonedRuns, removeOldData, syncRepositories, resendSignals };
}
