import pg from "pg";
import { connectionsWithLastDelivery } from "../app/sync/deliveries.ts";
import { variable } from "../infra/config/read-config.ts";
import { isInstalled } from "../infra/db/installation.ts";
import { queriesOn } from "../infra/db/pool.ts";
import { findRunningServices } from "../infra/stack/service-stack.ts";
import { assayHome } from "../infra/system/home.ts";

/** A line for each connection of the running service. It only reads, as DATABASE_URL may be another program's. */
export async function describeConnections(env: NodeJS.ProcessEnv): Promise<string[]> {
  const running = await findRunningServices(assayHome()).catch(() => null);
  const connectionString = running?.databaseUrl ?? variable(env, "DATABASE_URL");
  if (!connectionString) return ["Last deliveries show here while `assay serve` runs."];
  const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 5000 });
  try {
    const db = queriesOn(pool);
    const rows = (await isInstalled(db)) ? await connectionsWithLastDelivery(db) : [];
    return rows.map(({ connection: { url, login }, lastDeliveryAt }) => {
      const last = lastDeliveryAt
        ? `last delivery at ${lastDeliveryAt.toISOString()}`
        : "no delivery yet. Check that the forge can reach ASSAY_PUBLIC_URL, and the webhook's secret.";
      return `${login} on ${url}: ${last}`;
    });
  } catch {
    return ["The service's database could not be read. Check DATABASE_URL."];
  } finally {
    await pool.end();
  }
}
