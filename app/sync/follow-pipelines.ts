import { and, eq, exists, or, type SQL, sql } from "drizzle-orm";
import type { PipelineEvent } from "../../domain/forge-events.ts";
import { checks } from "../../infra/db/schema/postings.ts";
import { pulls } from "../../infra/db/schema/pulls.ts";
import type { ForgeContext } from "../connections.ts";
import { changePull } from "../pulls/change-pull.ts";
import type { Services } from "../services.ts";

/** Has the check posted again on the pull requests whose head pipeline this one may have become. */
export function followPipeline(
  services: Services,
  hosting: ForgeContext,
  { sha, number }: PipelineEvent,
): Promise<void> {
  return republish(services, hosting, or(eq(pulls.headSha, sha), number ? eq(pulls.number, number) : undefined));
}

/** Makes up for lost pipeline events. A pass that is missing from a pipeline lets nothing through, so it can wait. */
export function catchUpOnPipelines(services: Services, hosting: ForgeContext): Promise<void> {
  return republish(
    services,
    hosting,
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
