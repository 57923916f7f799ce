import { WorkflowNotFoundError } from "@temporalio/client";
import { and, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { localDate } from "../../domain/quota/days.ts";
import { instanceSettings, repositories } from "../../infra/db/schema/repositories.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { ensureSchedule } from "../../infra/temporal/ensure-schedule.ts";
import { dailyResetWorkflow, limitsChangedSignal } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { readTimeZone } from "./policy.ts";
import { type QuotaScope, scopedId, signalQuota, withQuota } from "./workflow.ts";

const DEADLINE_MS = 3000;

type Table = typeof repositories | typeof instanceSettings;

/** A hash of the settings. The column `announced` holds the last one that Temporal was told of. */
function fingerprintOf(table: Table): SQL<string> {
  const cap = "usdPerDay" in table ? table.usdPerDay : sql`null`;
  return sql<string>`md5(concat_ws(' ', ${table.enabled}, ${table.settings}, ${table.payerId}, ${cap}))`;
}

const isUnannounced = (table: Table) =>
  and(isNotNull(table.settings), sql`${table.announced} is distinct from ${fingerprintOf(table)}`);

/** One that inherits settings and was never on needs no workflow and no schedule yet. */
const hasQuota = or(eq(repositories.enabled, true), isNotNull(repositories.announced));

/** The first run starts the instance's quota. If it is gone, Temporal's data was lost, and `withQuota` restores the rest. */
async function restartLostQuota(services: Services): Promise<void> {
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
  const announce = (scope: QuotaScope) =>
    temporal.withDeadline(Date.now() + DEADLINE_MS, () => limitsChanged(services, scope));
  try {
    await temporal.withDeadline(Date.now() + DEADLINE_MS, () => restartLostQuota(services));
    const defaults = db.select({ announced: fingerprintOf(instanceSettings) }).from(instanceSettings);
    for (const values of await defaults.where(isUnannounced(instanceSettings))) {
      await announce(null);
      await db.update(instanceSettings).set(values);
    }
    const due = await db
      .select({ id: repositories.id, slug: repositories.slug, announced: fingerprintOf(repositories) })
      .from(repositories)
      .where(and(isUnannounced(repositories), hasQuota, isNull(repositories.removedAt)));
    for (const { announced, ...repository } of due) {
      await announce(repository);
      await db.update(repositories).set({ announced }).where(eq(repositories.id, repository.id));
    }
  } catch (err) {
    log.warn({ err }, "Temporal has not heard of new limits yet. The next sweep will tell it.");
  }
}

/** Moves the daily reset to the present time zone, and has the waiting reviews ask again. */
export async function limitsChanged(services: Services, scope: QuotaScope): Promise<void> {
  const timeZone = await readTimeZone(services, scope?.id ?? null);
  await ensureResetSchedule(services, scope, timeZone);
  await signalQuota(services, scope, limitsChangedSignal, localDate(Date.now(), timeZone));
}

async function ensureResetSchedule({ temporal, config }: Services, scope: QuotaScope, zone: string): Promise<void> {
  const scheduleId = scopedId(scope, "daily-reset");
  // The settings take a zone in any case, and Temporal does not.
  const timezone = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  await ensureSchedule(temporal, scheduleId, {
    // Where daylight saving skips midnight, the day begins at 01:00. On other days that firing changes nothing.
    spec: { calendars: [{ hour: [0, 1] }], timezone },
    action: {
      type: "startWorkflow",
      workflowType: dailyResetWorkflow,
      workflowId: scheduleId,
      taskQueue: config.taskQueue,
      args: [{ repositoryId: scope?.id ?? null, quotaId: scopedId(scope, "quota") }],
    },
    policies: { catchupWindow: "25 hours", overlap: "BUFFER_ONE" },
  });
}
