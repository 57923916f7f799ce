import { type ForgeContext, getConnection, hostingOf } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { findPendingDelivery, finishDelivery } from "../../app/sync/deliveries.ts";
import { followPipeline } from "../../app/sync/follow-pipelines.ts";
import { clearProblem, skipIfHopeless, withForgeErrors } from "../../app/sync/forge-errors.ts";
import { findHosted, followInstallations } from "../../app/sync/installations.ts";
import { readPull, refreshPull } from "../../app/sync/refresh-pull.ts";
import { takeResolvedThreads } from "../../app/sync/take-clicks.ts";
import {
  commentsAround,
  isNameOfAgent,
  isPerson,
  takeCommands,
  takeComments,
  takeDelivered,
} from "../../app/sync/take-commands.ts";
import type { Command } from "../../domain/commands/command.ts";
import type { ForgeAccount, ForgeEvent } from "../../domain/forge-events.ts";
import type { ConnectionRow, WebhookDelivery } from "../../infra/db/schema/connections.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { judgeMergeGroup } from "./merge-group.ts";

type RepositoryEvent = Exclude<ForgeEvent, { type: "repositories" }>;

/** Acts on a stored webhook delivery. Each step reads the forge afresh or counts once by its key, so it is safe to repeat. */
export async function actOnDelivery(services: Services, id: string): Promise<void> {
  const { db } = services;
  const delivery = await findPendingDelivery(db, id);
  if (!delivery) return;
  const connection = await getConnection(db, delivery.connectionId);
  for (const event of delivery.events) {
    if (event.type === "repositories") {
      await followInstallations(services, connection);
      continue;
    }
    const repository = await repositoryOf(services, connection, event);
    if (!repository) continue;
    const hosting = await hostingOf(services, repository);
    await withForgeErrors(services, repository, () => actOn(services, hosting, delivery, event).catch(skipIfHopeless));
  }
  await finishDelivery(db, id);
}

async function repositoryOf(services: Services, connection: ConnectionRow, event: RepositoryEvent) {
  const find = async (): Promise<Repository | null> => {
    const repository = await findHosted(services.db, connection.id, event.repository.forgeId);
    return repository && !repository.removedAt ? repository : null;
  };
  const found = await find();
  if (found || connection.forge !== "github") return found;
  // The event may have overtaken that of the installation.
  await followInstallations(services, connection);
  return find();
}

async function actOn(
  services: Services,
  hosting: ForgeContext,
  delivery: WebhookDelivery,
  event: RepositoryEvent,
): Promise<void> {
  if (event.type === "merge-group") return judgeMergeGroup(services, hosting, event);
  if (event.type === "pipeline") return followPipeline(services, hosting, event);
  const { number } = event;
  const click = (actor: ForgeAccount, command: Command, threadId?: string) =>
    takeCommands(services, hosting, number, [
      { key: `click-${delivery.id}`, writtenAt: delivery.createdAt, isClick: true, actor, command, threadId },
    ]);
  switch (event.type) {
    case "pull":
      await refreshPull(services, hosting, await readPull(services, hosting, number));
      await clearProblem(services, hosting.repository);
      return takeResolvedThreads(services, hosting, number);
    case "comment":
      return takeDelivered(services, hosting, event);
    case "look-for-comments":
      return takeComments(services, hosting, number, await commentsAround(hosting, delivery.createdAt));
    case "button":
      return click(
        event.sender,
        event.action === "fix" ? { name: "fix", findings: [], inNewPull: false } : { name: "review", full: true },
      );
    case "review-requested":
      return isNameOfAgent(hosting, event.reviewer) ? click(event.sender, { name: "review", full: false }) : undefined;
    case "thread": {
      const isResolved = isPerson(hosting, event.sender) && (await hosting.forge.isResolved(number, event.threadId));
      return isResolved ? click(event.sender, { name: "thread resolved" }, event.threadId) : undefined;
    }
  }
}
