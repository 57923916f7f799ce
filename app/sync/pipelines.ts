import { and, eq, exists, or, type SQL, sql } from "drizzle-orm";
import type { PipelineEvent } from "../../domain/forge-events.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import type { ForgeContext } from "../connections.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";

/** GitLab ties a status to a pipeline, so a new pipeline needs the check posted again on the pull requests that it may be for. */
export function republishForPipeline(
  services: Services,
  context: ForgeContext,
  { sha, number }: PipelineEvent,
): Promise<void> {
  return republish(services, context, or(eq(pulls.headSha, sha), number ? eq(pulls.number, number) : undefined));
}

/** Makes up for lost pipeline events. A pass that is missing from a pipeline lets nothing through, so it can wait. */
export function catchUpOnPipelines(services: Services, context: ForgeContext): Promise<void> {
  return republish(
    services,
    context,
    sql`coalesce(${checks.published} ->> 'conclusion', '') not in ('success', 'neutral')`,
  );
}

async function republish(
  services: Services,
  { repository, forge }: ForgeContext,
  which: SQL | undefined,
): Promise<void> {
  if (!forge.checksInPipelines || !repository.enabled) return;
  const { db } = services;
  const headCheck = db
    .select()
    .from(checks)
    .where(and(eq(checks.pullId, pulls.id), eq(checks.sha, pulls.headSha), which));
  const due = await db
    .select({ id: pulls.id })
    .from(pulls)
    .where(and(eq(pulls.repositoryId, repository.id), eq(pulls.state, "open"), exists(headCheck)));
  for (const { id } of due) await changePull(services, id);
}
