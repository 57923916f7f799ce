import { openTemporal, requireTemporal } from "../app/open-services.ts";
import { messageOf, UserError } from "../domain/errors.ts";
import { variable } from "../infra/config/read-config.ts";
import { isInstalled, verifyMasterKey } from "../infra/db/installation.ts";
import { openPool, queriesOn } from "../infra/db/pool.ts";
import { ensureMasterKey } from "../infra/secrets/master-key.ts";
import { assayHome } from "../infra/system/home.ts";
import { NOTHING_EMBEDDED, temporalOf } from "./backends.ts";

/** The master key shows that these are Assay's. In a developer's shell the addresses are some other program's. */
export function usesOutsideServices(env: NodeJS.ProcessEnv): boolean {
  return ["ASSAY_MASTER_KEY", "DATABASE_URL", "TEMPORAL_ADDRESS"].every((name) => variable(env, name));
}

/** Runs no migration. */
export async function checkOutsideDatabase(env: NodeJS.ProcessEnv): Promise<string> {
  const masterKey = ensureMasterKey(env, assayHome(env));
  const pool = openPool(variable(env, "DATABASE_URL") ?? "");
  try {
    await pool.query("select 1").catch((error) => {
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new UserError(`It does not answer (${messageOf(cause)}). Check DATABASE_URL and the server.`);
    });
    const db = queriesOn(pool);
    if (!(await isInstalled(db))) return "answers, and Assay has not used it yet";
    await verifyMasterKey(db, masterKey);
    return "answers, and the master key is its own";
  } finally {
    await pool.end();
  }
}

export async function checkOutsideTemporal(env: NodeJS.ProcessEnv): Promise<string> {
  const where = temporalOf(env, NOTHING_EMBEDDED);
  const temporal = openTemporal(where);
  await requireTemporal(temporal, where).finally(() => temporal.connection.close());
  return `answers, and has the namespace ${where.namespace}`;
}
