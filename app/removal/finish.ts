import { ScheduleNotFoundError, WorkflowNotFoundError } from "@temporalio/client";
import { layerKeyPrefix } from "../../domain/environment/key.ts";
import { deleteRepository, findRemoval, listRemovedIds, updateRemoval } from "../../infra/db/removal.ts";
import type { RemovedRepository } from "../../infra/db/schema/removed.ts";
import { LayerStore } from "../../infra/environments/layer-store.ts";
import { removeMirrors } from "../../infra/git/tidy-mirrors.ts";
import { releaseSignal, withdrawSignal } from "../../workflows/contracts.ts";
import { scopedId, signalQuota } from "../quota/workflow.ts";
import type { Services } from "../services.ts";

const DEADLINE_MS = 5000;
/** What follows the slug in a workflow's id. On GitLab, another repository's slug may start with this one's. */
const OWN_WORKFLOW = /^\/(pull\/\d+(\/[a-z-]+\/\d+\.\d+)?|audit\/\d+|quota(\/email\/[\d-]+)?|daily-reset-[^/]+)$/;

/**
 * Does all that follows `markRemoved`. Each step is safe to repeat, and what fails is only logged. The sweep repeats it
 * until it has gone through an hour after the removal, since a step that was under way may start one more workflow.
 */
export async function finishRemoval(services: Services, id: string): Promise<void> {
  const { db, log, config } = services;
  const warn = (err: unknown) =>
    log.warn({ err, repositoryId: id }, "A removal is not finished; it will be tried again");
  try {
    await deleteRepository(db, id);
    const removal = await findRemoval(db, id);
    if (!removal) return;
    await endWorkflows(services, removal);
    const isOld = Date.now() - removal.removedAt.getTime() > config.durations.hourMs;
    await updateRemoval(db, id, { unreleased: [], ...(isOld && { settledAt: new Date() }) });
  } catch (err) {
    warn(err);
  }
  await deleteFiles(services, [id]).catch(warn);
}

/** For the sweep. */
export async function finishRemovals(services: Services): Promise<void> {
  for (const id of await listRemovedIds(services.db, { unsettledOnly: true })) await finishRemoval(services, id);
}

/** Each machine does this for itself. A jail's cached checkouts and unpacked layers go once their source has. */
export async function deleteFiles({ config }: Services, repositoryIds: string[]): Promise<void> {
  await removeMirrors(config.home, repositoryIds);
  await new LayerStore(config.home, config.environmentBytes).dropAll(repositoryIds.map(layerKeyPrefix));
}

async function endWorkflows(services: Services, removal: RemovedRepository): Promise<void> {
  const { temporal } = services;
  const inTime = <T>(call: () => Promise<T>) => temporal.withDeadline(Date.now() + DEADLINE_MS, call);
  for (const { runId, usd, requests } of removal.unreleased) {
    await inTime(() =>
      requests > 0
        ? signalQuota(services, null, releaseSignal, runId, usd)
        : signalQuota(services, null, withdrawSignal, runId),
    );
  }
  await inTime(() => temporal.schedule.getHandle(scopedId(removal, "daily-reset")).delete()).catch(ignoreGone);
  for (const workflowId of await inTime(() => listRunning(services, removal.slug)))
    await inTime(() => temporal.workflow.getHandle(workflowId).terminate("The repository was removed")).catch(
      ignoreGone,
    );
}

async function listRunning({ temporal }: Services, slug: string): Promise<string[]> {
  const query = `WorkflowId STARTS_WITH ${JSON.stringify(`${slug}/`)} AND ExecutionStatus = "Running"`;
  const ids: string[] = [];
  for await (const { workflowId } of temporal.workflow.list({ query })) ids.push(workflowId);
  return ids.filter((id) => id.startsWith(slug) && OWN_WORKFLOW.test(id.slice(slug.length)));
}

function ignoreGone(error: unknown): void {
  if (!(error instanceof WorkflowNotFoundError || error instanceof ScheduleNotFoundError)) throw error;
}
