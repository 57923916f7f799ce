import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { eq, max } from "drizzle-orm";
import type { ForgeEvent } from "../../domain/forge-events.ts";
import { storable } from "../../domain/markdown/characters.ts";
import { databaseTime } from "../../infra/db/clock.ts";
import type { Db } from "../../infra/db/database.ts";
import { type ConnectionRow, connections, deliveries } from "../../infra/db/schema/connections.ts";
import { redeliverLost } from "../../infra/forges/github/deliveries.ts";
import { deliveryWorkflow } from "../../workflows/contracts.ts";
import { credentialsOf } from "../connections.ts";
import type { Services } from "../services.ts";
import { shortlyBefore } from "./take-commands.ts";

const START_DEADLINE_MS = 5000;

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

/** Has a GitHub App's lost clicks and merge groups sent again. */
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
