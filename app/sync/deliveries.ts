import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { and, eq, exists, gt, isNotNull, isNull, lt, lte, max, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { ForgeEvent } from "../../domain/forge-events.ts";
import { storable } from "../../domain/markdown/characters.ts";
import type { Db } from "../../infra/db/database.ts";
import { databaseTime, fromNow } from "../../infra/db/database.ts";
import {
  type ConnectionRow,
  connections,
  deliveries,
  type WebhookDelivery,
} from "../../infra/db/schema/connections.ts";
import { commands } from "../../infra/db/schema/hosted.ts";
import { redeliverLost } from "../../infra/forges/github/deliveries.ts";
import { deliveryWorkflow } from "../../workflows/contracts.ts";
import { credentialsOf } from "../connections.ts";
import type { Services } from "../services.ts";
import { MAX_CATCH_UP_MS } from "./catch-up.ts";
import { shortlyBefore } from "./queue-commands.ts";

const START_DEADLINE_MS = 5000;
const DELIVERIES_PER_SWEEP = 1000;

/** Returns the delivery's id if there is something to do, which there is not for a repeat or an unknown event. */
export async function storeDelivery(
  db: Db,
  connectionId: string,
  key: string,
  given: ForgeEvent[],
): Promise<string | null> {
  const events = given.map((event) => (event.type === "comment" ? { ...event, body: storable(event.body) } : event));
  const [stored] = await db
    .insert(deliveries)
    .values({ connectionId, key, events, ...(events.length === 0 && { dueAt: null }) })
    .onConflictDoNothing()
    .returning({ id: deliveries.id });
  return stored && events.length > 0 ? stored.id : null;
}

export async function startDelivery({ temporal, config }: Services, id: string): Promise<void> {
  const { heartbeatSeconds } = config.durations;
  try {
    await temporal.withDeadline(Date.now() + START_DEADLINE_MS, () =>
      temporal.workflow.start(deliveryWorkflow, {
        workflowId: `delivery/${id}`,
        taskQueue: config.taskQueue,
        args: [{ id, heartbeatSeconds }],
      }),
    );
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Undefined once it has been acted on. */
export async function findPendingDelivery(db: Db, id: string): Promise<WebhookDelivery | undefined> {
  return (
    await db
      .select()
      .from(deliveries)
      .where(and(eq(deliveries.id, id), isNotNull(deliveries.dueAt)))
  )[0];
}

export async function finishDelivery(db: Db, id: string): Promise<void> {
  await db.update(deliveries).set({ dueAt: null, events: [] }).where(eq(deliveries.id, id));
}

/** Starts the deliveries that are still pending. One that keeps failing waits as long as it is old, up to an hour. */
export async function restartDeliveries(services: Services): Promise<void> {
  const { db } = services;
  await pruneDeliveriesAndComments(db);
  const isDue = lte(deliveries.dueAt, sql`now()`);
  const due = await db
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(isDue)
    .orderBy(deliveries.dueAt)
    .limit(DELIVERIES_PER_SWEEP);
  for (const { id } of due) {
    await startDelivery(services, id);
    await db
      .update(deliveries)
      .set({ dueAt: sql`now() + least(now() - ${deliveries.createdAt}, interval '1 hour')` })
      .where(and(eq(deliveries.id, id), isDue));
  }
}

/** Deletes what is too old for a catch-up to meet again. Each connection keeps its last delivery, to show when that came. */
async function pruneDeliveriesAndComments(db: Db): Promise<void> {
  const longAgo = fromNow(-2 * MAX_CATCH_UP_MS);
  const later = alias(deliveries, "later");
  const newer = db
    .select()
    .from(later)
    .where(and(eq(later.connectionId, deliveries.connectionId), gt(later.createdAt, deliveries.createdAt)));
  await db.delete(deliveries).where(and(lt(deliveries.createdAt, longAgo), exists(newer)));
  await db.delete(commands).where(and(isNull(commands.command), lt(commands.writtenAt, longAgo)));
}

/** Asks GitHub to redeliver an App's lost clicks and merge groups. */
export async function recoverDeliveries(services: Services, connection: ConnectionRow): Promise<void> {
  const { db } = services;
  const recoveredAt = await databaseTime(db);
  const since = shortlyBefore(connection.recoveredAt, connection);
  await redeliverLost(connection.url, credentialsOf(services, connection), since);
  await db.update(connections).set({ recoveredAt }).where(eq(connections.id, connection.id));
}

export function connectionsWithLastDelivery(db: Db) {
  return db
    .select({ connection: connections, lastDeliveryAt: max(deliveries.createdAt) })
    .from(connections)
    .leftJoin(deliveries, eq(deliveries.connectionId, connections.id))
    .groupBy(connections.id)
    .orderBy(connections.createdAt);
}
