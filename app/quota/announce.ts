import { WorkflowNotFoundError } from "@temporalio/client";
import { and, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { instanceSettings, repositories } from "../../infra/db/schema/repositories.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import type { Services } from "../services.ts";
import { limitsChanged } from "./client.ts";
import { withQuota } from "./workflow.ts";

const PATIENCE_MS = 3000;

type Table = typeof repositories | typeof instanceSettings;

function fingerprintOf(table: Table): SQL<string> {
  const cap = "usdPerDay" in table ? table.usdPerDay : sql`null`;
  return sql<string>`md5(concat_ws(' ', ${table.enabled}, ${table.settings}, ${table.payerId}, ${cap}))`;
}

const isDue = (table: Table) =>
  and(isNotNull(table.settings), sql`${table.announced} is distinct from ${fingerprintOf(table)}`);

/** Any run has started the instance's quota. If that is gone, Temporal's data was lost, and starting it recalls the rest. */
async function noticeLostQuota(services: Services): Promise<void> {
  const [anyRun] = await services.db.select({ id: runs.id }).from(runs).limit(1);
  if (!anyRun) return;
  await withQuota(services, null, async (quota) => {
    const { status, workflowId, runId } = await quota.describe();
    if (status.name !== "RUNNING") throw new WorkflowNotFoundError("The quota has ended", workflowId, runId);
  });
}

/** Tells Temporal of all settings that it has not heard of. The sweep repeats this, so a failure here is only logged. */
export async function announceLimits(services: Services): Promise<void> {
  const { db, log, temporal } = services;
  const tell = (scope: Parameters<typeof limitsChanged>[1]) =>
    temporal.withDeadline(Date.now() + PATIENCE_MS, () => limitsChanged(services, scope));
  try {
    await temporal.withDeadline(Date.now() + PATIENCE_MS, () => noticeLostQuota(services));
    const defaults = db.select({ announced: fingerprintOf(instanceSettings) }).from(instanceSettings);
    for (const values of await defaults.where(isDue(instanceSettings))) {
      await tell(null);
      await db.update(instanceSettings).set(values);
    }
    const due = await db
      .select({ id: repositories.id, slug: repositories.slug, announced: fingerprintOf(repositories) })
      .from(repositories)
      .where(and(isDue(repositories), isNull(repositories.removedAt)));
    for (const { announced, ...repository } of due) {
      await tell(repository);
      await db.update(repositories).set({ announced }).where(eq(repositories.id, repository.id));
    }
  } catch (err) {
    log.warn({ err }, "Temporal has not heard of new limits yet. The next sweep will tell it.");
  }
}
